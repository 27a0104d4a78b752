"""Finding a report, and the pages about a report as a whole."""

from django.core.paginator import Paginator
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from catalog.metrics import KINDS
from catalog.text import storable
from reports.build import queue_build
from reports.comparison import Comparison
from reports.frame import Frame, may_read, progress_mark, report_page, runs_with_reports
from reports.models import Report
from reports.standing import Group, VersionStanding
from reports.verdict import Counts

RUNS_PER_PAGE = 25


@may_read
def dashboard(request: HttpRequest) -> HttpResponse:
    reports = Report.objects.order_by("-run_id")
    latest = reports.exclude(latest=None).first() or reports.first()
    return redirect(latest) if latest else index(request)


@may_read
def index(request: HttpRequest) -> HttpResponse:
    runs = runs_with_reports()
    if text := storable(request.GET.get("q", "")).strip()[:200]:
        runs = (
            runs.filter(name__icontains=text)
            | runs.filter(application_name__icontains=text)
            | runs.filter(criteria_name__icontains=text)
        )
    page = Paginator(runs, RUNS_PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "reports/index.html", {"page": page, "search": text})


@report_page
def summary(request: HttpRequest, frame: Frame) -> HttpResponse:
    def against_first(standing: VersionStanding) -> list[Comparison]:
        pairs = ((frame.groups[each.group][0], each) for each in standing.groups)
        return [Comparison(frame, a, b) for a, b in pairs if a is not b]

    return frame.render(
        request,
        "reports/summary.html",
        "summary",
        conclusions=[(each, against_first(each)) for each in frame.standings],
        applications=[each for each in frame.standings if not each.version.module],
        modules=[each for each in frame.standings if each.version.module],
    )


@report_page
def usage(request: HttpRequest, frame: Frame) -> HttpResponse:
    return frame.render(request, "reports/usage.html", "usage")


@report_page
def run_detail(request: HttpRequest, frame: Frame) -> HttpResponse:
    tasks = dict.fromkeys(each.task for each in frame.results)
    return frame.render(
        request,
        "reports/run_detail.html",
        "run",
        tasks=tasks,
        metric_count=len({each.metric for each in frame.results}),
        row_count=sum(task.row_count for task in tasks),
        counts=sum((each.counts for each in frame.results), Counts()),
    )


@report_page
def criteria_detail(request: HttpRequest, frame: Frame) -> HttpResponse:
    results = [result for versions in frame.groups.values() for result in versions[0].results]
    models = frame.run.models.in_bulk()
    lines = [
        {
            "group": Group.of(each.task),
            "task": each.task,
            "metric": each.metric,
            "kind": gettext(KINDS[each.metric.kind].label),
            "model": models.get(each.metric.model_id),
        }
        for each in results
    ]
    return frame.render(request, "reports/criteria_detail.html", "criteria", lines=lines)


@report_page
def revisions(request: HttpRequest, frame: Frame) -> HttpResponse:
    history = frame.report.revisions.annotate(
        scored=Sum("results__scored"), errors=Sum("results__errors")
    )
    return frame.render(
        request, "reports/revisions.html", "revisions", history=history.order_by("-number")
    )


@may_read
def state(request: HttpRequest, run_id: int) -> HttpResponse:
    """Polled while a report is on its way. It reloads the page once there is news."""
    run = get_object_or_404(runs_with_reports(), pk=run_id)
    has_changed = request.GET.get("seen") != progress_mark(run)
    return HttpResponse(status=204, headers={"HX-Refresh": "true"} if has_changed else {})


@require_POST
@may_read
def retry(request: HttpRequest, run_id: int) -> HttpResponse:
    """Any reader may, since it can only give the report that was due."""
    report = get_object_or_404(Report, run=run_id)
    if report.state == Report.State.FAILED:
        queue_build(report)
    return redirect(report)
