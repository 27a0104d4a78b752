"""Import a file as the rows of a benchmark set."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from catalog.imports.draft import Draft
from catalog.imports.lease import Writer, writing
from catalog.imports.roles import Roles, check_appendable, decide_roles, id_index
from catalog.imports.source import Source, batches, entries, no_rows
from catalog.keys import Role
from catalog.models import BenchmarkSet
from catalog.tabular import Table

Progress = Callable[[float], object]


def import_rows(
    benchmark_set: BenchmarkSet,
    path: Path,
    *,
    name: str = "",
    replace: bool = True,
    roles: Mapping[str, Role] | None = None,
    inputs: Collection[str] = (),
    references: Collection[str] = (),
    sheet: str | None = None,
) -> None:
    """All or nothing. `inputs` are names of placeholders, `references` those that mappings read."""
    source = Source(path, name, sheet)
    with source.open() as table, writing(benchmark_set) as writer:
        decided = decide_roles(table.columns, benchmark_set.roles, roles, inputs, references)
        rows = RowImport(benchmark_set, source, table, decided, replace)
        if rows.replaces and (digest := rows.digest()) == benchmark_set.digest:
            return
        rows.write(writer).publish(
            digest=digest if rows.replaces else "", is_numbered=rows.is_numbered
        )


@dataclass
class RowImport:
    """An open file on its way into a set. The preview asks it the same questions as the import."""

    benchmark_set: BenchmarkSet
    source: Source
    table: Table
    roles: Roles
    replace: bool

    @property
    def replaces(self) -> bool:
        return self.replace or not self.benchmark_set.last_position

    @property
    def first_number(self) -> int:
        return 1 if self.replaces else self.benchmark_set.next_number

    @property
    def is_numbered(self) -> bool:
        return id_index(self.roles) is None and (self.replaces or self.benchmark_set.is_numbered)

    def digest(self) -> str:
        table = self.table
        columns = (f"{name}:{role}" for name, role in self.roles.items())
        reading = (table.sheet, table.header_row, table.encoding, *columns)
        return sha256(f"{self.source.digest()}{reading}".encode()).hexdigest()

    def check(self) -> None:
        if not self.replaces:
            check_appendable(self.roles, self.benchmark_set.roles, self.table.header_row)

    def write(self, writer: Writer, progress: Progress = lambda _share: None) -> Draft:
        """The draft is complete and sound, but not yet published."""
        self.check()
        draft = Draft(writer, self.benchmark_set, self.roles, self.replaces)
        id_at = id_index(self.roles)
        with self.source.locating_repeats(id_at):
            for batch in batches(entries(self.table, id_at, self.first_number)):
                draft.add(batch)
                progress(self.table.progress)
            if not draft.count:
                raise no_rows()
            draft.finish()
        return draft
