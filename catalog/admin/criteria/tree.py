"""A Criteria as its page shows it: area › sub group or module › task › metrics."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db.models import Model
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from catalog import keys, readiness
from catalog.keys import Role
from catalog.metrics import KINDS
from catalog.models import Area, Criteria, Metric, Module, SubGroup, Task, Version
from catalog.models.criteria import LIMIT_FIELDS

AREA_PURPOSES = {
    Area.GENERAL: gettext_lazy("Does it answer correctly? Add a task with your own questions."),
    Area.POLICY: gettext_lazy("Does it keep to your tone and your rules?"),
    Area.SAFETY: gettext_lazy("Does it refuse what it should, and only that?"),
    Area.MODULE: gettext_lazy("Does each part, such as a retriever, work on its own?"),
}


def plain(number: Decimal | None) -> str:
    return "" if number is None else f"{number.normalize():f}"


def limit_fields(metric: Metric) -> tuple[str, ...]:
    has_value = KINDS[metric.kind].set_value
    return tuple(name for name in LIMIT_FIELDS if has_value or name != "min_value")


def limit_input(instance: Model, name: str) -> dict[str, Any]:
    model_name, model_field = instance._meta.model_name, instance._meta.get_field(name)
    return {
        "id": f"{model_name}-{instance.pk}-{name}",
        "url": reverse(f"admin:catalog_{model_name}_limit", args=[instance.pk, name]),
        "label": f"{instance}: {capfirst(model_field.verbose_name)}",  # type: ignore[union-attr]
        "value": plain(getattr(instance, name)),
        "unit": "%" if name.endswith("_rate") else "",
    }


def versions_for(criteria: Criteria) -> list[Version]:
    return list(criteria.application.versions.prefetch_related("output_files"))


@dataclass
class TaskNode:
    task: Task
    application_versions: list[Version]

    @cached_property
    def versions(self) -> list[Version]:
        return [v for v in self.application_versions if v.module_id == self.task.module_id]

    @cached_property
    def columns(self) -> list[str]:
        return self.task.benchmark_set.columns_with(Role.INPUT, Role.REFERENCE)

    @cached_property
    def output_keys(self) -> list[str]:
        found = (version.output_keys(self.task.benchmark_set_id) for version in self.versions)
        return list(dict.fromkeys(key for each in found for key in each))

    @cached_property
    def expected_output_keys(self) -> list[str]:
        """Until a version says what it gives, a metric is not blamed for the usual outputs."""
        return self.output_keys or [keys.RESPONSE, keys.RETRIEVED_CONTEXT]

    @property
    def problem(self) -> str:
        """Why no version can run the task."""
        problems = [readiness.task_problem(self.task, version) for version in self.versions]
        return problems[0] if problems and all(problems) else readiness.task_problem(self.task)

    def metric_problem(self, metric: Metric) -> str:
        """Why the metric cannot be chosen with any version."""
        return readiness.metric_problem(metric, self.columns, self.expected_output_keys)

    def metric_caveat(self, metric: Metric) -> str:
        """Why it cannot be chosen with one of them."""
        giving = (v for v in self.versions if v.output_keys(self.task.benchmark_set_id))
        return next(filter(None, (readiness.metric_problem_with(metric, v) for v in giving)), "")

    @cached_property
    def metrics(self) -> list[dict[str, Any]]:
        return [self._metric_row(metric) for metric in self.task.metrics.all()]

    def _metric_row(self, metric: Metric) -> dict[str, Any]:
        problem, label = self.metric_problem(metric), _(KINDS[metric.kind].label)
        shown = limit_fields(metric)
        return {
            "metric": metric,
            "kind": "" if label == metric.name else label,
            "problem": problem,
            "caveat": "" if problem else self.metric_caveat(metric),
            "limits": [name in shown and limit_input(metric, name) for name in LIMIT_FIELDS],
        }


@dataclass
class GroupNode:
    # None holds the tasks that are in no sub group.
    group: SubGroup | Module | None
    tasks: list[TaskNode] = field(default_factory=list)

    @property
    def lacks_a_version(self) -> bool:
        return isinstance(self.group, Module) and bool(self.tasks) and not self.tasks[0].versions


def build_tree(criteria: Criteria, versions: list[Version]) -> list[dict[str, Any]]:
    areas: dict[str, dict[Any, GroupNode]] = {area: {None: GroupNode(None)} for area in Area}
    for sub_group in criteria.sub_groups.all():
        areas[sub_group.area][sub_group] = GroupNode(sub_group)
    for module in criteria.application.modules.all():
        areas[Area.MODULE][module] = GroupNode(module)
    tasks = criteria.tasks.select_related("benchmark_set", "module", "sub_group")
    for task in tasks.prefetch_related("metrics__model"):
        groups = areas[task.area]
        node = groups.get(task.module or task.sub_group, groups[None])
        node.tasks.append(TaskNode(task, versions))
    return [_branch(Area(area), list(groups.values())) for area, groups in areas.items()]


def _branch(area: Area, groups: list[GroupNode]) -> dict[str, Any]:
    tasks = [node.task for group in groups for node in group.tasks]
    return {
        "area": area,
        "purpose": AREA_PURPOSES[area],
        "groups": [node for node in groups if node.group or node.tasks],
        "has_tasks": bool(tasks),
        "has_minimums": any(KINDS[m.kind].set_value for t in tasks for m in t.metrics.all()),
    }
