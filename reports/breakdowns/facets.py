"""Ways to divide a verdict group's rows: by a metadata key, or by query cluster."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from django.db.models import OuterRef, Subquery

from catalog import keys
from catalog.models import RowMetadata
from reports.breakdowns.concentration import Part
from reports.models import Clustering
from reports.scope import Scope

# Past these a key holds ids or free text, not categories.
MAX_VALUES = 5000
MAX_VALUE_LENGTH = 200
ABSENT, BLANK = 0, 1


@dataclass
class Facet:
    """For each row a code: its value's, `BLANK`, or `ABSENT` if its set has no such key."""

    codes: np.ndarray
    code_of: dict[Any, int] = field(default_factory=dict)

    def code(self, value: Any) -> int:
        return self.code_of.setdefault(value, len(self.code_of) + BLANK + 1)

    def parts(self, counted: np.ndarray, marked: np.ndarray) -> dict[Any, Part]:
        """By value. A blank row is in the whole, but is no part."""
        size = len(self.code_of) + BLANK + 1
        rows = np.bincount(self.codes[counted], minlength=size).tolist()
        marks = np.bincount(self.codes[marked], minlength=size).tolist()
        whole = sum(marks[BLANK:]), sum(rows[BLANK:])
        return {
            value: Part(marks[code], rows[code], *whole)
            for value, code in self.code_of.items()
            if rows[code]
        }


class Rows:
    """A group's rows in order of id. A set of them is an array of places in that order."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.ids = np.unique(np.fromiter(chain.from_iterable(scope.row_ids.values()), np.int64))

    def places(self, row_ids: Iterable[int]) -> np.ndarray:
        return np.searchsorted(self.ids, np.fromiter(row_ids, np.int64))

    def union(self, sets: Iterable[np.ndarray]) -> np.ndarray:
        found = np.zeros(len(self.ids), bool)
        for places in sets:
            found[places] = True
        return np.flatnonzero(found)

    def _new_facet(self) -> Facet:
        return Facet(np.full(len(self.ids), ABSENT, np.uint16))

    def by_cluster(self) -> Facet:
        facet = self._new_facet()
        if clustering := self.scope.clusterings.get(Clustering.Subject.QUERIES):
            for cluster in clustering.clusters.all():
                places = self.places(cluster.members.values_list("row", flat=True))
                facet.codes[places] = facet.code(cluster.pk)
        return facet

    def by_metadata(self) -> dict[str, Facet]:
        facets: dict[str, Facet] = {}
        tasks_with: dict[str, set[Any]] = {}
        # A mark on the answer would only say that wrong answers are wrong.
        dropped = {keys.HUMAN_LABEL}
        for task, metadata in self._metadata():
            places = self.places(metadata)
            for key in dict.fromkeys(chain.from_iterable(metadata.values())):
                if key in dropped:
                    continue
                facet = facets[key] = facets.get(key) or self._new_facet()
                tasks_with.setdefault(key, set()).add(task)
                values = (each.get(key, "") for each in metadata.values())
                facet.codes[places] = [facet.code(v) if _is_category(v) else BLANK for v in values]
                if len(facet.code_of) > MAX_VALUES:
                    dropped.add(key)
                    del facets[key]
        for key, facet in facets.items():
            with_key = self.union(self.places(self.scope.row_ids[task]) for task in tasks_with[key])
            facet.codes[with_key] = np.maximum(facet.codes[with_key], BLANK)
        return facets

    def _metadata(self) -> Iterable[tuple[Any, dict[int, dict[str, str]]]]:
        for task, rows in self.scope.row_batches():
            in_set = RowMetadata.objects.filter(benchmark_set=task.benchmark_set_id)
            if in_set.exists():
                latest = Subquery(in_set.filter(key=OuterRef("key")).values("values"))
                yield task, {pk: values for pk, values in rows.values_list("pk", latest) if values}


def _is_category(value: str) -> bool:
    return len(value) <= MAX_VALUE_LENGTH and bool(value.strip())
