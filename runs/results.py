"""A fetch's rows with their outputs and cases: finding them, and loading a page or a table."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any

from django.db import models
from django.db.models import Count
from django.utils.translation import gettext_lazy as _

from catalog import keys
from catalog.keys import Role
from runs import export
from runs.export import CaseRecord
from runs.models import Case, Fetch, Scoring
from runs.search import TextSearch, among

ROWS_PER_QUERY = 2000
Table = tuple[list[str], Iterator[list[Any]]]


class Show(models.TextChoices):
    ALL = "", _("All")
    CORRECT = "correct", _("Correct")
    INCORRECT = "incorrect", _("Incorrect")
    ERRORS = "errors", _("Errors")


@dataclass(frozen=True)
class RowFilter:
    """A row is correct when all its cases in `scorings` are, and else takes after any of them."""

    fetch: Fetch
    scorings: Sequence[Scoring]
    show: str = Show.ALL
    words: str = ""

    def row_ids(self) -> Any:
        """In order, to be counted and sliced."""
        found = self._shown().order_by("row_id")
        if not self.words:
            return found
        search = TextSearch(self.words)
        matches = search.in_fetch(self.fetch).union(*map(search.in_details, self.scorings))
        return array("q", found.filter(row__in=among(matches)).iterator())

    def _shown(self) -> Any:
        outputs = self.fetch.outputs.values_list("row", flat=True)
        if self.show == Show.ALL:
            return outputs
        if not self.scorings:
            return outputs.exclude(error="") if self.show == Show.ERRORS else outputs.none()
        cases = reduce(or_, map(self._cases_shown, self.scorings)).values_list("row", flat=True)
        if len(self.scorings) == 1:
            return cases
        if self.show == Show.CORRECT:
            return cases.alias(correct=Count("*")).filter(correct=len(self.scorings))
        return cases.distinct()

    def _cases_shown(self, scoring: Scoring) -> Any:
        cases = Case.objects.filter(scoring=scoring)
        if self.show == Show.ERRORS:
            return cases.errored()
        return (cases.correct if self.show == Show.CORRECT else cases.incorrect)(scoring.metric)


@dataclass
class RowResult:
    fetch: Fetch
    row_id: int
    key: str
    values: dict[str, str]
    metadata: dict[str, str]
    outputs: dict[str, Any]
    latency_ms: int | None
    error: str
    # None for a case that is still to be scored.
    cases: list[tuple[Scoring, CaseRecord | None]] = field(default_factory=list)

    def _cells(self, role: Role) -> list[tuple[str, str]]:
        names = self.fetch.task.columns_with(role)
        return [(name, self.values[name]) for name in names if self.values.get(name)]

    @property
    def inputs(self) -> list[tuple[str, str]]:
        return self._cells(Role.INPUT)

    @property
    def references(self) -> list[tuple[str, str]]:
        return self._cells(Role.REFERENCE)

    @property
    def answers(self) -> list[tuple[str, Any]]:
        """The outputs but for thinking, the response first."""
        names = sorted(self.outputs, key=lambda name: (name != keys.RESPONSE, name))
        return [(name, self.outputs[name]) for name in names if name != keys.THINKING]

    @property
    def thinking(self) -> Any:
        return self.outputs.get(keys.THINKING)

    @property
    def tags(self) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self.metadata.items() if value]


def _rows(fetch: Fetch, row_ids: Sequence[int]) -> list[RowResult]:
    outputs = fetch.outputs.filter(row__in=row_ids).order_by("row_id")
    fields = ("row", "row__key", "row__values", "values", "latency_ms", "error")
    found = list(outputs.values_list(*fields))
    set_id = fetch.task.benchmark_set_id
    metadata = export.metadata_of([(set_id, each[1]) for each in found])
    return [
        RowResult(fetch, row_id, key, values, metadata.get((set_id, key), {}), *output)
        for row_id, key, values, *output in found
    ]


def rows_with_cases(wanted: RowFilter, row_ids: Sequence[int]) -> list[RowResult]:
    pairs = ((scoring, row_id) for row_id in row_ids for scoring in wanted.scorings)
    cases = {(case.scoring, case.row_id): case for case in export.case_records(pairs)}
    rows = _rows(wanted.fetch, row_ids)
    for row in rows:
        row.cases = [(scoring, cases.get((scoring, row.row_id))) for scoring in wanted.scorings]
    return rows


def _all_ids(wanted: RowFilter) -> Sequence[int]:
    """Read at once, so that no cursor stays open while a download goes on."""
    found = wanted.row_ids()
    return found if isinstance(found, array) else array("q", found.iterator())


def case_table(wanted: RowFilter) -> Table:
    pairs = ((scoring, row_id) for row_id in _all_ids(wanted) for scoring in wanted.scorings)
    return export.case_table(wanted.scorings, pairs)


def output_table(filters: Sequence[RowFilter]) -> Table:
    """A line for each output, whether or not it was scored."""
    fetches = [each.fetch for each in filters]
    columns = export.row_columns(fetches)
    output_keys = export.output_columns(fetches)
    header = export.extend_header(columns, ("task", "id", "version", "latency_ms", "error"), "row")

    def line(row: RowResult) -> list[Any]:
        return [
            *(row.fetch.task.name, row.key, row.fetch.version.name, row.latency_ms, row.error),
            *map((row.metadata | row.values).get, columns),
            *map(row.outputs.get, output_keys),
        ]

    lines = (line(row) for wanted in filters for row in _all_rows(wanted))
    return export.extend_header(output_keys, header, "output"), lines


def _all_rows(wanted: RowFilter) -> Iterator[RowResult]:
    row_ids = _all_ids(wanted)
    for start in range(0, len(row_ids), ROWS_PER_QUERY):
        yield from _rows(wanted.fetch, list(row_ids[start : start + ROWS_PER_QUERY]))
