import csv
import io
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.tabular import TableError, csv_chunks, write_table, write_xlsx, writing
from tests.tabular.conftest import read

FORMATS = [".csv", ".xlsx", ".jsonl"]
FORMULAS = ["=1+1", "+1", "-1", "@a", "\t=1", "\r=1"]
AWKWARD = [
    *"'\"=+-@\t\r\n ,;|_\x1b\x85\u2028\ufeff\uffff한😀",
    *["007", "NA", "1e5", "_x000D_", "_x005F", "x005F_", "_x0041", "<r>", "</r>", " [… → D]"],
]
CELLS = st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), max_size=10
)


@pytest.mark.parametrize("suffix", FORMATS)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(pairs=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=25))
def test_download_then_upload_changes_nothing(tmp_path_factory, suffix, pairs):
    path = tmp_path_factory.getbasetemp() / f"set{suffix}"
    table = [["query", "id", "=메모"], *([a, str(n), b] for n, (a, b) in enumerate(pairs))]
    write_table(path, table[0], table[1:])
    assert read(path) == table


@pytest.mark.parametrize("suffix", FORMATS)
def test_text_that_looks_like_markup_or_is_very_long_survives(tmp_path, suffix):
    rows = [
        ["가" * 70_000, "😀" * 20_000],
        ["x" * 32_767, "end [… → C]"],
        ["<r>a & b</r>", "_x0041_x0042_"],
        ["_x0041\r", "'=1"],
    ]
    write_table(path := tmp_path / f"set{suffix}", ["query", "response"], rows)
    assert read(path)[1:] == rows


@pytest.mark.parametrize("suffix", FORMATS)
def test_values_other_than_text_are_written_plainly(tmp_path, suffix):
    row = [-5, 0.25, Decimal("1E-7"), 10**18 + 1, None, ["가", 1], {"a": None}, True]
    write_table(path := tmp_path / f"set{suffix}", list("abcdefgh"), [row])
    *cells, truth = read(path)[1]
    assert cells == ["-5", "0.25", "0.0000001", str(10**18 + 1), "", '["가", 1]', '{"a": null}']
    assert truth == ("true" if suffix == ".jsonl" else "TRUE")


def test_a_csv_has_a_byte_order_mark_and_runs_no_formula():
    content = b"".join(csv_chunks(["=a"], [[text] for text in FORMULAS])).decode()
    assert content[0] == "\ufeff"
    cells = [cell for (cell,) in csv.reader(io.StringIO(content[1:], newline=""))]
    assert cells == ["'" + text for text in ["=a", *FORMULAS]]


def test_a_workbook_stores_formulas_as_text(tmp_path):
    write_table(path := tmp_path / "set.xlsx", ["a"], [[text] for text in FORMULAS])
    assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_apostrophes_in_a_users_own_file_are_kept(saved, encoding):
    assert read(saved("id,query\r\n1,'+' means plus\r\n", encoding))[1] == ["1", "'+' means plus"]


def test_rows_past_the_sheet_limit_go_on_in_a_further_sheet(monkeypatch):
    monkeypatch.setattr(writing, "EXCEL_ROWS", 3)
    write_xlsx(file := io.BytesIO(), [("a/b", ["n"], [[1], [2], [3], [4]]), ("A:B", ["n"], [])])
    assert {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(file)} == {
        "a b": [("n",), (1,), (2,)],
        "a b (2)": [("n",), (3,), (4,)],
        "A B (3)": [("n",)],
    }


def test_an_unknown_suffix_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(TableError, match="must end in"):
        write_table(tmp_path / "set.xls", ["a"], [])
    assert not list(tmp_path.iterdir())
