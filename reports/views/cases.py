"""The Filtered result."""

from itertools import chain
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, QueryDict
from django.http.response import HttpResponseBase

from catalog.downloads import download
from reports.cards import cards_of
from reports.cells import Cell, cell_in
from reports.filters import OUTCOMES, filters_in
from reports.frame import Frame, report_page
from reports.search import searched_text
from reports.selection import DEFAULT_SORT, SORTS, Selection
from runs.export import case_table

CASES_PER_PAGE = 10


@report_page
def cases(request: HttpRequest, frame: Frame) -> HttpResponseBase:
    if not frame.has_cases:
        return frame.render(request, "reports/cases.html", "")
    query = request.GET
    sort = query.get("sort", "")
    selection = Selection(frame, filters_in(frame, query), sort if sort in SORTS else DEFAULT_SORT)
    cell = cell_in(frame, query)
    if suffix := query.get("export"):
        return download(frame.run.name, suffix, *_table(selection, cell))
    return frame.render(
        request,
        "reports/cases.html",
        query.get("area", ""),
        selection=selection,
        chips=[(each.label, _without(query, *each.parameters)) for each in selection.filters],
        kept=_without(query, "q", "sort", "mark"),
        search=searched_text(query),
        sorts={key: label for key, (label, _order) in SORTS.items()},
        outcomes={} if cell else OUTCOMES,
        **page_of_cards(request, selection, cell),
    )


def page_of_cards(request: HttpRequest, selection: Selection, cell: Cell | None) -> dict[str, Any]:
    page = Paginator(selection, CASES_PER_PAGE).get_page(request.GET.get("page"))
    sides = list(cell.with_other_side(page)) if cell else [[pair] for pair in page]
    return {"page": page, "cards": cards_of(sides)}


def _table(selection: Selection, cell: Cell | None) -> Any:
    """A comparison's case gives two lines: A's, then B's."""
    if not cell:
        return case_table([each.scoring for each in selection.results], selection)
    results = [*cell.comparison.a.results, *cell.comparison.b.results]
    pairs = chain.from_iterable(cell.with_other_side(selection))
    return case_table([each.scoring for each in results], pairs)


def _without(query: QueryDict, *names: str) -> QueryDict:
    rest = query.copy()
    for name in (*names, "page"):
        rest.pop(name, None)
    return rest
