"""A run's results. They are outside the admin, since reviewers read them."""

from typing import Any

from django.contrib.auth.decorators import permission_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render

from catalog.downloads import download
from catalog.text import storable
from runs import export, results
from runs.models import Run
from runs.progress import FetchProgress, RunProgress, TaskProgress, progress_of
from runs.results import RowFilter, Show

ROWS_PER_PAGE = 10
MAX_SEARCH_CHARACTERS = 200
may_read = permission_required("runs.view_run", raise_exception=True)


def _progress(run_id: int) -> RunProgress:
    return progress_of([get_object_or_404(Run, pk=run_id)])[0]


@may_read
def tasks(request: HttpRequest, run_id: int) -> HttpResponse:
    progress = _progress(run_id)
    return render(request, "runs/results.html", {"run": progress.run, "progress": progress})


@may_read
def export_run(request: HttpRequest, run_id: int, suffix: str) -> StreamingHttpResponse:
    progress = _progress(run_id)
    if progress.metric_count and "outputs" not in request.GET:
        table = export.case_table(export.scorings_of(progress.run))
    else:
        table = results.output_table([RowFilter(each.fetch, []) for each in progress.fetches])
    return download(progress.run.name, suffix, *table)


def _one(candidates: dict[int, Any], wanted: Any) -> Any:
    by_text = {str(pk): each for pk, each in candidates.items()}
    if str(wanted) not in by_text:
        raise Http404
    return by_text[str(wanted)]


def _asked_for(
    request: HttpRequest, progress: RunProgress, task_id: int
) -> tuple[TaskProgress, FetchProgress, RowFilter]:
    task = _one({each.task.pk: each for each in progress.tasks}, task_id)
    version = request.GET.get("version") or task.fetches[0].fetch.version_id
    chosen = _one({each.fetch.version_id: each for each in task.fetches}, version)
    scorings = [each.scoring for each in chosen.metrics]
    if metric := request.GET.get("metric"):
        scorings = [_one({each.metric_id: each for each in scorings}, metric)]
    show = request.GET.get("show", "")
    words = storable(request.GET.get("q", "")).strip()[:MAX_SEARCH_CHARACTERS]
    wanted = RowFilter(chosen.fetch, scorings, show if show in Show.values else Show.ALL, words)
    return task, chosen, wanted


@may_read
def rows(request: HttpRequest, run_id: int, task_id: int) -> HttpResponse:
    progress = _progress(run_id)
    task, chosen, wanted = _asked_for(request, progress, task_id)
    page = Paginator(wanted.row_ids(), ROWS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "run": progress.run,
        "progress": progress,
        "task": task.task,
        "fetches": task.fetches,
        "chosen": chosen,
        "wanted": wanted,
        "shows": list(Show) if wanted.scorings else [Show.ALL, Show.ERRORS],
        "page": page,
        "rows": results.rows_with_cases(wanted, list(page)),
    }
    return render(request, "runs/rows.html", context)


@may_read
def export_rows(
    request: HttpRequest, run_id: int, task_id: int, suffix: str
) -> StreamingHttpResponse:
    progress = _progress(run_id)
    task, chosen, wanted = _asked_for(request, progress, task_id)
    table = results.case_table(wanted) if wanted.scorings else results.output_table([wanted])
    return download(f"{progress.run} {task.task} {chosen.fetch.version}", suffix, *table)
