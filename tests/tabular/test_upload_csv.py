import json
import tracemalloc

import pytest

from catalog.tabular import MAX_CELL_CHARACTERS, MAX_COLUMNS, MAX_FILE_BYTES, open_table
from tests.tabular.conftest import read, refusal

KOREAN = 'ID,질문,정답\n007,똠방각하 있나요,"네, 있습니다\n2층에요"\n008,환불|교환,NA\n'
ROWS = [
    ["id", "query", "expected_response"],
    ["007", "똠방각하 있나요", "네, 있습니다\n2층에요"],
    ["008", "환불|교환", "NA"],
]


def test_csv_spectrum_parses_to_its_json(shared):
    paths = list((shared / "data" / "csv_spectrum").glob("*.csv"))
    assert paths
    for path in paths:
        columns, *rows = read(path)
        expected = json.loads(path.with_suffix(".json").read_bytes())
        assert [dict(zip(columns, row, strict=True)) for row in rows] == expected, path.name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp949"])
def test_every_encoding_gives_the_same_rows(saved, encoding):
    assert read(saved(KOREAN, encoding)) == ROWS


def test_western_windows_text_keeps_its_accents(saved):
    assert read(saved("query\nWhat’s a café?\n", "cp1252"))[1] == ["What’s a café?"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_korean_far_down_the_file_decides_the_encoding(saved, encoding):
    korean = "".join(f"{number},환불 방법\n" for number in range(30_000))
    path = saved("id,query\n" + "1,plain\n" * 100_000 + korean, encoding)
    assert read(path)[-1] == ["29999", "환불 방법"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("What’s a café?", "utf-8"), ("환불은 어떻게 하나요", "utf-8"), ("환불 방법", "cp949")],
)
def test_a_stray_byte_is_refused_and_garbles_nothing(saved, text, encoding):
    path = saved(f"id,query\n1,{text}\n2,{text}\n".encode(encoding) + b"3,caf\xe9\n")
    assert "as UTF-8" in refusal(path)


def test_the_line_that_does_not_decode_is_named(saved):
    assert "Line 3 is not valid UTF-8" in refusal(saved(b"\xef\xbb\xbfa\nb\n\xff\n"))


def test_a_chosen_encoding_is_used_or_refused(saved):
    assert read(saved("a\nЖук\n", "cp1251"), encoding="cp1251") == [["a"], ["Жук"]]
    assert "not a text encoding" in refusal(saved("a\n"), encoding="zip")


def test_control_characters_are_kept_and_nul_is_replaced(saved):
    assert read(saved("a,b\n\x1b[32mgreen\x1b[0m,x\0\n"))[1] == ["\x1b[32mgreen\x1b[0m", "x\ufffd"]


@pytest.mark.parametrize("names", [("id", "query"), ("code", "text")])
@pytest.mark.parametrize(
    "layout",
    [
        '{0},{1}\r\n1,"a, b; c"\r\n2,d',
        '{0},{1}\r1,"a, b; c"\r2,d\r',
        '{0};{1}\n1;"a, b; c"\n2;d\n',
        "{0}\t{1}\n1\ta, b; c\n2\td\n",
        'sep=;\n{0};{1}\n1;"a, b; c"\n2;d\n',
        '{0}, {1}\n1, "a, b; c"\n2, d\n',
        'Questions for March\n{0},{1}\n1,"a, b; c"\n2,d\n',
        'Questions;\nDraft;\n;\n{0};{1}\n1;"a, b; c"\n2;d\n',
        '\n{0},{1},,\n\n1,"a, b; c",,\n,,,\n ,\n2,d,,\n\n',
        ',,\n,{0},{1}\n,1,"a, b; c"\n,2,d\n',
    ],
)
def test_every_layout_gives_the_same_rows(saved, names, layout):
    assert read(saved(layout.format(*names))) == [list(names), ["1", "a, b; c"], ["2", "d"]]


def test_the_table_says_what_was_found_and_numbers_rows_as_excel_does(saved):
    with open_table(saved("제목\n\n" + KOREAN.replace(",", ";"), "cp949")) as table:
        assert (table.format, table.encoding, table.delimiter) == ("csv", "cp949", ";")
        assert (table.header_row, table.headers) == (3, ["ID", "질문", "정답"])
        assert [number for number, _cells in table] == [4, 5]
        assert table.progress == 1


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("text,label\nhi,question\n", ["text", "label"]),
        ("text,label\n,question\n", ["text", "label"]),
        (",text,label\nr1,hi,question\n", ["column_A", "text", "label"]),
        ("Details,,Values\ntext,label,weight\nhi,greet,1\n", ["text", "label", "weight"]),
        ("Exported by,Kim\nquery,response\nhi,yes\n", ["query", "response"]),
        ("Title\nid,text\n1,hi\n", ["id", "text"]),
        ("Title\nquery\nhi\n", ["query"]),
    ],
)
def test_the_header_is_told_from_titles_and_values(saved, text, columns):
    assert read(saved(text))[0] == columns


def test_the_header_row_can_be_chosen(saved):
    path = saved("a,b\nc,d\n\ne,f\n")
    assert read(path, header_row=2) == [["c", "d"], ["e", "f"]]
    assert "Row 3 is empty" in refusal(path, header_row=3)


def test_a_single_column_keeps_its_commas(saved):
    path = saved('질문\n안녕, 반가워\n"a ""b"""\nx; y\n')
    assert read(path) == [["query"], ["안녕, 반가워"], ['a "b"'], ["x; y"]]


def test_a_short_row_is_filled_with_blanks(saved):
    assert read(saved("id,query,note\n1,hi\n"))[1] == ["1", "hi", ""]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,query\n1,a\n2,b,c\n", "Row 3 has a value in column C"),
        ("a,b\n1,2,3\n", "Row 2 has a value in column C"),
        ('id,query\n1,"a\nb"\n2,"open\n3,c\n', "Row 3, column B opens a quote"),
        ('id,query,x\n1,"open,x\n2,"b",y\n', "Row 2, column B opens a quote"),
        ("query,Query \na,b\n", "“query” and “Query ” in row 1"),
        ("", "empty"),
        ("\ufeff\n ,\n", "empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls workbook or is encrypted"),
        ("<html><table>", "not CSV"),
        ("```csv\nid\n1\n```\n", "Markdown"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(saved, content, message):
    assert message in refusal(saved(content))


def test_limits_are_exact(saved):
    longest = "x" * MAX_CELL_CHARACTERS
    assert read(saved(f"id,query\n1,{longest}\n"))[1] == ["1", longest]
    assert "Row 2, column B is longer" in refusal(saved(f'id,query\n1,"{longest}x"\n'))
    names = ",".join(f"c{number}" for number in range(MAX_COLUMNS))
    assert len(read(saved(names))[0]) == MAX_COLUMNS
    assert "1,000 columns" in refusal(saved(names + ",more"))
    with (path := saved("id\n")).open("ab") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    assert "200 MB" in refusal(path)


def test_rows_stream_in_flat_memory(saved):
    path = saved("id,query\n" + f"1,{'x' * 1000}\n" * 20_000)
    with open_table(path) as table:
        assert table.progress < 0.1
        tracemalloc.start()
        rows = sum(1 for _row in table)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert rows == 20_000
    assert peak < path.stat().st_size / 10
