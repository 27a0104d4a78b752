"""Metric results gathered into verdict groups and versions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from catalog.models import Area
from reports import verdict as rules
from reports.models import MetricResult, Revision
from reports.verdict import Counts, MetricVerdict, Verdict
from runs.export import scorings_of
from runs.models import Run, RunTask, RunVersion


@dataclass(frozen=True)
class Group:
    """An area of the application, or a module."""

    area: str
    module: str = ""

    @classmethod
    def of(cls, task: RunTask) -> "Group":
        return cls(task.area, task.module)

    @property
    def label(self) -> str:
        return self.module or str(Area(self.area).label)

    @property
    def position(self) -> int:
        return Area.values.index(self.area)


@dataclass
class GroupStanding:
    """One version in one group."""

    group: Group
    version: RunVersion
    results: list[MetricResult]
    max_error_rate: Decimal

    @cached_property
    def verdict(self) -> Verdict:
        metrics = ((each.verdict, each.counts) for each in self.results)
        return rules.group_verdict(metrics, self.max_error_rate)

    @cached_property
    def counts(self) -> Counts:
        """Pooled over metrics, and so for reference only."""
        return sum((each.counts for each in self.results), Counts())

    @property
    def common_limit(self) -> Decimal | None:
        """If there is one, a reader will hold the pooled rate against it."""
        limits = {each.metric.max_failure_rate for each in self.results}
        return limits.pop() if len(limits) == 1 else None

    def _with(self, verdict: MetricVerdict) -> list[MetricResult]:
        return [each for each in self.results if each.verdict == verdict]

    @property
    def failing(self) -> list[MetricResult]:
        return self._with(MetricVerdict.FAIL)

    @property
    def passing(self) -> list[MetricResult]:
        return self._with(MetricVerdict.PASS)

    @property
    def not_judged(self) -> list[MetricResult]:
        return self._with(MetricVerdict.NOT_JUDGED)

    @property
    def with_too_many_errors(self) -> list[MetricResult]:
        limit = self.max_error_rate
        return [each for each in self.results if rules.is_over(each.counts.error_rate, limit)]

    @property
    def with_too_few_rows(self) -> list[MetricResult]:
        return [each for each in self.results if each.has_too_few_rows]


@dataclass
class VersionStanding:
    version: RunVersion
    groups: list[GroupStanding]

    @property
    def verdict(self) -> Verdict:
        return rules.worst(each.verdict for each in self.groups)

    @property
    def results(self) -> list[MetricResult]:
        return [result for each in self.groups for result in each.results]


def standings(run: Run, results: Iterable[MetricResult]) -> list[VersionStanding]:
    """Application versions first, then module versions, each in the run's order."""
    grouped: dict[int, dict[Group, list[MetricResult]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        grouped[result.version.pk][Group.of(result.task)].append(result)
    return [
        VersionStanding(
            version,
            [
                GroupStanding(group, version, grouped[version.pk][group], run.max_error_rate)
                for group in sorted(grouped[version.pk], key=lambda each: each.position)
            ],
        )
        for version in sorted(run.versions.all(), key=lambda each: bool(each.module))
    ]


def results_of(revision: Revision) -> list[MetricResult]:
    """In the run's order, with their metrics, tasks and versions, in a fixed number of queries."""
    stored = {each.scoring_id: each for each in revision.results.all()}
    results = []
    for scoring in scorings_of(revision.report.run):
        if result := stored.get(scoring.pk):
            result.scoring = scoring
            results.append(result)
    return results
