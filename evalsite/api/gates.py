"""The files of `evalsite evaluate`, for a pipeline that gates by the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from catalog.api.summaries import gettext_lazy as _
from evalsite.gate.junit import junit_xml
from evalsite.gate.markdown import markdown_comment
from reports.api import may_read
from runs.models import Run

router = Router(tags=["results"], auth=may_read)


@router.get("/runs/{int:run_id}/junit", summary=_("Download a run's result as JUnit XML"))
def junit(request: HttpRequest, run_id: int) -> HttpResponse:
    return HttpResponse(junit_xml(get_object_or_404(Run, pk=run_id)), "application/xml")


@router.get(
    "/runs/{int:run_id}/markdown", summary=_("Download a run's result as a pull request comment")
)
def markdown(request: HttpRequest, run_id: int) -> HttpResponse:
    reached_at = request.build_absolute_uri("/").rstrip("/")
    comment = markdown_comment(get_object_or_404(Run, pk=run_id), reached_at)
    return HttpResponse(comment, "text/markdown; charset=utf-8")
