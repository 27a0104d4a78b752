"""Write tables that open safely in Excel and upload again unchanged."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from catalog.tabular.errors import TableError
from catalog.tabular.escaping import escape_for_xml, guard_formula, split_long_cell
from catalog.text import storable
from catalog.translation import gettext as _

Rows = Iterable[Iterable[object]]

EXCEL_ROWS = 1_048_576
_EXCEL_DIGITS = 15
_SHEET_NAME_LENGTH = 31
_CHUNK = 64 * 1024


def csv_chunks(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """UTF-8 with a byte-order mark, without which Excel reads it in the local code page."""
    buffer = io.StringIO()
    buffer.write("\ufeff")
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerow(map(guard_formula, header))
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(
            guard_formula(cell) if isinstance(cell, str) else _as_text(cell) for cell in row
        )
        if buffer.tell() >= _CHUNK:
            yield _drain(buffer)
    yield _drain(buffer)


def jsonl_chunks(header: Sequence[str], rows: Rows) -> Iterator[bytes]:
    buffer = io.StringIO()
    keys = [_as_json(name) for name in header]
    for row in rows:
        members = (f"{key}: {_as_json(cell)}" for key, cell in zip(keys, row, strict=True))
        buffer.write("{" + ", ".join(members) + "}\n")
        if buffer.tell() >= _CHUNK:
            yield _drain(buffer)
    yield _drain(buffer)


def write_xlsx(file: Path | IO[bytes], sheets: Iterable[tuple[str, Sequence[str], Rows]]) -> None:
    """Write each (name, header, rows). Rows past Excel's limit go on in a further sheet."""
    import xlsxwriter

    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options)
        # The Text format keeps 007 as typed when someone edits the cell.
        text = book.add_format({"num_format": "@"})
        bold = book.add_format({"num_format": "@", "bold": True})
        for name, header, rows in sheets:
            for page in _pages(iter(rows)):
                sheet = book.add_worksheet(_free_sheet_name(name, book.sheetnames))
                # XlsxWriter's own escaping turns the text _x0041_x0042_ into _x0041B.
                sheet._escape_control_characters = lambda value: escape_for_xml(str(value))
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, max(len(header) - 1, 0), 24)
                _write_row(sheet, 0, list(header), len(header), bold)
                for number, row in enumerate(page, 1):
                    _write_row(sheet, number, list(row), len(header), text)
        book.close()


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx", ".jsonl"):
        raise TableError(_("The file name must end in .csv, .xlsx or .jsonl."))
    with path.open("wb") as file:
        if suffix == ".xlsx":
            write_xlsx(file, [(path.stem, header, rows)])
        else:
            file.writelines((csv_chunks if suffix == ".csv" else jsonl_chunks)(header, rows))


def _drain(buffer: io.StringIO) -> bytes:
    text = buffer.getvalue()
    buffer.seek(0)
    buffer.truncate()
    return storable(text).encode()


def _as_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, list | tuple | dict):
        return _as_json(cell)
    return f"{cell:f}" if isinstance(cell, Decimal) else str(cell)


def _as_json(cell: object) -> str:
    if isinstance(cell, float | Decimal):
        return _as_text(cell) if math.isfinite(cell) else "null"
    return json.dumps(cell, ensure_ascii=False, default=str)


def _pages(rows: Iterator[Iterable[object]]) -> Iterator[Rows]:
    yield islice(rows, EXCEL_ROWS - 1)
    for first in rows:
        yield chain([first], islice(rows, EXCEL_ROWS - 2))


def _free_sheet_name(wanted: str, taken: Iterable[str]) -> str:
    """Excel's sheet names are short, unique whatever their case, and lack a few signs."""
    base = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", storable(wanted)).strip("' ") or "Sheet"
    used = {name.lower() for name in taken} | {"history"}
    endings = chain([""], (f" ({number})" for number in count(2)))
    units = base.encode("utf-16-le")
    names = (
        units[: 2 * (_SHEET_NAME_LENGTH - len(end))].decode("utf-16-le", "ignore").rstrip("'") + end
        for end in endings
    )
    return next(name for name in names if name.lower() not in used)


def _write_row(sheet: Any, row: int, cells: Sequence[object], width: int, style: object) -> None:
    free_column = max(width, len(cells))
    for column, cell in enumerate(cells):
        if isinstance(cell, bool):
            sheet.write_boolean(row, column, cell)
        elif _is_excel_number(cell):
            sheet.write_number(row, column, cell)
        elif text := storable(_as_text(cell)):
            first, *further = split_long_cell(text, free_column)
            sheet.write_string(row, column, first, style)
            for piece in further:
                sheet.write_string(row, free_column, piece, style)
                free_column += 1


def _is_excel_number(cell: object) -> bool:
    if isinstance(cell, int):
        return abs(cell) < 10**_EXCEL_DIGITS
    return isinstance(cell, float | Decimal) and math.isfinite(cell)
