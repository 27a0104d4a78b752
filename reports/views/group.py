"""A group's tab: the version comparison, and below it the version detail."""

from operator import itemgetter
from typing import Any

from django.http import HttpRequest, HttpResponse

from reports import across_runs
from reports.cells import FOUR_CELLS, Cell, chosen_cell
from reports.comparison import Comparison, chosen_comparison, chosen_group
from reports.filters import by_metric
from reports.frame import Frame, report_page
from reports.selection import Selection
from reports.views.cases import page_of_cards


@report_page
def group_tab(request: HttpRequest, frame: Frame, area: str) -> HttpResponse:
    group = chosen_group(frame, area, request.GET.get("module", ""))
    comparison = chosen_comparison(frame, group, request.GET)
    return frame.render(
        request,
        "reports/group.html",
        area,
        group=group,
        modules=[each for each in frame.groups if each.module and each.area == area],
        group_standings=frame.groups[group],
        other_runs=across_runs.offered_versions(frame, group),
        comparison=comparison,
        **(_cells(request, comparison) if comparison else {}),
    )


def _cells(request: HttpRequest, comparison: Comparison) -> dict[str, Any]:
    frame = comparison.frame
    context: dict[str, Any] = {
        "cells": [Cell(comparison, name) for name in FOUR_CELLS],
        "further_cells": [Cell(comparison, n) for n in ("conflicting", "errored", "unpaired")],
    }
    if cell := chosen_cell(comparison, request.GET):
        context |= {"open_cell": cell, "bars": _distribution(cell)}
        if frame.has_cases:
            filters = filter(None, [cell.as_filter(), by_metric(frame, request.GET)])
            context |= page_of_cards(request, Selection(frame, list(filters)), cell)
    return context


def _distribution(cell: Cell) -> list[dict[str, Any]]:
    comparison = cell.comparison
    bars = [
        {
            "metric": result.metric.pk,
            "label": comparison.label_of(result),
            "value": count,
            "url": comparison.cases_url(cell.name, result),
        }
        for result in comparison.own_side.results
        if (count := cell.count_in(result))
    ]
    return sorted(bars, key=itemgetter("value"), reverse=True)
