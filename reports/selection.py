"""The cases that a set of filters leaves: counting, paging and streaming them."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from operator import or_
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from reports.frame import Frame
from reports.models import MetricResult
from runs.models import Case, Scoring

_LOWEST_FIRST = F("score").asc(nulls_last=True)
DEFAULT_SORT = "metric"
# The default is read one metric at a time from its index, so that any page is quick.
SORTS: dict[str, tuple[Any, tuple[Any, ...]]] = {
    DEFAULT_SORT: (_("By metric, lowest score first"), (_LOWEST_FIRST, "row_id")),
    "score": (_("Lowest score first"), (_LOWEST_FIRST, "scoring_id", "row_id")),
    "-score": (
        _("Highest score first"),
        (F("score").desc(nulls_last=True), "scoring_id", "row_id"),
    ),
    "row": (_("By row"), ("row_id", "scoring_id")),
}


def any_of(conditions: Sequence[Q]) -> Q:
    return reduce(or_, conditions) if conditions else Q(pk__in=[])


@dataclass(frozen=True)
class Filter:
    # On its chip, which removes `parameters` from the URL.
    label: str
    parameters: tuple[str, ...]
    # Which versions' metrics it keeps.
    keeps: Callable[[MetricResult], bool] | None = None
    # Which cases it keeps, among those of the given results.
    condition: Callable[[Sequence[MetricResult]], Q] | None = None
    # How many cases of one result meet the condition, if the revision has stored that.
    count: Callable[[MetricResult], int] | None = None
    # The numbers that lead here count rows, each of which may have several cases.
    is_by_row: bool = False


@dataclass
class Selection:
    """A sequence of (scoring, row id), which Django's Paginator can page."""

    frame: Frame
    filters: list[Filter]
    sort: str = DEFAULT_SORT

    @cached_property
    def results(self) -> list[MetricResult]:
        tests = [each.keeps for each in self.filters if each.keeps]
        return [each for each in self.frame.results if all(test(each) for test in tests)]

    @cached_property
    def _scorings(self) -> dict[int, Scoring]:
        return {each.scoring_id: each.scoring for each in self.results}

    def cases(self, results: Sequence[MetricResult]) -> QuerySet[Case]:
        conditions = [each.condition(results) for each in self.filters if each.condition]
        if not self.frame.is_current:
            conditions.append(Q(pk__lte=self.frame.revision.last_case_id))
        return Case.objects.filter(*conditions, scoring__in=[each.scoring_id for each in results])

    @cached_property
    def counts(self) -> dict[MetricResult, int]:
        """Only results that have cases left. They are counted only if no stored number fits."""
        narrowing = [each for each in self.filters if each.condition]
        stored = narrowing[0].count if narrowing else lambda result: result.counts.total
        if stored and len(narrowing) <= 1 and self.frame.is_current:
            found = {each.scoring_id: stored(each) for each in self.results}
        else:
            found = dict(self.cases(self.results).values_list("scoring").annotate(n=Count("*")))
        return {each: found[each.scoring_id] for each in self.results if found.get(each.scoring_id)}

    @cached_property
    def row_count(self) -> int | None:
        """Only if a number of rows led here."""
        if not any(each.is_by_row for each in self.filters):
            return None
        return self.cases(list(self.counts)).values("row").distinct().count()

    def __len__(self) -> int:
        return sum(self.counts.values())

    def _parts(self) -> list[tuple[list[MetricResult], int]]:
        if self.sort == DEFAULT_SORT:
            return [([result], count) for result, count in self.counts.items()]
        return [(list(self.counts), len(self))]

    def _ordered(self, results: list[MetricResult]) -> Any:
        return self.cases(results).order_by(*SORTS[self.sort][1]).values_list("scoring", "row")

    def __getitem__(self, span: Any) -> Any:
        start, stop, found = span.start, span.stop, []
        for results, count in self._parts():
            first, last = max(start, 0), min(stop, count)
            if first < last and first > count / 2:
                found += list(self._ordered(results).reverse()[count - last : count - first])[::-1]
            elif first < last:
                found += self._ordered(results)[first:last]
            start, stop = start - count, stop - count
        return [(self._scorings[scoring_id], row_id) for scoring_id, row_id in found]

    def __iter__(self) -> Iterator[tuple[Scoring, int]]:
        for results, _count in self._parts():
            # Packed at once, so that no cursor stays open during a slow download.
            ids = iter(array("q", chain.from_iterable(self._ordered(results).iterator())))
            for scoring_id, row_id in zip(ids, ids, strict=True):
                yield self._scorings[scoring_id], row_id
