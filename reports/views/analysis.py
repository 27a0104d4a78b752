"""Waiting for a report's clusters and breakdowns, and trying them again."""

from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from catalog.models import Job
from reports.breakdowns.asking import queue_analysis
from reports.frame import may_read
from reports.models import Report


@may_read
def state(request: HttpRequest, run_id: int, job_id: int) -> HttpResponse:
    """Polled. It reloads the page once the job has ended."""
    is_waiting = Job.objects.filter(pk=job_id, run_id=run_id, state__in=Job.UNFINISHED).exists()
    return HttpResponse(status=204, headers={} if is_waiting else {"HX-Refresh": "true"})


@require_POST
@permission_required("reports.review", raise_exception=True)
def retry(request: HttpRequest, run_id: int) -> HttpResponse:
    """Not for every reader, since it may call a model."""
    report = get_object_or_404(Report, run=run_id)
    queue_analysis(report)
    page = request.POST.get("next", "")
    is_local = page.startswith("/") and url_has_allowed_host_and_scheme(page, None)
    return redirect(page if is_local else report)
