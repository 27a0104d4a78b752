"""A table being read: its header, and its rows aligned with it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from catalog.tabular.columns import name_columns
from catalog.tabular.errors import (
    MAX_COLUMNS,
    TableError,
    column_letter,
    no_table,
    too_many_columns,
)
from catalog.tabular.headers import Row, count_filled, find_header, first_rows
from catalog.translation import gettext as _


@dataclass
class Table:
    """Iterate, once, for each row's number in the file and its cells in the order of `columns`."""

    format: str
    header_row: int | None
    headers: list[str]
    columns: list[str]
    rows: Iterator[Row] = field(repr=False)
    share_read: Callable[[], float] = field(repr=False)
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Row]:
        return self.rows

    @property
    def progress(self) -> float:
        return min(self.share_read(), 1.0)


def table_from_grid(
    format: str, grid: Iterator[Row], header_row: int | None, share_read: Callable[[], float]
) -> Table:
    """Split the rows of a sheet or a delimited file into a header and the rows below it."""
    if header_row is None:
        sample = first_rows(grid)
        if not sample:
            raise no_table()
        header_row, header = find_header(sample)
        below = [row for row in sample if row[0] > header_row]
    else:
        header = _cells_of_row(grid, header_row)
        below = first_rows(grid)
    kept = _used_columns(header, below)
    if len(kept) > MAX_COLUMNS:
        raise too_many_columns(header_row)
    names = [header[at] if header[at].strip() else f"column_{column_letter(at)}" for at in kept]
    return Table(
        format=format,
        header_row=header_row,
        headers=[header[at] for at in kept],
        columns=name_columns(names, header_row),
        rows=_aligned(chain(below, grid), kept, format),
        share_read=share_read,
    )


def _cells_of_row(grid: Iterator[Row], wanted: int) -> list[str]:
    number, cells = next((row for row in grid if row[0] >= wanted), (0, []))
    if number != wanted or not count_filled(cells):
        raise TableError(_("Row %(row)s is empty, so it cannot be the header.") % {"row": wanted})
    return cells


def _used_columns(header: list[str], below: list[Row]) -> list[int]:
    """Columns with a header, and those before the last header that have only values."""
    last = max(at for at, name in enumerate(header) if name.strip())
    with_values = {at for _number, cells in below for at, cell in enumerate(cells) if cell.strip()}
    return [at for at in range(last + 1) if header[at].strip() or at in with_values]


def _aligned(rows: Iterator[Row], kept: list[int], format: str) -> Iterator[Row]:
    width = kept[-1] + 1
    gaps = sorted(set(range(width)) - set(kept))
    for row in rows:
        number, cells = row
        if len(cells) != width or gaps:
            for at in chain(gaps, range(width, len(cells))):
                if at < len(cells) and cells[at].strip():
                    raise _value_without_header(number, at, format)
            cells += [""] * (width - len(cells))
            cells = [cells[at] for at in kept]
            row = number, cells
        if cells[0].strip() or count_filled(cells):
            yield row


def _value_without_header(row: int, index: int, format: str) -> TableError:
    if format == "xlsx":
        message = _("Row %(row)s has a value in column %(column)s, which has no header.")
    else:
        message = _(
            "Row %(row)s has a value in column %(column)s, which has no header; add a header, "
            "or put double quotes around text that contains the separator."
        )
    return TableError(message % {"row": row, "column": column_letter(index)})
