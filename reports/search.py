"""Finding cases by any of their text."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from django.db.models import Q
from django.http import QueryDict

from catalog.text import storable
from reports.frame import Frame
from reports.models import MetricResult
from reports.selection import Filter, any_of
from runs.search import TextSearch, among

MAX_SEARCH_CHARACTERS = 200


def searched_text(query: QueryDict) -> str:
    return storable(query.get("q", "")).strip()[:MAX_SEARCH_CHARACTERS]


def _has_text(search: TextSearch, results: Sequence[MetricResult]) -> Q:
    by_fetch = defaultdict(list)
    for result in results:
        by_fetch[result.scoring.fetch].append(result.scoring_id)
    places = [(ids, search.in_fetch(fetch)) for fetch, ids in by_fetch.items()]
    places += [([each.scoring_id], search.in_details(each.scoring)) for each in results]
    return any_of([Q(scoring__in=ids, row__in=among(rows)) for ids, rows in places if rows])


def by_text(_frame: Frame, query: QueryDict) -> Filter | None:
    if not (text := searched_text(query)):
        return None
    return Filter(f"“{text}”", ("q",), condition=partial(_has_text, TextSearch(text)))
