"""A set's next revision: written in short transactions, and seen by nobody until published."""

from collections.abc import Callable, Mapping
from typing import Any

from django.db import IntegrityError
from django.db.models import Exists, OuterRef
from django.utils import timezone

from catalog.bulk import insert, json_text
from catalog.imports.errors import RepeatedId
from catalog.imports.lease import Writer, set_deleted
from catalog.imports.metadata import MetadataDraft
from catalog.imports.roles import KEPT, with_role
from catalog.imports.source import Entry, refuse_repeats
from catalog.keys import Role
from catalog.models import BenchmarkSet, Row
from catalog.row_hashes import row_hash

_ROW_COLUMNS = "position key inputs_hash content_hash values benchmark_set_id added_in"
_MAX_NUMBER_DIGITS = 15
NewRow = tuple[int, str, int, int, str, int, int]


class Draft:
    """`roles` name the cells of the entries to come, in order."""

    def __init__(
        self, writer: Writer, benchmark_set: BenchmarkSet, roles: Mapping[str, Role], replace: bool
    ) -> None:
        self.writer, self.set, self.replace = writer, benchmark_set, replace
        self.revision = benchmark_set.revision + 1
        self.rows = Row.objects.filter(benchmark_set=benchmark_set.pk)
        merged = roles if replace else benchmark_set.roles | dict(roles)
        self.columns = [[name, str(role)] for name, role in merged.items() if role in KEPT]
        self.inputs, self.references, metadata = (
            [(name, at) for at, name in enumerate(roles) if roles[name] == role] for role in KEPT
        )
        self.metadata = MetadataDraft(benchmark_set, metadata)
        self.same_columns = all(
            set(with_role(roles, role)) == set(benchmark_set.columns_with(role))
            for role in (Role.INPUT, Role.REFERENCE)
        )
        self.position = 0 if replace else benchmark_set.last_position
        self.last_number = 0 if replace else benchmark_set.last_number
        self.count = self.added = self.removed = 0

    def add(self, batch: list[Entry], positions: list[int] | None = None) -> None:
        """Rows go at the end, or take the place of those at `positions`, which ascend."""
        keys = [key for key, _cells in batch]
        takes_places = self.replace or positions is not None
        if not takes_places:
            refuse_present(self.set, keys)
        positions = positions or list(range(self.position + 1, self.position + len(batch) + 1))
        rows, displaced = self._rows(batch, positions), list[int]()
        if takes_places and self.set.row_count:
            rows, displaced = self._differences(rows)
        metadata = self.metadata.changes(batch, appended=not takes_places)
        try:
            with self.writer.step():
                self.remove(displaced)
                insert(Row, _ROW_COLUMNS, rows)
                self.metadata.write(*metadata)
        except IntegrityError:
            earlier = self.rows.filter(key__in=keys, added_in=self.revision)
            refuse_repeats([*earlier.values_list("key", flat=True), *keys])
            raise
        self.count += len(batch)
        self.added += len(rows)
        self.position = max(self.position, positions[-1])
        numbers = (key for key in keys if key.isdecimal() and len(key) <= _MAX_NUMBER_DIGITS)
        self.last_number = max(self.last_number, max(map(int, numbers), default=0))

    def remove(self, row_ids: list[int]) -> None:
        self.removed += Row.objects.filter(pk__in=row_ids).update(removed_in=self.revision)

    def finish(self) -> None:
        """Call it after the last rows of a replacement."""
        if self.replace and self.set.row_count:
            self._remove_the_rest()
            self._refuse_repeats_of_kept_rows()

    def publish(self, also: Callable[[], object] = lambda: None, **fields: Any) -> None:
        """`also` runs in the same transaction, and `fields` are the set's."""
        fields = {
            "columns": self.columns,
            "revision": self.revision if self.added or self.removed else self.set.revision,
            "row_count": self.set.row_count + self.added - self.removed,
            "last_position": self.position,
            "last_number": self.last_number,
            "digest": "",
            "updated_at": timezone.now(),
        } | fields
        with self.writer.step():
            if not BenchmarkSet.objects.filter(pk=self.set.pk).update(**fields):
                raise set_deleted()
            self.metadata.publish()
            also()
            self.writer.release()
        self.set.refresh_from_db()

    def _rows(self, batch: list[Entry], positions: list[int]) -> list[NewRow]:
        rows, set_id = [], self.set.pk
        for position, (key, cells) in zip(positions, batch, strict=True):
            values = {name: cells[at] for name, at in self.inputs}
            inputs_hash = row_hash(values)
            for name, at in self.references:
                values[name] = cells[at]
            content_hash = row_hash(values) if self.references else inputs_hash
            text = json_text(values)
            rows.append((position, key, inputs_hash, content_hash, text, set_id, self.revision))
        return rows

    def _differences(self, rows: list[NewRow]) -> tuple[list[NewRow], list[int]]:
        """The rows to add and the ids of those to remove. An unchanged row stays as it is."""
        start = self.position + 1 if self.replace else rows[0][0]
        present = self.set.current_rows().filter(position__range=(start, rows[-1][0]))
        found = present.values_list("position", "key", "inputs_hash", "content_hash", "pk")
        old = {row[:4]: row[4] for row in found}
        if self.same_columns:
            rows = [row for row in rows if old.pop(row[:4], None) is None]
        return rows, list(old.values())

    def _remove_the_rest(self) -> None:
        rest = self.rows.filter(removed_in=None, position__gt=self.position)
        self.writer.in_steps(
            rest, lambda some: self.remove(list(some.values_list("pk", flat=True)))
        )

    def _refuse_repeats_of_kept_rows(self) -> None:
        """The unique constraint sees only repeats among the rows that were added."""
        if self.added in (0, self.count):
            return
        kept = self.rows.filter(key=OuterRef("key"), removed_in=None, added_in__lt=self.revision)
        repeats = self.rows.filter(Exists(kept), added_in=self.revision)
        if key := repeats.values_list("key", flat=True).first():
            raise RepeatedId(key)


def refuse_present(benchmark_set: BenchmarkSet, keys: list[str]) -> None:
    present = benchmark_set.current_rows().filter(key__in=keys).values_list("key", flat=True)
    refuse_repeats([*present, *keys])
