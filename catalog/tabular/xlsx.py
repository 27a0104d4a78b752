"""Choose the sheet of a workbook that holds the table."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from catalog.tabular.columns import fold
from catalog.tabular.errors import MEGABYTE, TableError, no_table
from catalog.tabular.headers import count_filled, count_keys, find_header, first_rows
from catalog.tabular.table import Table, table_from_grid
from catalog.tabular.workbook import Workbook
from catalog.translation import gettext as _

_EMPTY, _ONE_ROW, _NOTES, _HEADER_ONLY, _TABLE = range(5)


@contextmanager
def open_workbook(file: IO[bytes], sheet: str | None, header_row: int | None) -> Iterator[Table]:
    with SpooledTemporaryFile(16 * MEGABYTE) as scratch:
        book = Workbook(file, scratch)
        sheet = _named_sheet(book, sheet) if sheet else _sheet_with_table(book)
        table = table_from_grid("xlsx", book.rows(sheet), header_row, lambda: book.share_read)
        table.sheet = sheet
        table.sheets = [name for name in book.parts if name in book.visible or name == sheet]
        yield table


def _named_sheet(book: Workbook, wanted: str) -> str:
    alike = [name for name in book.parts if fold(name) == fold(wanted)]
    if wanted in alike or len(alike) == 1:
        return wanted if wanted in alike else alike[0]
    raise TableError(
        _("The workbook has no sheet “%(sheet)s”; its sheets are %(sheets)s.")
        % {"sheet": wanted, "sheets": _listed(list(book.parts))},
        list(book.parts),
    )


def _sheet_with_table(book: Workbook) -> str:
    contents = {name: _content(book, name) for name in book.visible}
    most = max(contents.values(), default=_EMPTY)
    if most == _EMPTY:
        raise _nothing_visible(book)
    candidates = [name for name, content in contents.items() if content == most]
    if len(candidates) > 1:
        raise TableError(
            _("Several sheets hold a table (%(sheets)s); choose one.")
            % {"sheets": _listed(candidates)},
            candidates,
        )
    return candidates[0]


def _content(book: Workbook, sheet: str) -> int:
    sample = first_rows(book.glance(sheet))
    if not sample:
        return _EMPTY
    number, header = find_header(sample)
    if number == sample[-1][0]:
        return _HEADER_ONLY if count_keys(header) else _ONE_ROW
    return _TABLE if count_keys(header) or count_filled(header) > 1 else _NOTES


def _nothing_visible(book: Workbook) -> TableError:
    hidden = [name for name in book.parts if _content(book, name) != _EMPTY]
    if not hidden:
        return no_table()
    return TableError(
        _("Only hidden sheets hold anything (%(sheets)s); choose one.")
        % {"sheets": _listed(hidden)},
        hidden,
    )


def _listed(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
