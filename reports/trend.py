"""Each metric's failure rate across the runs of a Criteria, from their stored counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from catalog.models.criteria import LIMIT_FIELDS
from reports import figures
from reports.frame import Frame, runs_with_reports
from reports.models import MetricResult
from reports.standing import Group
from runs.models import Run, RunMetric, RunTask, RunVersion


def runs_like(run: Run) -> QuerySet[Run]:
    """Those of its Criteria that have a report, newest first."""
    runs = runs_with_reports().filter(report__latest__isnull=False)
    return runs.filter(criteria=run.criteria_id) if run.criteria_id else runs.filter(pk=run.pk)


@dataclass
class Point:
    result: MetricResult
    url: str

    def as_json(self) -> dict[str, Any] | None:
        counts, limit = self.result.counts, self.result.metric.max_failure_rate
        if counts.failure_rate is None:
            return None
        rate = figures.percent(counts.failure_rate, limit)
        text = f"{rate} ({counts.incorrect:,}/{counts.scored:,})"
        return {"rate": float(counts.failure_rate * 100), "text": text, "url": self.url}


@dataclass
class Step:
    """One metric in one run."""

    run: Run
    task: RunTask
    metric: RunMetric
    # By the version's place in `Trend.versions`.
    points: dict[int, Point] = field(default_factory=dict)
    changes: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return [*self.changes, _("Trial")] if self.run.is_trial else self.changes


def _changes(before: Step, after: Step) -> Iterator[str]:
    def differs(part: str, *names: str) -> bool:
        old, new = getattr(before, part), getattr(after, part)
        return any(getattr(old, name) != getattr(new, name) for name in names)

    if differs("task", "benchmark_set_id", "revision"):
        yield _("Rows changed")
    if differs("metric", "signature"):
        yield _("Settings changed")
    if differs("metric", *LIMIT_FIELDS):
        yield _("Limits changed")


@dataclass
class MetricTrend:
    # Oldest first.
    steps: list[Step]
    # (place, version), of those that it scored.
    versions: list[tuple[int, RunVersion]]

    @property
    def latest(self) -> Step:
        return self.steps[-1]

    @property
    def group(self) -> Group:
        return Group.of(self.latest.task)

    @property
    def lines(self) -> list[tuple[Step, list[Point | None]]]:
        places = [place for place, _version in self.versions]
        return [(step, [step.points.get(place) for place in places]) for step in self.steps]

    def as_json(self) -> dict[str, Any]:
        return {
            "runs": [
                {
                    "name": step.run.name,
                    "limit": float(step.metric.max_failure_rate),
                    "trial": step.run.is_trial,
                    "changes": step.changes,
                    "notes": step.notes,
                }
                for step in self.steps
            ],
            "versions": [
                {
                    "name": version.name,
                    "points": [
                        step.points[place].as_json() if place in step.points else None
                        for step in self.steps
                    ],
                }
                for place, version in self.versions
            ],
        }


class _Identities:
    """Numbers things by their place in the catalog or, once deleted there, by their names."""

    def __init__(self) -> None:
        self._by_source: dict[int, int] = {}
        self._by_names: dict[tuple[str, str], int] = {}
        self.firsts: list[Any] = []

    def number(self, snapshot: RunMetric | RunVersion, owner: str) -> int:
        source, names = snapshot.source_id, (owner, snapshot.name)
        known = self._by_source.get(source) if source else self._by_names.get(names)
        if known is None:
            known = len(self.firsts)
            self.firsts.append(snapshot)
        if source:
            self._by_source[source] = known
        self._by_names.setdefault(names, known)
        return known


def metric_trends(own: Run, runs: Sequence[Run], earlier: Sequence[Run]) -> list[MetricTrend]:
    """Newest first. `earlier` runs are not drawn, but a change since them is marked.

    The versions of `own` keep their places, and so their colours.
    """
    versions, metrics = _Identities(), _Identities()
    for version in own.versions.all():
        versions.number(version, version.module)
    steps: dict[int, dict[Run, Step]] = defaultdict(dict)
    for frame in filter(None, (Frame.latest(each.report) for each in [*runs, *earlier])):
        run = frame.run
        for result in frame.results:
            its_steps = steps[metrics.number(result.metric, result.task.name)]
            step = its_steps.setdefault(run, Step(run, result.task, result.metric))
            url = frame.cases_url(result=result, outcome=_outcome_to_open(result))
            step.points[versions.number(result.version, result.version.module)] = Point(result, url)
    trends = [_trend([*each.values()][::-1], runs, versions.firsts) for each in steps.values()]
    drawn = (each for each in trends if each.steps)
    return sorted(drawn, key=lambda each: (each.group.position, each.group.module))


def _outcome_to_open(result: MetricResult) -> str:
    return "incorrect" if result.incorrect else ""


def _trend(steps: list[Step], drawn: Sequence[Run], versions: list[RunVersion]) -> MetricTrend:
    for before, after in pairwise(steps):
        after.changes = list(_changes(before, after))
    steps = [each for each in steps if each.run in drawn]
    places = sorted({place for step in steps for place in step.points})
    return MetricTrend(steps, [(place, versions[place]) for place in places])
