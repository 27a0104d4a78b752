"""Metadata has no revisions, so a change that results could show waits in a table of its own."""

from django.db import connection

from catalog.bulk import insert, json_text
from catalog.imports.source import Entry
from catalog.models import BenchmarkSet, Row, RowMetadata, StagedMetadata
from catalog.signals import metadata_changed

_COLUMNS = "benchmark_set_id key values"
Records = list[tuple[int, str, str]]


class MetadataDraft:
    def __init__(self, benchmark_set: BenchmarkSet, columns: list[tuple[str, int]]) -> None:
        self.set, self.columns = benchmark_set, columns
        self.has_changes = False

    def changes(self, batch: list[Entry], appended: bool) -> tuple[Records, Records]:
        """That of new ids, which nobody can see yet, and that which has to be staged."""
        stored = self._stored([key for key, _cells in batch]) if self.set.revision else {}
        new, staged, set_id = [], [], self.set.pk
        for key, cells in batch:
            values = {name: cells[at] for name, at in self.columns}
            if (before := stored.get(key)) is None:
                if values:
                    new.append((set_id, key, json_text(values)))
                continue
            if appended:  # A deleted id that comes back gets its metadata back.
                values = before | _filled(values)
            if _filled(values) != _filled(before):
                staged.append((set_id, key, json_text(values)))
        return new, staged

    def write(self, new: Records, staged: Records) -> None:
        insert(RowMetadata, _COLUMNS, new)
        insert(StagedMetadata, _COLUMNS, staged)
        self.has_changes |= bool(new or staged)

    def publish(self) -> None:
        if not self.has_changes:
            return
        columns = ", ".join(map(connection.ops.quote_name, _COLUMNS.split()))
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {RowMetadata._meta.db_table} ({columns})"
                f" SELECT {columns} FROM {StagedMetadata._meta.db_table}"
                ' WHERE benchmark_set_id = %s ON CONFLICT (benchmark_set_id, "key")'
                ' DO UPDATE SET "values" = excluded."values"',
                [self.set.pk],
            )
        StagedMetadata.objects.filter(benchmark_set=self.set.pk).delete()
        metadata_changed.send(BenchmarkSet, benchmark_set_id=self.set.pk)

    def _stored(self, keys: list[str]) -> dict[str, dict[str, str]]:
        """Of every id that the set has or once had."""
        found = RowMetadata.objects.filter(benchmark_set=self.set.pk, key__in=keys)
        stored = dict(found.values_list("key", "values"))
        bare = [key for key in keys if key not in stored] if self.columns else []
        rows = Row.objects.filter(benchmark_set=self.set.pk, added_in__lte=self.set.revision)
        return stored | {key: {} for key in rows.filter(key__in=bare).values_list("key", flat=True)}


def _filled(values: dict[str, str]) -> dict[str, str]:
    return {name: cell for name, cell in values.items() if cell}
