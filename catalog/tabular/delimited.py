"""CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from catalog.tabular.decoding import TextFile
from catalog.tabular.errors import (
    MAX_CELL_CHARACTERS,
    MAX_LINE_CHARACTERS,
    TableError,
    cell_too_long,
    column_letter,
)
from catalog.tabular.escaping import is_csv_download, unguard_formula
from catalog.tabular.headers import Row, count_keys, find_header, first_rows
from catalog.tabular.table import Table, table_from_grid
from catalog.translation import gettext as _

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",;\t|"
# The text never holds NUL, so with it as the delimiter every line is one cell.
_NO_DELIMITER = "\0"
_SAMPLE_CHARACTERS = 20_000
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*\r?\n?', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    space_follows: bool = False
    skipped_lines: int = 0

    def reader(self, lines: Iterable[str]) -> "Reader":
        return csv.reader(
            islice(lines, self.skipped_lines, None),
            delimiter=self.delimiter,
            skipinitialspace=self.space_follows,
            strict=True,
        )


def read_delimited(text: TextFile, start: bytes, header_row: int | None) -> Table:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    if is_csv_download(start):
        dialect = Dialect(",")
        grid = _unguarded(_grid(text, dialect))
    else:
        dialect = _detect_dialect(_take(text.lines(), _SAMPLE_CHARACTERS), header_row)
        grid = _grid(text, dialect)
    format = "tsv" if dialect.delimiter == "\t" else "csv"
    table = table_from_grid(format, grid, header_row, text.share_read)
    table.encoding = text.encoding
    table.delimiter = None if dialect.delimiter == _NO_DELIMITER else dialect.delimiter
    return table


def _grid(text: TextFile, dialect: Dialect) -> Iterator[Row]:
    try:
        yield from enumerate(dialect.reader(text.lines()), 1)
    except csv.Error as error:
        raise _malformed(text, dialect) from error


def _unguarded(grid: Iterator[Row]) -> Iterator[Row]:
    for row in grid:
        if "\0'" in "\0" + "\0".join(row[1]):
            row[1][:] = map(unguard_formula, row[1])
        yield row


def _take(lines: Iterator[str], characters: int) -> list[str]:
    taken = []
    for line in lines:
        taken.append(line)
        characters -= len(line)
        if characters < 0:
            break
    return taken


def _detect_dialect(lines: list[str], header_row: int | None) -> Dialect:
    if lines and (declared := _SEP_LINE.fullmatch(lines[0])):
        return Dialect(declared[1], skipped_lines=1)
    headers = {each: _header_with(each, lines, header_row) for each in _DELIMITERS}
    # A header that splits into standard keys settles it, whatever the text below contains.
    delimiter = max(headers, key=lambda each: (count_keys(headers[each]), len(headers[each])))
    if not count_keys(headers[delimiter]):
        delimiter = _likeliest_delimiter(lines, headers)
    elif len(headers[delimiter]) == 1:
        delimiter = _NO_DELIMITER
    later_names = [name for name in headers.get(delimiter, [])[1:] if name]
    spaced = bool(later_names) and all(name.startswith(" ") for name in later_names)
    return Dialect(delimiter, space_follows=spaced)


def _header_with(delimiter: str, lines: list[str], header_row: int | None) -> list[str]:
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(enumerate(csv.reader(lines, delimiter=delimiter), 1))
    sample = first_rows(row for row in rows if header_row in (None, row[0]))
    return find_header(sample)[1] if sample else []


def _likeliest_delimiter(lines: list[str], headers: dict[str, list[str]]) -> str:
    splitting = [each for each in _DELIMITERS if len(headers[each]) > 1]
    if len(splitting) < 2:
        return splitting[0] if splitting else ","
    from clevercsv import Detector

    found = Detector().detect("".join(lines)[:_SAMPLE_CHARACTERS], delimiters=splitting)
    if found and found.delimiter in splitting:
        return str(found.delimiter)
    return max(splitting, key=lambda each: len(headers[each]))


def _malformed(text: TextFile, dialect: Dialect) -> TableError:
    """Read up to the faulty row again, since `csv` tells neither its start nor the column."""
    reader, row, lines_before = dialect.reader(text.lines()), 1, 0
    with suppress(csv.Error):
        for _cells in reader:
            row, lines_before = row + 1, reader.line_num
    lines = islice(text.lines(), dialect.skipped_lines + lines_before, None)
    record = "".join(_take(lines, MAX_LINE_CHARACTERS))
    delimiter, space = re.escape(dialect.delimiter), " *+" if dialect.space_follows else ""
    cell = re.compile(
        rf'{space}(?:"((?:[^"]++|"")*+)"|(?!")([^{delimiter}\r\n]*+))(?:{delimiter}|\r|\n|\Z)'
    )
    index = position = 0
    while (match := cell.match(record, position)) and position < len(record):
        if len(match[1].replace('""', '"') if match[1] else match[2] or "") > MAX_CELL_CHARACTERS:
            return cell_too_long(row, column_letter(index))
        index, position = index + 1, match.end()
    return TableError(
        _(
            "Row %(row)s, column %(column)s opens a quote that is not closed at the end of the "
            'cell; close it, and write a quote inside the text as "".'
        )
        % {"row": row, "column": column_letter(index)}
    )
