"""The Filtered result's filter for marks."""

from collections.abc import Sequence

from django.db.models import Q
from django.http import Http404, QueryDict
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from reports.frame import Frame
from reports.models import MetricResult
from reports.review.marks import Marks
from reports.selection import Filter, any_of

MARK_FILTERS = {
    "any": gettext_lazy("Marked"),
    "none": gettext_lazy("Not marked"),
    "right": gettext_lazy("Marked right"),
    "wrong": gettext_lazy("Marked wrong"),
    "agrees": gettext_lazy("Score agrees with the mark"),
    "disagrees": gettext_lazy("Score disagrees with the mark"),
    "unreadable": gettext_lazy("Unreadable human_label"),
}
_MEANINGS = {"any": (True, False), "right": (True,), "wrong": (False,), "unreadable": (None,)}


def _condition(name: str, marks: Marks, result: MetricResult) -> Q:
    if name in _MEANINGS:
        return marks.of(result.scoring, *_MEANINGS[name])
    if name == "none":
        return ~_condition("any", marks, result)
    pass_score, agrees = result.metric.lowest_correct_score, name == "agrees"
    correct = Q(score__gte=pass_score) & marks.of(result.scoring, agrees)
    incorrect = Q(score__lt=pass_score) & marks.of(result.scoring, not agrees)
    return correct | incorrect


def mark_filter(name: str, marks: Marks) -> Filter:
    def condition(results: Sequence[MetricResult]) -> Q:
        return any_of([Q(scoring=r.scoring_id) & _condition(name, marks, r) for r in results])

    if marks.unread:
        label = _("The human_label column has not been read yet. Reload in a moment.")
        return Filter(label, ("mark",), keeps=lambda _result: False)
    return Filter(str(MARK_FILTERS[name]), ("mark",), condition=condition)


def by_mark(frame: Frame, query: QueryDict) -> Filter | None:
    if not (name := query.get("mark")):
        return None
    if name not in MARK_FILTERS:
        raise Http404
    return mark_filter(name, Marks(each.scoring for each in frame.results))
