"""The cases in one cell of a comparison."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from django.db.models import Exists, Q
from django.http import Http404, QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from reports import across_runs
from reports.comparison import Comparison, MetricComparison, chosen_comparison, chosen_group
from reports.frame import Frame
from reports.models import MetricResult
from reports.selection import Filter, any_of
from runs.export import CASES_PER_QUERY
from runs.models import Case, Scoring

FOUR_CELLS = ("only_a", "only_b", "both_correct", "both_incorrect")
LABELS = {
    "only_a": gettext_lazy("Only %(a)s correct"),
    "only_b": gettext_lazy("Only %(b)s correct"),
    "both_correct": gettext_lazy("Both correct"),
    "both_incorrect": gettext_lazy("Both incorrect"),
    "conflicting": gettext_lazy("Conflicting"),
    "errored": gettext_lazy("Errored on either side"),
    "unpaired": gettext_lazy("Unpaired"),
}
# Whether A and B are correct.
_OUTCOMES = {
    "only_a": [(True, False)],
    "only_b": [(False, True)],
    "both_correct": [(True, True)],
    "both_incorrect": [(False, False)],
    "conflicting": [(True, False), (False, True)],
}
Pair = tuple[Scoring, int]


def _is(result: MetricResult, correct: bool) -> Q:
    return Q(**{"score__gte" if correct else "score__lt": result.metric.lowest_correct_score})


@dataclass
class Cell:
    """Its cases are listed by the comparison's own side, and the other side is looked up."""

    comparison: Comparison
    name: str

    @property
    def label(self) -> str:
        return str(LABELS[self.name]) % self.comparison.names

    @cached_property
    def _metrics(self) -> dict[int, MetricComparison]:
        return {self.comparison.own(each).scoring_id: each for each in self.comparison.metrics}

    def count_in(self, result: MetricResult) -> int:
        metric = self._metrics.get(result.scoring_id)
        if self.name == "unpaired":
            return result.counts.total - (metric.shared_rows if metric else 0)
        if not metric:
            return 0
        return metric.errored if self.name == "errored" else getattr(metric.cells, self.name)

    @property
    def count(self) -> int:
        return sum(map(self.count_in, self.comparison.own_side.results))

    @property
    def share(self) -> float | None:
        paired = self.comparison.cells.paired
        return self.count / paired if paired else None

    def _condition(self, own: MetricResult) -> Q:
        if not (metric := self._metrics.get(own.scoring_id)):
            return Q() if self.name == "unpaired" else any_of([])
        other = self.comparison.other(metric)
        twin = Case.objects.filter(
            across_runs.is_twin_row(own.task, other.task),
            scoring=other.scoring_id,
            pk__lte=other.revision.last_case_id,
        )
        if self.name == "unpaired":
            return ~Q(Exists(twin))
        if self.name == "errored":
            return Q(Exists(twin), score=None) | Q(Exists(twin.errored()))
        outcomes = [pair if own is metric.a else pair[::-1] for pair in _OUTCOMES[self.name]]
        return any_of(
            [
                _is(own, mine) & Q(Exists(twin.filter(_is(other, theirs))))
                for mine, theirs in outcomes
            ]
        )

    def as_filter(self) -> Filter:
        own = set(self.comparison.own_side.results)
        return Filter(
            _("%(a)s against %(b)s: %(cell)s") % (self.comparison.names | {"cell": self.label}),
            ("cell", "a", "b"),
            keeps=lambda result: result in own and self.count_in(result) > 0,
            condition=lambda results: any_of(
                [Q(scoring=each.scoring_id) & self._condition(each) for each in results]
            ),
            count=self.count_in,
        )

    def with_other_side(self, pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
        """Each case as its A and its B, or alone if it is unpaired."""
        remaining = iter(pairs)
        while some := list(islice(remaining, CASES_PER_QUERY)):
            twins = self._twins(some)
            for pair in some:
                sides = [pair, twins[pair]] if pair in twins else [pair]
                yield sides if self.comparison.own_side is self.comparison.a else sides[::-1]

    def _twins(self, pairs: Sequence[Pair]) -> dict[Pair, Pair]:
        rows = defaultdict(list)
        for scoring, row_id in pairs:
            if scoring.pk in self._metrics:
                rows[scoring].append(row_id)
        twins = {}
        for scoring, row_ids in rows.items():
            other = self.comparison.other(self._metrics[scoring.pk])
            for mine, theirs in across_runs.twins_of(row_ids, scoring.fetch.task, other.task):
                twins[scoring, mine] = other.scoring, theirs
        return twins


def chosen_cell(comparison: Comparison | None, query: QueryDict) -> Cell | None:
    if not (name := query.get("cell")):
        return None
    if name not in LABELS or not comparison:
        raise Http404
    return Cell(comparison, name)


def cell_in(frame: Frame, query: QueryDict) -> Cell | None:
    if not query.get("cell"):
        return None
    group = chosen_group(frame, query.get("area", ""), query.get("module", ""))
    return chosen_cell(chosen_comparison(frame, group, query), query)


def by_cell(frame: Frame, query: QueryDict) -> Filter | None:
    cell = cell_in(frame, query)
    return cell.as_filter() if cell else None
