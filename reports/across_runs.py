"""Comparing with a version from another run, whose rows and metrics may have changed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.core.cache import cache
from django.db.models import OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from catalog.models import Row
from reports.compare import Cells, Outcomes, split
from reports.frame import Frame
from reports.models import MetricResult, Report
from reports.standing import Group, GroupStanding
from reports.tally import outcomes_of
from runs.models import RunTask

OFFERED_RUNS = 20


def offered_versions(frame: Frame, group: Group) -> list[tuple[str, list[dict[str, Any]]]]:
    """Recent runs that used one of the group's benchmark sets, each with its versions."""
    set_ids = {result.task.benchmark_set_id for result in frame.groups[group][0].results}
    tasks = RunTask.objects.filter(benchmark_set__in=set_ids, area=group.area, module=group.module)
    reports = Report.objects.filter(run__in=tasks.values("run"), latest__isnull=False)
    recent = reports.exclude(run=frame.run).order_by("-run_id")[:OFFERED_RUNS]
    return [
        (name, [each for each in verdicts if each["module"] == group.module])
        for name, verdicts in recent.values_list("run__name", "latest__verdicts")
    ]


def standing_elsewhere(frame: Frame, group: Group, version_id: str) -> GroupStanding:
    """As its own run's latest revision has it."""
    if not (version_id.isdecimal() and len(version_id) < 19):
        raise Http404
    reports = Report.objects.exclude(run=frame.run).select_related("run", "latest")
    if other := Frame.latest(get_object_or_404(reports, run__versions=int(version_id))):
        for standing in other.groups.get(group, []):
            if standing.version.pk == int(version_id):
                return standing
    raise Http404


def matching_metrics(
    a_results: Sequence[MetricResult], b_results: Sequence[MetricResult]
) -> Iterator[tuple[MetricResult, MetricResult]]:
    """The same set and signature. Among several such, those of the same names go together."""

    def measure(result: MetricResult) -> tuple[Any, ...]:
        return result.task.benchmark_set_id, result.metric.signature

    def named(result: MetricResult) -> tuple[Any, ...]:
        return *measure(result), result.task.name, result.metric.name

    partners: dict[MetricResult, MetricResult] = {}
    for key in (named, measure):
        for a in a_results:
            free = (b for b in b_results if key(b) == key(a) and b not in partners.values())
            if a not in partners and (b := next(free, None)):
                partners[a] = b
    return ((a, partners[a]) for a in a_results if a in partners)


def _same_rows(mine: QuerySet[Row], theirs: QuerySet[Row]) -> Iterator[tuple[int, int]]:
    """The ids of rows with the same id, inputs and references."""
    fields = ("key", "content_hash", "pk")
    known = {(key, content): pk for key, content, pk in mine.values_list(*fields)}
    for key, content, pk in theirs.values_list(*fields):
        if (key, content) in known:
            yield known[key, content], pk


def twin_rows(task: RunTask, other: RunTask) -> dict[int, int]:
    """For each row of `task` that `other` has too, its id there."""
    return dict(_same_rows(task.rows(), other.rows()))


def twins_of(row_ids: Sequence[int], task: RunTask, other: RunTask) -> Iterable[tuple[int, int]]:
    if task.revision == other.revision:
        return zip(row_ids, row_ids, strict=True)
    mine = Row.objects.filter(pk__in=row_ids)
    return _same_rows(mine, other.rows().filter(key__in=mine.values("key")))


def is_twin_row(task: RunTask, other: RunTask) -> Q:
    """For a subquery of `other`'s cases inside a query of `task`'s."""
    if task.revision == other.revision:
        return Q(row=OuterRef("row"))
    twins = Row.objects.filter(
        benchmark_set=other.benchmark_set_id,
        key=OuterRef(OuterRef("row__key")),
        content_hash=OuterRef(OuterRef("row__content_hash")),
    )
    return Q(row__in=twins.values("pk"))


def split_across(a: MetricResult, b: MetricResult) -> tuple[Cells, int]:
    """The four cells, and how many rows the two share. Revisions never change, so it is kept."""
    key = ":".join(f"{each.pk}@{each.revision.created_at.timestamp()}" for each in (a, b))
    if found := cache.get(f"cells:{key}"):
        return found
    twins = twin_rows(b.task, a.task)
    b_outcomes = outcomes_of(b.scoring, b.revision.last_case_id)
    as_rows_of_a = Outcomes(*({twins[row] for row in rows if row in twins} for rows in b_outcomes))
    found = split(outcomes_of(a.scoring, a.revision.last_case_id), as_rows_of_a), len(twins)
    cache.set(f"cells:{key}", found, timeout=None)
    return found
