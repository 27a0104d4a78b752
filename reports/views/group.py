"""A group's tab."""

from django.http import HttpRequest, HttpResponse

from reports.comparison import chosen_comparison, chosen_group
from reports.frame import Frame, report_page


@report_page
def group_tab(request: HttpRequest, frame: Frame, area: str) -> HttpResponse:
    group = chosen_group(frame, area, request.GET.get("module", ""))
    return frame.render(
        request,
        "reports/group.html",
        area,
        group=group,
        group_standings=frame.groups[group],
        comparison=chosen_comparison(frame, group, request.GET),
    )
