"""A file to import, and its rows with their ids."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import file_digest
from itertools import islice
from pathlib import Path

from django.utils.translation import gettext as _

from catalog.imports.errors import ImportRefused, RepeatedId
from catalog.tabular import Table, TableError, fold, open_table

# A row's id and its cells.
Entry = tuple[str, list[str]]

MAX_ID_LENGTH = 255
BATCH_ROWS = 4000
BATCH_CHARACTERS = 2_000_000


@dataclass(frozen=True)
class Source:
    path: Path
    name: str = ""
    sheet: str | None = None
    header_row: int | None = None
    encoding: str | None = None
    # For a standard key, the column of another name that is read as it.
    read_as: Mapping[str, str] = field(default_factory=dict)

    @contextmanager
    def open(self) -> Iterator[Table]:
        """Whatever refuses the file inside this block is given the file's name."""
        try:
            with self.table() as table:
                yield table
        except (TableError, ImportRefused) as error:
            raise ImportRefused(f"{self.name or self.path.name}: {error}", error.sheets) from error

    @contextmanager
    def table(self) -> Iterator[Table]:
        with open_table(
            self.path, sheet=self.sheet, header_row=self.header_row, encoding=self.encoding
        ) as table:
            free = {fold(own): key for key, own in self.read_as.items() if key not in table.columns}
            table.columns = [free.get(fold(column), column) for column in table.columns]
            yield table

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()

    @contextmanager
    def locating_repeats(self, id_at: int | None) -> Iterator[None]:
        """Reads the file again to name the rows, so that an import need not remember every id."""
        try:
            yield
        except RepeatedId as repeated:
            if id_at is None:
                raise id_taken(repeated.key) from None
            with self.table() as table:
                found = (row for row, cells in table if cells[id_at].strip() == repeated.key)
                rows = list(islice(found, 2))
            raise _repeated_id(repeated.key, rows, table.headers[id_at]) from None


def _repeated_id(key: str, rows: list[int], column: str) -> ImportRefused:
    if len(rows) == 2:
        message = _("Row %(row)s, column “%(column)s” repeats the id “%(id)s” of row %(first)s.")
    else:
        message = _(
            "Row %(row)s, column “%(column)s” has the id “%(id)s”, which the set already has; "
            "change the id, or replace the rows instead of appending."
        )
    return ImportRefused(message % {"row": rows[-1], "first": rows[0], "column": column, "id": key})


def id_taken(key: str) -> ImportRefused:
    return ImportRefused(_("The set already has a row with the id “%(id)s”.") % {"id": key})


def no_rows() -> ImportRefused:
    return ImportRefused(_("The file has a header but no rows."))


def entries(table: Table, id_at: int | None, first_number: int = 1) -> Iterator[Entry]:
    if id_at is None:
        for number, (_row, cells) in enumerate(table, first_number):
            yield str(number), cells
        return
    for row, cells in table:
        key = cells[id_at].strip()
        if not 0 < len(key) <= MAX_ID_LENGTH:
            raise _bad_id(key, row, table.headers[id_at])
        yield key, cells


def _bad_id(key: str, row: int, column: str) -> ImportRefused:
    if key:
        message = _("Row %(row)s, column “%(column)s” has an id of over %(limit)s characters.")
    else:
        message = _("Row %(row)s, column “%(column)s” is blank, but every row needs an id.")
    return ImportRefused(message % {"row": row, "column": column, "limit": MAX_ID_LENGTH})


def batches(all_entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Small enough for a short transaction and little memory, however long the rows are."""
    batch: list[Entry] = []
    size = 0
    for entry in all_entries:
        batch.append(entry)
        size += sum(map(len, entry[1]), 8 * len(entry[1]))
        if size > BATCH_CHARACTERS or len(batch) == BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def refuse_repeats(keys: Iterable[str]) -> None:
    seen = set()
    for key in keys:
        if key in seen:
            raise RepeatedId(key)
        seen.add(key)
