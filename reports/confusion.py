"""A statistical metric's confusion matrix, and the cases in each of its squares."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import Http404, QueryDict
from django.utils.translation import gettext as _

from reports.frame import Frame
from reports.models import MetricResult
from reports.selection import Filter
from runs.models import CaseDetail


@dataclass
class Square:
    count: int
    # Of its line.
    share: float
    is_right: bool
    url: str


def labels_of(result: MetricResult) -> list[str]:
    labels = [label or _("(empty)") for label in result.confusion["labels"]]
    return [*labels, _("(other labels)")][: len(result.confusion["counts"])]


def lines_of(frame: Frame, result: MetricResult) -> list[tuple[str, list[Square]]]:
    """A line for each label that some row expects."""

    def square(expected: int, predicted: int, counts: list[int]) -> Square:
        count = counts[predicted]
        url = (
            frame.cases_url(result=result, expected=expected, predicted=predicted) if count else ""
        )
        is_right = expected == predicted < len(result.confusion["labels"])
        return Square(count, count / sum(counts), is_right, url)

    lines = enumerate(zip(labels_of(result), result.confusion["counts"], strict=True))
    return [
        (label, [square(expected, predicted, counts) for predicted in range(len(counts))])
        for expected, (label, counts) in lines
        if any(counts)
    ]


def _has_label(side: str, labels: list[str], place: int) -> Q:
    return Q(**{side: labels[place]}) if place < len(labels) else ~Q(**{f"{side}__in": labels})


def by_square(frame: Frame, query: QueryDict) -> Filter | None:
    if "expected" not in query:
        return None
    with_matrix = {(str(r.version.pk), str(r.metric.pk)): r for r in frame.results if r.confusion}
    try:
        result = with_matrix[query.get("version", ""), query.get("metric", "")]
        names = labels_of(result)
        places = {str(place): place for place in range(len(names))}
        expected, predicted = (places[query.get(side, "")] for side in ("expected", "predicted"))
    except KeyError:
        raise Http404 from None
    details = CaseDetail.objects.alias(
        expected=Cast(KT("extras__expected"), TextField()),
        predicted=Cast(KT("extras__predicted"), TextField()),
    ).filter(
        _has_label("expected", result.confusion["labels"], expected),
        _has_label("predicted", result.confusion["labels"], predicted),
        scoring=result.scoring_id,
        row=OuterRef("row"),
        error="",
    )
    return Filter(
        _("Expected %(expected)s, predicted %(predicted)s")
        % {"expected": names[expected], "predicted": names[predicted]},
        ("expected", "predicted"),
        condition=lambda _results: Q(Exists(details)),
        count=lambda _result: result.confusion["counts"][expected][predicted],
    )
