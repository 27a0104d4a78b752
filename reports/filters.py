"""The filters of the Filtered result.

Each reads its own parameters from the URL and gives a `Filter`, or None if they are absent.
To add one, write such a function and list it in `FILTERS`.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from django.db.models import Q
from django.http import Http404, QueryDict
from django.utils.translation import gettext_lazy

from reports.breakdowns.filters import by_cluster, by_metadata
from reports.cells import by_cell
from reports.comparison import chosen_group
from reports.confusion import by_square
from reports.frame import Frame, chosen
from reports.models import MetricResult
from reports.review.filters import by_mark
from reports.search import by_text
from reports.selection import Filter, any_of
from reports.standing import Group

OUTCOMES = {
    "incorrect": gettext_lazy("Incorrect"),
    "correct": gettext_lazy("Correct"),
    "errors": gettext_lazy("Errors"),
    "scored": gettext_lazy("Scored"),
}


def has_outcome(outcome: str, results: Sequence[MetricResult]) -> Q:
    if outcome in ("errors", "scored"):
        return Q(score__isnull=outcome == "errors")
    by_pass_score = defaultdict(list)
    for result in results:
        by_pass_score[result.metric.lowest_correct_score].append(result.scoring_id)
    lookup = "score__gte" if outcome == "correct" else "score__lt"
    return any_of([Q(scoring__in=ids, **{lookup: score}) for score, ids in by_pass_score.items()])


def by_group(frame: Frame, query: QueryDict) -> Filter | None:
    if not (area := query.get("area")):
        return None
    group = chosen_group(frame, area, query.get("module", ""))
    return Filter(
        group.label,
        ("area", "module", "cell", "a", "b"),
        keeps=lambda result: Group.of(result.task) == group,
    )


def by_version(frame: Frame, query: QueryDict) -> Filter | None:
    if not (value := query.get("version")):
        return None
    version = chosen(value, (each.version for each in frame.results))
    return Filter(
        version.name,
        ("version", "expected", "predicted"),
        keeps=lambda result: result.version == version,
    )


def by_sub_group(frame: Frame, query: QueryDict) -> Filter | None:
    if not (name := query.get("sub_group")):
        return None
    return Filter(name, ("sub_group",), keeps=lambda result: result.task.sub_group == name)


def by_task(frame: Frame, query: QueryDict) -> Filter | None:
    if not (value := query.get("task")):
        return None
    task = chosen(value, (each.task for each in frame.results))
    return Filter(task.name, ("task",), keeps=lambda result: result.task == task)


def by_metric(frame: Frame, query: QueryDict) -> Filter | None:
    if not (value := query.get("metric")):
        return None
    found = chosen(value, (each.scoring for each in frame.results), "metric_id")
    return Filter(
        f"{found.fetch.task.name} › {found.metric.name}",
        ("metric", "expected", "predicted"),
        keeps=lambda result: result.metric == found.metric,
    )


def by_outcome(frame: Frame, query: QueryDict) -> Filter | None:
    if not (outcome := query.get("outcome")):
        return None
    if outcome not in OUTCOMES:
        raise Http404
    return Filter(
        str(OUTCOMES[outcome]),
        ("outcome",),
        condition=lambda results: has_outcome(outcome, results),
        count=lambda result: getattr(result.counts, outcome),
    )


FILTERS: list[Callable[[Frame, QueryDict], Filter | None]] = [
    by_group,
    by_version,
    by_sub_group,
    by_task,
    by_metric,
    by_outcome,
    by_cell,
    by_square,
    by_text,
    by_cluster,
    by_metadata,
    by_mark,
]


def filters_in(frame: Frame, query: QueryDict) -> list[Filter]:
    return [found for read in FILTERS if (found := read(frame, query))]
