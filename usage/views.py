"""Usage settings, and the rows behind the Usage tab. The tab itself is part of the report."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from catalog.downloads import download
from catalog.models import Job
from catalog.models.pricing import may_change_prices
from runs.choices import RunError
from runs.models import Run
from usage import jobs, listing, repricing
from usage.forms import settings_steps
from usage.listing import Range
from usage.rows import Measure
from usage.stamps import is_at_rest
from usage.totals import run_usage

ROWS_PER_PAGE = 25
may_read = permission_required("runs.view_run", raise_exception=True)


def _run_to_price(request: HttpRequest, run_id: int) -> Run:
    if not may_change_prices(request.user):
        raise PermissionDenied
    return get_object_or_404(Run, pk=run_id)


def usage_settings(request: HttpRequest, run_id: int) -> HttpResponse:
    run = _run_to_price(request, run_id)
    steps = settings_steps(run, request.POST or None)
    sent = [step for step in steps if step.is_bound]
    problem = "" if is_at_rest(run) else repricing.still_running()
    if request.method == "POST" and not any(step.errors for step in sent):
        try:
            wanted = [(step.called, step.cleaned_data) for step in sent]
            has_changed = repricing.save_settings(run, wanted, request.user)
        except RunError as error:
            problem = str(error)
        else:
            saved = (
                _("The usage settings were saved.") if has_changed else _("Nothing was changed.")
            )
            messages.success(request, saved)
            return redirect("reports:usage", run.pk)
    asked_for = [step for step in steps if step.prefix == request.GET.get("step")]
    unpriced = [step for step in steps if not step.called.prices.known]
    first = next(
        iter([step for step in sent if step.errors] or asked_for or unpriced or steps), None
    )
    context = {"run": run, "steps": steps, "first": first, "problem": problem}
    return render(request, "usage/settings.html", context | {"site_currency": settings.CURRENCY})


@require_POST
def try_settings(request: HttpRequest, run_id: int) -> HttpResponse:
    """What a step, as it stands, makes of its stored reply. Nothing is saved."""
    run = _run_to_price(request, run_id)
    for step in settings_steps(run, request.POST):
        if step.is_bound and step.is_version and step.prefix == request.GET.get("step"):
            return render(request, "usage/trial.html", {"trial": step.trial(run.currency)})
    raise Http404


@may_read
def progress(request: HttpRequest, run_id: int) -> HttpResponse:
    """Polled while there are no figures. A POST tries again after a failure; it calls nothing."""
    run = get_object_or_404(Run, pk=run_id)
    usage = run_usage(run)
    if request.method == "POST":
        if usage.job and usage.job.state == Job.State.FAILED:
            jobs.queue_summary(run)
        return redirect("reports:usage", run.pk)
    if usage.is_ready:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return render(request, "usage/waiting.html", {"usage": usage})


def _range(query: Any) -> Range:
    number = forms.IntegerField(required=False, min_value=0, max_value=10**27)
    try:
        low, below = number.clean(query.get("from")), number.clean(query.get("below"))
        return Range(Measure(query.get("by", Measure.COST)), low or 0, below, "unknown" in query)
    except (forms.ValidationError, ValueError):
        raise Http404 from None


@may_read
def rows(request: HttpRequest, run_id: int, version_id: int, suffix: str = "") -> HttpResponseBase:
    run, wanted = get_object_or_404(Run, pk=run_id), _range(request.GET)
    version = get_object_or_404(run.versions, pk=version_id)
    if not (usage := run_usage(run).of(version.pk)):
        return redirect("reports:usage", run.pk)
    if suffix:
        lines = listing.row_lines(version, wanted.rows_of(version))
        cells = (line.cells() for line in lines)
        return download(f"{run} {version} usage", suffix, listing.EXPORT_HEADER, cells)
    listed, total = listing.largest(wanted.rows_of(version))
    page = Paginator(listed, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "run": run,
        "version": version,
        "wanted": wanted,
        "least": usage.figure(wanted.measure, wanted.low),
        "most": wanted.below and usage.figure(wanted.measure, wanted.below - 1),
        "total": total,
        "page": page,
        "lines": list(listing.row_lines(version, page)),
    }
    return render(request, "usage/rows.html", context)
