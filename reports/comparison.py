"""Version A against version B in one group, metric by metric."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from django.http import Http404, QueryDict

from reports import across_runs
from reports.compare import SIGNIFICANCE, Cells, holm
from reports.frame import Frame
from reports.models import MetricResult
from reports.standing import Group, GroupStanding
from reports.verdict import MetricVerdict
from runs.models import RunVersion


@dataclass
class MetricComparison:
    a: MetricResult
    b: MetricResult
    cells: Cells
    # Rows that both sides have. Those not in `cells` errored on a side.
    shared_rows: int
    # After Holm's correction across the metrics that have paired cases.
    p_value: float = 1.0
    # Every version on this metric, lowest failure rate first, with its rank.
    ranking: list[tuple[int | None, MetricResult]] = field(default_factory=list)

    @property
    def errored(self) -> int:
        return self.shared_rows - self.cells.paired

    @property
    def is_beyond_chance(self) -> bool:
        return self.p_value < SIGNIFICANCE

    @property
    def sides(self) -> list[tuple[int | None, MetricResult]]:
        return [(rank, each) for rank, each in self.ranking if each in (self.a, self.b)]

    @property
    def has_two_limits(self) -> bool:
        """Each side keeps its own run's."""
        return self.a.metric.max_failure_rate != self.b.metric.max_failure_rate

    @property
    def is_tie(self) -> bool:
        return bool(self.a.scored) and self.a.counts.failure_rate == self.b.counts.failure_rate

    @property
    def leader(self) -> MetricResult | None:
        if self.is_tie or not (self.a.scored and self.b.scored):
            return None
        return min(self.a, self.b, key=_failure_rate)

    @property
    def cases_won(self) -> int:
        return self.cells.only_a if self.leader == self.a else self.cells.only_b


def _failure_rate(result: MetricResult) -> Fraction:
    """A result with nothing scored sorts last."""
    rate = result.counts.failure_rate
    return Fraction(2) if rate is None else rate


def _ranking(results: list[MetricResult]) -> list[tuple[int | None, MetricResult]]:
    """Equal rates share a rank."""
    ordered = sorted(results, key=_failure_rate)
    rates = [_failure_rate(each) for each in ordered]
    return [
        (rates.index(rate) + 1 if each.scored else None, each)
        for rate, each in zip(rates, ordered, strict=True)
    ]


@dataclass
class Comparison:
    """At most one of the two sides is from another run."""

    frame: Frame
    a: GroupStanding
    b: GroupStanding

    @property
    def group(self) -> Group:
        return self.a.group

    @property
    def is_across_runs(self) -> bool:
        return self.a.version.run_id != self.b.version.run_id

    @property
    def own_side(self) -> GroupStanding:
        """The side that case lists are made from: B, unless it is from another run."""
        return self.b if self.b.version.run_id == self.frame.run.pk else self.a

    def own(self, metric: MetricComparison) -> MetricResult:
        return metric.b if self.own_side is self.b else metric.a

    def other(self, metric: MetricComparison) -> MetricResult:
        return metric.a if self.own(metric) is metric.b else metric.b

    def name_of(self, version: RunVersion) -> str:
        is_own = version.run_id == self.frame.run.pk
        return version.name if is_own else f"{version.name} ({version.run.name})"

    @cached_property
    def names(self) -> dict[str, str]:
        return {"a": self.name_of(self.a.version), "b": self.name_of(self.b.version)}

    def _pairs(self) -> Iterator[MetricComparison]:
        if self.is_across_runs:
            for a, b in across_runs.matching_metrics(self.a.results, self.b.results):
                yield MetricComparison(a, b, *across_runs.split_across(a, b))
        else:
            for a, b in zip(self.a.results, self.b.results, strict=True):
                cells = self.frame.cells[a.scoring_id, b.scoring_id]
                yield MetricComparison(a, b, cells, a.task.row_count)

    @cached_property
    def metrics(self) -> list[MetricComparison]:
        metrics = list(self._pairs())
        tested = [each for each in metrics if each.cells.paired]
        for each, p in zip(tested, holm([each.cells.p_value for each in tested]), strict=True):
            each.p_value = p
        return metrics

    def ranked(self) -> list[MetricComparison]:
        """With their rankings. Those that B fails come first, then those that A fails."""
        results = [result for each in self.frame.groups[self.group] for result in each.results]
        for each in self.metrics:
            rivals = [result for result in results if result.metric == self.own(each).metric]
            each.ranking = _ranking([*rivals, self.other(each)] if self.is_across_runs else rivals)
        fail = MetricVerdict.FAIL
        return sorted(self.metrics, key=lambda it: (it.b.verdict != fail, it.a.verdict != fail))

    @cached_property
    def cells(self) -> Cells:
        return sum((each.cells for each in self.metrics), Cells())

    @property
    def errored(self) -> int:
        return sum(each.errored for each in self.metrics)

    @property
    def unpaired_elsewhere(self) -> int:
        """The other run's cases that have no partner here."""
        elsewhere = self.a if self.own_side is self.b else self.b
        return elsewhere.counts.total - sum(each.shared_rows for each in self.metrics)

    @property
    def unmatched(self) -> list[MetricResult]:
        """This run's metrics that the other run lacks."""
        matched = {self.own(each) for each in self.metrics}
        return [each for each in self.own_side.results if each not in matched]

    @property
    def has_different_pass_scores(self) -> bool:
        return any(each.a.metric.pass_score != each.b.metric.pass_score for each in self.metrics)

    def label_of(self, result: MetricResult) -> str:
        """With its task, if the name alone could be taken for another metric."""
        name = result.metric.name
        is_alone = sum(each.metric.name == name for each in self.own_side.results) == 1
        return name if is_alone else f"{result.task.name} › {name}"

    @property
    def parameters(self) -> dict[str, Any]:
        return {"group": self.group, "a": self.a.version, "b": self.b.version}

    @property
    def url(self) -> str:
        return self.frame.url("group", **self.parameters)

    def cases_url(self, cell: str, own: MetricResult | None = None) -> str:
        return self.frame.cases_url(**self.parameters, cell=cell, metric=own and own.metric)


def chosen_group(frame: Frame, area: str, module: str) -> Group:
    """Without a module's name, Module Performance opens on its first module."""
    for group in frame.groups:
        if group.area == area and module in ("", group.module):
            return group
    raise Http404


def chosen_comparison(frame: Frame, group: Group, query: QueryDict) -> Comparison | None:
    """By default the first version against the second. The two are never the same."""
    own = frame.groups[group]

    def side(version_id: str) -> GroupStanding | None:
        if not version_id:
            return None
        known = (each for each in own if str(each.version.pk) == version_id)
        return next(known, None) or across_runs.standing_elsewhere(frame, group, version_id)

    a = side(query.get("a", ""))
    b = side(query.get("b", ""))
    a = a or next((each for each in own if each is not b), own[0])
    if b is None or b is a or frame.run.pk not in (a.version.run_id, b.version.run_id):
        b = next((each for each in own if each is not a), None)
    return Comparison(frame, a, b) if b else None
