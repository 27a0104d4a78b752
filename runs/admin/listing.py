"""The run list, which the page asks for again every two seconds."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, prefetch_related_objects
from django.http import HttpRequest

from catalog.models import Metric, Worker
from catalog.text import storable
from runs import control
from runs.models import Run
from runs.progress import RunProgress, TaskProgress, progress_of

RUNS_PER_PAGE = 20


@dataclass(frozen=True)
class Line:
    progress: RunProgress
    lacks_worker: bool
    # If it is expanded: each task with the metrics left out of it, and why one cannot be added.
    tasks: list[tuple[TaskProgress, list[tuple[Metric, str]]]] | None

    @property
    def offers_evaluate_all(self) -> bool:
        return any(not problem for _task, left in self.tasks or () for _metric, problem in left)


def page_of(run: Run) -> int:
    return Run.objects.filter(pk__gt=run.pk).count() // RUNS_PER_PAGE + 1


def list_context(request: HttpRequest) -> dict[str, Any]:
    words = storable(request.GET.get("q", "")).strip()[:200]
    runs = Run.objects.select_related("report__latest", "report__job").filter(
        Q(name__icontains=words)
        | Q(application_name__icontains=words)
        | Q(criteria_name__icontains=words)
    )
    page = Paginator(runs, RUNS_PER_PAGE).get_page(request.GET.get("page"))
    progresses = progress_of(list(page))
    opened = [each for each in progresses if str(each.run.pk) in request.GET.getlist("open")]
    tasks = [each.task for progress in opened for each in progress.tasks]
    prefetch_related_objects(tasks, "source__metrics__model")
    served = list(Worker.objects.alive().values_list("only_run_id", flat=True))
    lines = [
        Line(
            each,
            lacks_worker=each.run.is_active and not {None, each.run.pk} & set(served),
            tasks=_with_left_out_metrics(each) if each in opened else None,
        )
        for each in progresses
    ]
    return {"page": page, "lines": lines, "words": words, "worker_count": served.count(None)}


def _with_left_out_metrics(progress: RunProgress) -> list[Any]:
    return [(each, control.left_out_metrics(each.task)) for each in progress.tasks]
