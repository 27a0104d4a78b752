"""Finding cases by any of their text."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict

from catalog.imports.search import AnyCellContains
from catalog.models import Row, RowMetadata
from catalog.text import storable
from reports.frame import Frame
from reports.models import MetricResult
from reports.selection import Filter, any_of
from runs.models import CaseDetail, Output

MAX_SEARCH_CHARACTERS = 200


def searched_text(query: QueryDict) -> str:
    return storable(query.get("q", "")).strip()[:MAX_SEARCH_CHARACTERS]


def _has_text(text: str, results: Sequence[MetricResult]) -> Q:
    """A row's or an output's text is read once, however many metrics scored it."""
    in_cells, in_error = Q(AnyCellContains(text)), Q(error__icontains=text)
    places = []
    for set_id in {each.task.benchmark_set_id for each in results}:
        tagged = RowMetadata.objects.filter(in_cells, benchmark_set=set_id).values("key")
        in_row = Q(key__icontains=text) | in_cells | Q(key__in=tagged)
        places.append(Q(row__in=Row.objects.filter(in_row, benchmark_set=set_id).values("pk")))
    by_fetch = defaultdict(list)
    for result in results:
        by_fetch[result.scoring.fetch_id].append(result.scoring_id)
    for fetch_id, scoring_ids in by_fetch.items():
        outputs = Output.objects.filter(in_cells | in_error, fetch=fetch_id)
        places.append(Q(scoring__in=scoring_ids, row__in=outputs.values("row")))
    details = CaseDetail.objects.filter(
        Q(reason__icontains=text) | in_error, scoring=OuterRef("scoring"), row=OuterRef("row")
    )
    return any_of([*places, Q(Exists(details))])


def by_text(_frame: Frame, query: QueryDict) -> Filter | None:
    if not (text := searched_text(query)):
        return None
    return Filter(f"“{text}”", ("q",), condition=lambda results: _has_text(text, results))
