"""Find the header among the first rows of a sheet, below any title and notes."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import median_high

from catalog.tabular.columns import standard_key

Row = tuple[int, list[str]]

SAMPLE_ROWS = 30
_NOT_A_NAME = re.compile(r"[-+]?[\d.,:/ %-]+|.{80,}|.* .*[.?!]", re.DOTALL)


def first_rows(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if count_filled(row[1])), SAMPLE_ROWS))


def count_filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def count_keys(cells: Sequence[str]) -> int:
    return len({standard_key(cell) for cell in cells} - {None})


def find_header(sample: Sequence[Row]) -> Row:
    return _header_by_keys(sample) or _header_by_shape(sample)


def _header_by_keys(sample: Sequence[Row]) -> Row | None:
    """The row with most standard keys, unless those are values under a header above it."""
    best: Row | None = None
    best_keys = most_filled = furthest = 0
    for row in sample:
        found, filled = count_keys(row[1]), count_filled(row[1])
        extent = max(at for at, cell in enumerate(row[1], 1) if cell.strip())
        only_keys = best is None and found == filled
        if found > 1:
            outranks_above = filled > most_filled or only_keys
        else:
            outranks_above = extent > furthest or (only_keys and furthest == 1)
        if found > best_keys and outranks_above:
            best, best_keys = row, found
        most_filled, furthest = max(most_filled, filled), max(furthest, extent)
    return best


def _header_by_shape(sample: Sequence[Row]) -> Row:
    """The first row about as wide as the table, if it reads like a row of names."""
    widths = [count_filled(cells) for _number, cells in sample]
    usual = median_high([width for width in widths if width > 1] or [1])
    for index, (number, cells) in enumerate(sample):
        below = sample[index + 1 : index + 3]
        stands_apart = bool(below) and below[0][0] > number + 1
        is_narrow = widths[index] < usual and (stands_apart or _starts_a_table(below, usual))
        if is_narrow or widths[index] * 2 <= usual:
            continue
        if _are_names(cells):
            return number, cells
        if not stands_apart:
            break
    return sample[0]


def _starts_a_table(rows: Sequence[Row], width: int) -> bool:
    """A full row of names, with values below it."""
    if len(rows) < 2 or count_filled(rows[0][1]) < width:
        return False
    return _are_names(rows[0][1]) and not _are_names(rows[1][1])


def _are_names(cells: Sequence[str]) -> bool:
    return not any(_NOT_A_NAME.fullmatch(cell.strip()) for cell in cells)
