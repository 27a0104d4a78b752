"""A quick evaluation's buttons and downloads."""

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from catalog.downloads import download
from runs.models import QuickEvaluation
from runs.quick import control, tables

may_view = permission_required("runs.view_quickevaluation", raise_exception=True)
may_change = permission_required("runs.change_quickevaluation", raise_exception=True)


@may_view
def download_template(request: HttpRequest, quick_id: int, suffix: str) -> StreamingHttpResponse:
    quick = get_object_or_404(QuickEvaluation, pk=quick_id)
    table = tables.questions(quick) if quick.generation else tables.template(quick)
    return download(quick.name, suffix, *table)


@may_view
def download_result(request: HttpRequest, quick_id: int) -> StreamingHttpResponse:
    quick = get_object_or_404(QuickEvaluation, pk=quick_id)
    if not quick.run:
        raise Http404
    return download(f"{quick.name} - result", "csv", *tables.result(quick.run))


@may_change
@require_POST
def press(request: HttpRequest, quick_id: int) -> HttpResponse:
    """A button in the list sends the list's page number, and comes back to it."""
    quick = get_object_or_404(QuickEvaluation, pk=quick_id)
    try:
        if "stop" in request.POST:
            control.stop(quick)
        elif "resume" in request.POST:
            control.resume(quick, request.user)
        elif "retry" in request.POST:
            control.retry(quick, request.user)
    except control.REFUSALS as error:
        messages.error(request, str(error))
    if "page" in request.POST:
        query = {"page": request.POST["page"]}
        return redirect(reverse("admin:runs_quickevaluation_changelist", query=query))
    return redirect("admin:runs_quickevaluation_change", quick.pk)
