"""What the launch page offers for a Criteria, what cannot be chosen, and the remembered ticks."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from catalog import readiness
from catalog.keys import Role
from catalog.models import Area, Criteria, Metric, Task, Version

FIELDS = ("versions", "tasks", "metrics")
Ticks = dict[str, Collection[int]]


@dataclass
class Option:
    subject: Any
    # Why it cannot be chosen at all, and why it cannot with certain versions, by their id.
    problem: str = ""
    problems_with: dict[int, str] = field(default_factory=dict)
    metrics: list["Option"] = field(default_factory=list)
    is_ticked: bool = False


@dataclass
class Offer:
    criteria: Criteria
    versions: list[Option]
    tasks: list[Option]

    def _options(self) -> Iterator[tuple[str, list[Option]]]:
        metrics = [metric for task in self.tasks for metric in task.metrics]
        return zip(FIELDS, (self.versions, self.tasks, metrics), strict=True)

    def tick(self, ticks: Ticks) -> None:
        for name, options in self._options():
            for option in options:
                option.is_ticked = not option.problem and option.subject.pk in ticks[name]

    def remembered_ticks(self) -> Ticks:
        """What was unticked is what is stored, so anything added since starts ticked."""
        unticked = self.criteria.last_choices.get("unticked", {})
        return {
            name: {option.subject.pk for option in options} - set(unticked.get(name, ()))
            for name, options in self._options()
        }

    def remember(self, ticks: Ticks, disabled: Ticks) -> None:
        """What was disabled on the page was not unticked by anyone, and keeps its last tick."""
        before = self.remembered_ticks()
        unticked = {
            name: [
                pk
                for pk in (option.subject.pk for option in options)
                if pk not in (before if pk in disabled[name] else ticks)[name]
            ]
            for name, options in self._options()
        }
        Criteria.objects.filter(pk=self.criteria.pk).update(last_choices={"unticked": unticked})

    def disabled_with(self, version_ids: Collection[int]) -> Ticks:
        """launch.js does the same in the page as versions are switched."""
        on = [each.subject for each in self.versions if each.subject.pk in version_ids]

        def is_blocked(option: Option) -> bool:
            return bool(option.problem) or any(pk in version_ids for pk in option.problems_with)

        tasks, metrics = set(), set()
        for task in self.tasks:
            has_version = any(version.module_id == task.subject.module_id for version in on)
            if is_blocked(task) or not has_version:
                tasks.add(task.subject.pk)
            metrics |= {
                each.subject.pk
                for each in task.metrics
                if task.subject.pk in tasks or is_blocked(each)
            }
        versions = {each.subject.pk for each in self.versions if each.problem}
        return {"versions": versions, "tasks": tasks, "metrics": metrics}

    @property
    def version_groups(self) -> list[tuple[Any, list[Option]]]:
        """By module, after None for the whole application."""
        ordered = sorted(self.versions, key=lambda option: option.subject.module_id or 0)
        return [(key, list(some)) for key, some in groupby(ordered, lambda o: o.subject.module)]

    @property
    def task_groups(self) -> list[tuple[Any, list[Option]]]:
        def place(option: Option) -> tuple[int, int]:
            task = option.subject
            return Area.values.index(task.area), task.module_id or task.sub_group_id or 0

        by_area = groupby(sorted(self.tasks, key=place), lambda option: option.subject.area)
        return [(Area(area).label, list(some)) for area, some in by_area]


def offer_for(criteria: Criteria) -> Offer:
    tasks = criteria.tasks.select_related("benchmark_set", "module", "sub_group")
    tasks = tasks.prefetch_related("metrics__model")
    known = criteria.application.versions.select_related("module").prefetch_related("output_files")
    versions = [Option(version, _version_problem(version, tasks)) for version in known]
    ready = [option.subject for option in versions if not option.problem]
    return Offer(criteria, versions, [_task_option(task, ready) for task in tasks])


def _version_problem(version: Version, tasks: Iterable[Task]) -> str:
    if problem := readiness.version_problem(version):
        return problem
    its_tasks = [task for task in tasks if task.module_id == version.module_id]
    if not its_tasks:
        return _("This Criteria has no task for it.")
    problems = [readiness.task_problem(task, version) for task in its_tasks]
    return problems[0] if all(problems) else ""


def _task_option(task: Task, ready: list[Version]) -> Option:
    versions = [version for version in ready if version.module_id == task.module_id]
    option = Option(task, readiness.task_problem(task))
    if not option.problem:
        problems = {version.pk: readiness.task_problem(task, version) for version in versions}
        option.problems_with = {pk: problem for pk, problem in problems.items() if problem}
    usable = [version for version in versions if version.pk not in option.problems_with]
    option.metrics = [_metric_option(metric, usable) for metric in task.metrics.all()]
    return option


def _metric_option(metric: Metric, versions: list[Version]) -> Option:
    if not versions:
        return Option(metric)
    benchmark_set = metric.task.benchmark_set
    columns = benchmark_set.columns_with(Role.INPUT, Role.REFERENCE)
    any_output = [key for version in versions for key in version.output_keys(benchmark_set.pk)]
    if problem := readiness.metric_problem(metric, columns, any_output):
        return Option(metric, problem)
    problems = {each.pk: readiness.metric_problem_with(metric, each) for each in versions}
    return Option(metric, problems_with={pk: text for pk, text in problems.items() if text})
