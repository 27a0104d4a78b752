"""The trend of a report's Criteria."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from reports.frame import Frame, report_page
from reports.trend import metric_trends, runs_like

RUNS_PER_PAGE = 20


@report_page
def trend(request: HttpRequest, frame: Frame) -> HttpResponse:
    runs = runs_like(frame.run)
    own_page = runs.filter(pk__gt=frame.run.pk).count() // RUNS_PER_PAGE + 1
    page = Paginator(runs, RUNS_PER_PAGE).get_page(request.GET.get("page", own_page))
    earlier = runs[page.end_index() :][:1]
    trends = metric_trends(frame.run, list(page), list(earlier))
    return frame.render(request, "reports/trend.html", "trend", page=page, trends=trends)
