"""What to run, and whether it can be run."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from catalog import readiness
from catalog.metrics import KINDS
from catalog.models import Criteria, EvaluationModel, Metric, Task, Version

MAX_SAMPLE_SIZE = 10_000


class RunError(Exception):
    """A run cannot be started or changed, and the message says why."""


@dataclass(frozen=True)
class Choices:
    version_ids: list[int]
    task_ids: list[int]
    metric_ids: list[int] = field(default_factory=list)
    outputs_only: bool = False
    sample_size: int | None = None
    spending_cap: Decimal | None = None

    @classmethod
    def everything(cls, criteria: Criteria, version_ids: list[int], **options: Any) -> "Choices":
        tasks = criteria.tasks.values_list("pk", flat=True)
        metrics = Metric.objects.filter(task__criteria=criteria).values_list("pk", flat=True)
        return cls(version_ids, list(tasks), list(metrics), **options)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Choices":
        choices = cls(**stored)
        return replace(choices, spending_cap=choices.spending_cap and Decimal(choices.spending_cap))

    def as_json(self) -> dict[str, Any]:
        cap = self.spending_cap
        return asdict(self) | {"spending_cap": None if cap is None else str(cap)}


@dataclass(frozen=True)
class ChosenTask:
    task: Task
    versions: list[Version]
    metrics: list[Metric]
    row_count: int


@dataclass(frozen=True)
class Selection:
    """Choices looked up in the catalog. A task with no version to run on is left out."""

    versions: list[Version]
    tasks: list[ChosenTask]

    @property
    def models(self) -> list[EvaluationModel]:
        used = (model_of(metric) for chosen in self.tasks for metric in chosen.metrics)
        return list(dict.fromkeys(filter(None, used)))

    @property
    def expected_outputs(self) -> int:
        return sum(chosen.row_count * len(chosen.versions) for chosen in self.tasks)

    @property
    def expected_results(self) -> int:
        return sum(t.row_count * len(t.versions) * len(t.metrics) for t in self.tasks)


def model_of(metric: Metric) -> EvaluationModel | None:
    return metric.model if KINDS[metric.kind].model_kinds else None


def select(criteria: Criteria, choices: Choices) -> Selection:
    """Raises `RunError` for the first thing that cannot be run."""
    known = criteria.application.versions.select_related("module").prefetch_related("output_files")
    by_id = known.in_bulk(choices.version_ids)
    versions = [by_id[pk] for pk in dict.fromkeys(choices.version_ids) if pk in by_id]
    tasks = criteria.tasks.filter(pk__in=choices.task_ids)
    tasks = tasks.select_related("benchmark_set", "module", "sub_group")
    metric_ids = set() if choices.outputs_only else set(choices.metric_ids)
    chosen = [
        ChosenTask(
            task,
            [version for version in versions if version.module_id == task.module_id],
            [metric for metric in task.metrics.all() if metric.pk in metric_ids],
            min(task.benchmark_set.row_count, choices.sample_size or task.benchmark_set.row_count),
        )
        for task in tasks.prefetch_related("metrics__model")
    ]
    runnable = [each for each in chosen if each.versions and (each.metrics or choices.outputs_only)]
    selection = Selection(versions, runnable)
    if problem := next(filter(None, _problems(selection, choices)), None):
        raise RunError(problem)
    return selection


def _about(kind: str, name: str, problem: str) -> str:
    return problem and f"{kind} “{name}”: {problem}"


def _problems(selection: Selection, choices: Choices) -> Iterator[str]:
    if not selection.versions:
        yield _("Choose at least one version.")
    if choices.sample_size is not None and not 1 <= choices.sample_size <= MAX_SAMPLE_SIZE:
        yield _("A trial takes from 1 to %(most)s rows.") % {"most": MAX_SAMPLE_SIZE}
    for version in selection.versions:
        yield _about(_("Version"), version.name, readiness.version_problem(version))
        if not any(version in chosen.versions for chosen in selection.tasks):
            yield _about(_("Version"), version.name, _("No task and metric is chosen for it."))
    for chosen in selection.tasks:
        for version in chosen.versions:
            yield _about(_("Task"), chosen.task.name, readiness.task_problem(chosen.task, version))
            for metric in chosen.metrics:
                name = f"{chosen.task.name} › {metric.name}"
                yield _about(_("Metric"), name, readiness.metric_problem_with(metric, version))
    if choices.spending_cap is not None:
        yield from map(cap_problem, [*selection.versions, *selection.models])


def cap_problem(endpoint: Any) -> str:
    """Takes a version or an evaluation model, or a run's snapshot of one."""
    if endpoint.kind in (Version.Kind.UPLOADED, EvaluationModel.Kind.LOCAL):
        return ""
    paths = getattr(endpoint, "token_paths", None)
    if endpoint.prices.known and (paths is None or (paths.input and paths.output)):
        return ""
    return _("A spending cap needs every price and token path, and “%(name)s” lacks some.") % {
        "name": endpoint.name
    }
