"""Change a set without a file: a row at a time, or its columns."""

from collections.abc import Iterable, Mapping

from django.utils.translation import gettext as _

from catalog.imports.draft import Draft
from catalog.imports.errors import ImportRefused, RepeatedId
from catalog.imports.lease import Writer, writing
from catalog.imports.roles import KEPT, Roles
from catalog.imports.rows import Progress
from catalog.imports.source import Entry, batches, id_taken
from catalog.imports.tables import cells_of, set_table
from catalog.models import BenchmarkSet, Row


def append_rows(benchmark_set: BenchmarkSet, rows: Iterable[Mapping[str, str]]) -> None:
    """Rows are cells by column. Those with no `id` continue the count."""
    with writing(benchmark_set) as writer:
        draft = _draft(writer, benchmark_set)
        number, is_numbered = benchmark_set.next_number, not benchmark_set.last_position
        is_numbered |= benchmark_set.is_numbered
        entries: list[Entry] = []
        for row in rows:
            if key := row.get("id", "").strip():
                is_numbered = False
            else:
                key, number = str(number), number + 1
            entries.append((key, [row.get(name, "") for name in benchmark_set.columns_with(*KEPT)]))
        try:
            for batch in batches(entries):
                draft.add(batch)
        except RepeatedId as repeated:
            raise id_taken(repeated.key) from None
        draft.publish(is_numbered=is_numbered)


def edit_row(benchmark_set: BenchmarkSet, row: Row, changes: Mapping[str, str]) -> None:
    with writing(benchmark_set) as writer:
        _refuse_stale(benchmark_set, row)
        _key, *cells = next(cells_of(benchmark_set, [row]))
        columns = benchmark_set.columns_with(*KEPT)
        edited = [changes.get(name, cell) for name, cell in zip(columns, cells, strict=True)]
        if edited != cells:
            draft = _draft(writer, benchmark_set)
            draft.add([(row.key, edited)], positions=[row.position])
            draft.publish()


def delete_row(benchmark_set: BenchmarkSet, row: Row) -> None:
    with writing(benchmark_set) as writer:
        _refuse_stale(benchmark_set, row)
        draft = _draft(writer, benchmark_set)
        with writer.step():
            draft.remove([row.pk])
        draft.publish()


def change_columns(
    benchmark_set: BenchmarkSet,
    roles: Roles,
    job_id: int | None = None,
    progress: Progress = lambda _share: None,
) -> None:
    """A column that `roles` lacks is removed, and a new one starts blank."""
    with writing(benchmark_set, job_id) as writer:
        header, rows = set_table(benchmark_set)
        places = [header.index(name) if name in header else None for name in roles]
        entries = ((row[0], ["" if at is None else row[at] for at in places]) for row in rows)
        draft = Draft(writer, benchmark_set, roles, replace=True)
        for batch in batches(entries):
            draft.add(batch)
            progress(draft.count / benchmark_set.row_count)
        draft.finish()
        draft.publish(lambda: progress(1), last_number=benchmark_set.next_number - 1)


def _draft(writer: Writer, benchmark_set: BenchmarkSet) -> Draft:
    roles = {name: role for name, role in benchmark_set.roles.items() if role in KEPT}
    return Draft(writer, benchmark_set, roles, replace=False)


def _refuse_stale(benchmark_set: BenchmarkSet, row: Row) -> None:
    if not benchmark_set.current_rows().filter(pk=row.pk).exists():
        raise ImportRefused(
            _("The row has been changed or deleted meanwhile; open it again from its set.")
        )
