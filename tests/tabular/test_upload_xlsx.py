import zipfile
from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter

from catalog.tabular import TableError, open_table
from tests.tabular.conftest import read, refusal

TABLE = [["id", "query"], ["1", "hi"]]
SHOWN = [
    (1, "00000", "00001"),
    (0.1 + 0.2, "General", "0.3"),
    (8801234567890, "General", "8801234567890"),
    (-1234567.891, "#,##0.00", "-1,234,567.89"),
    (2.675, "0.00", "2.68"),
    (-0.001, "0.00", "0.00"),
    (0.5, "#.##", ".5"),
    (0.256, "0.0%", "25.6%"),
    (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
    (0, '_-* #,##0_-;-* #,##0_-;_-* "-"_-;_-@_-', "-"),
    (15000, '#,##0"원"', "15,000원"),
    (15000, "[$₩-412]#,##0", "₩15,000"),
    (1234567, '0.0,,"M"', "1.2M"),
    (1012345678, "000-0000-0000", "010-1234-5678"),
    (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
    (12345, "0.00E+00", "1.23E+04"),
    (99999, "0.00E+00", "1.00E+05"),
    (1.5, "# ?/?", "1 1/2"),
    (7, "@", "7"),
    (7, 'General"개"', "7개"),
    (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
    (date(2024, 3, 5), "d-mmm-yy", "5-Mar-24"),
    (date(2024, 3, 5), 'yyyy"년" m"월" d"일" (aaa)', "2024년 3월 5일 (화)"),
    (datetime(2024, 3, 5, 14, 7, 9), "yyyy/mm/dd hh:mm:ss", "2024/03/05 14:07:09"),
    (time(14, 7), "h:mm AM/PM", "2:07 PM"),
    (time(14, 7), "[$-412]AM/PM h:mm", "오후 2:07"),
    (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    (-1, "yyyy-mm-dd", "-1"),
    (True, "General", "TRUE"),
    ("#N/A", "General", "#N/A"),
    ("007", "General", "007"),
    ("a_x000D_b_x005F_x0041_", "General", "a\rb_x0041_"),
]


def test_every_cell_is_the_text_that_excel_shows(workbook):
    def apply_formats(book):
        for row, (_value, code, _text) in enumerate(SHOWN, 2):
            book["data"].cell(row, 1).number_format = code

    path = workbook(apply_formats, data=[["query"], *([value] for value, _code, _text in SHOWN)])
    assert [text for (text,) in read(path)[1:]] == [text for _value, _code, text in SHOWN]


def test_a_formula_gives_its_saved_result_or_a_message(workbook, tmp_path):
    def with_result(*result):
        with xlsxwriter.Workbook(tmp_path / "formula.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write(0, 0, "query")
            sheet.write_formula(1, 0, "=1+1", None, *result)
        return tmp_path / "formula.xlsx"

    assert read(with_result(2))[1] == ["2"]
    assert "Row 2, column A is a formula" in refusal(with_result())
    assert "Row 2, column B is a formula" in refusal(workbook(data=[TABLE[0], [1, "=1+1"]]))


def test_a_merged_title_is_skipped_and_a_merged_value_fills_its_rows(workbook):
    def merge(book):
        book["data"].merge_cells("A1:B1")
        book["data"].merge_cells("A3:A4")

    rows = [["Title"], ["topic", "query"], ["refund", "a"], [None, "b"], [None, "c"]]
    assert read(workbook(merge, data=rows))[1:] == [["refund", "a"], ["refund", "b"], ["", "c"]]


def test_the_only_visible_table_is_picked(workbook):
    def hide(book):
        book["old"].sheet_state = "hidden"

    path = workbook(hide, guide=[["Read me"], ["Fill in the rows."]], old=TABLE, data=TABLE, e=[])
    with open_table(path) as table:
        assert (table.sheet, table.sheets) == ("data", ["guide", "data", "e"])
    assert read(path, sheet="old") == TABLE


def test_several_tables_are_named_for_the_user_to_choose(workbook):
    path = workbook(first=TABLE, second=[["query"], ["other"]])
    with pytest.raises(TableError, match="“first”, “second”") as caught:
        read(path)
    assert caught.value.sheets == ["first", "second"]
    assert read(path, sheet="second")[1] == ["other"]
    assert "no sheet “third”" in refusal(path, sheet="third")


def test_a_damaged_workbook_is_refused(workbook, saved):
    assert "damaged" in refusal(saved(workbook(data=TABLE).read_bytes()[:-200]))
    with zipfile.ZipFile(path := saved(""), "w") as archive:
        archive.writestr("notes.txt", "no workbook")
    assert "not an XLSX workbook" in refusal(path)


def test_a_workbook_that_unzips_past_the_limit_is_refused(workbook):
    with zipfile.ZipFile(path := workbook(data=TABLE), "a") as archive:
        archive.writestr("padding", "x")
        archive.getinfo("padding").file_size = 1024**3
    assert "unzips to more than the limit of 1,024 MB" in refusal(path)
