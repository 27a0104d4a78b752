"""Finding a run's rows by any of their text. Each text is read once, however often it is asked."""

from collections.abc import Collection
from functools import cache

from django.db import connection
from django.db.models import Q
from django.db.models.expressions import RawSQL

from catalog.bulk import json_text
from catalog.imports.search import AnyCellContains, rows_with_text
from runs.models import Fetch, Scoring


def among(ids: Collection[int]) -> RawSQL:
    """For `__in`, as one parameter: the databases limit how many a query has."""
    each = "json_each(%s)"
    if connection.vendor == "postgresql":
        each = "json_array_elements_text(%s::json)"
    return RawSQL(f"SELECT CAST(value AS bigint) FROM {each}", [json_text(sorted(ids))])


class TextSearch:
    def __init__(self, text: str) -> None:
        self.text = text
        self._in_set = cache(self._search_set)
        self.in_fetch = cache(self._search_fetch)
        self.in_details = cache(self._search_details)

    def _search_set(self, set_id: int, revision: int) -> set[int]:
        return set(rows_with_text(set_id, revision, self.text).values_list("pk", flat=True))

    def _search_fetch(self, fetch: Fetch) -> set[int]:
        """Rows with the text in their id, cells, metadata, outputs or fetch error."""
        outputs = fetch.outputs.filter(
            Q(AnyCellContains(self.text)) | Q(error__icontains=self.text)
        )
        in_rows = self._in_set(fetch.task.benchmark_set_id, fetch.task.revision)
        return in_rows.union(outputs.values_list("row", flat=True))

    def _search_details(self, scoring: Scoring) -> set[int]:
        """Rows with the text in this metric's reason or error."""
        has_text = Q(reason__icontains=self.text) | Q(error__icontains=self.text)
        return set(scoring.details.filter(has_text).values_list("row", flat=True))
