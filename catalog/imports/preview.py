"""What an import would do, found by running its own steps over the start of the file."""

from dataclasses import dataclass, field
from itertools import chain

from django.utils.translation import gettext as _

from catalog.imports.draft import refuse_present
from catalog.imports.errors import ImportRefused
from catalog.imports.join import join_for, output_roles
from catalog.imports.needs import Needs
from catalog.imports.roles import KEPT, Roles, id_index
from catalog.imports.source import Entry, Source, batches, entries, no_rows, refuse_repeats
from catalog.imports.uploads import check_plan, plan, source_of, target_of
from catalog.keys import Role
from catalog.models import BenchmarkSet, Upload
from catalog.tabular import Table

SHOWN_ROWS = 5


@dataclass
class Preview:
    table: Table | None = None
    sheets: list[str] = field(default_factory=list)
    roles: Roles = field(default_factory=dict)
    rows: list[Entry] = field(default_factory=list)
    # Known only for a file that is short enough to be read to its end.
    row_count: int | None = None
    matched: int | None = None
    # The set's columns that a replacement would remove.
    lost_columns: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    refusal: str = ""


def preview(upload: Upload) -> Preview:
    """Stores nothing. A refusal comes with all that was found before it."""
    found, source = Preview(), source_of(upload)
    try:
        benchmark_set = target_of(upload)
        with source.open() as table:
            found.table, found.sheets = table, table.sheets
            look = _look_at_outputs if upload.version else _look_at_rows
            look(found, upload, benchmark_set, table)
    except ImportRefused as refusal:
        found.refusal, found.sheets = str(refusal), found.sheets or refusal.sheets
    return found


def _look_at_rows(
    found: Preview, upload: Upload, benchmark_set: BenchmarkSet, table: Table
) -> None:
    needs = Needs(benchmark_set)
    rows = plan(upload, table, needs)
    found.roles = rows.roles
    start = _read_start(found, rows.source, table, rows.first_number)
    found.warnings = [lack.message for lack in check_plan(upload, rows, needs)]
    found.warnings += _blank_inputs(rows.roles, start)
    if rows.replaces:
        kept = benchmark_set.columns_with(*KEPT)
        found.lost_columns = [name for name in kept if rows.roles.get(name) not in KEPT]
        return
    with rows.source.locating_repeats(id_index(rows.roles)):
        refuse_present(benchmark_set, [key for key, _cells in start])


def _blank_inputs(roles: Roles, start: list[Entry]) -> list[str]:
    """Such as a line of totals, or a note below the table."""
    inputs = [at for at, role in enumerate(roles.values()) if role == Role.INPUT]
    blank = (key for key, cells in start if not any(cells[at].strip() for at in inputs))
    if inputs and (key := next(blank, None)):
        return [_("Some rows have no input, the first with the id “%(id)s”.") % {"id": key}]
    return []


def _look_at_outputs(
    found: Preview, upload: Upload, benchmark_set: BenchmarkSet, table: Table
) -> None:
    found.roles = output_roles(table.columns, benchmark_set)
    start = _read_start(found, source_of(upload), table)
    join = join_for(table, benchmark_set)
    if found.row_count:
        join.outputs(start)
        join.check()
        found.matched = join.matched


def _read_start(found: Preview, source: Source, table: Table, first_number: int = 1) -> list[Entry]:
    id_at = id_index(found.roles)
    read = entries(table, id_at, first_number)
    for entry in read:
        found.rows.append(entry)
        if len(found.rows) == SHOWN_ROWS:
            break
    if not found.rows:
        raise no_rows()
    start = next(batches(chain(found.rows, read)))
    with source.locating_repeats(id_at):
        refuse_repeats(key for key, _cells in start)
    if len(start) >= len(found.rows) and next(read, None) is None:
        found.row_count = len(start)
    return start
