"""The Filtered result."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from reports.filters import filters_in
from reports.frame import Frame, report_page
from reports.selection import Selection
from runs.export import case_records


@report_page
def cases(request: HttpRequest, frame: Frame) -> HttpResponse:
    selection = Selection(frame, filters_in(frame, request.GET))
    page = Paginator(selection, 10).get_page(request.GET.get("page"))
    return frame.render(request, "reports/report.html", "", page=page, cases=case_records(page))
