"""Loading a suite's tasks and metrics."""

from django.utils.translation import gettext as _

from catalog import metrics
from catalog.models import Area, BenchmarkSet, Criteria, EvaluationModel, Metric, SubGroup, Task
from catalog.readiness import scorer_of
from catalog.suite.endpoints import load_module
from catalog.suite.errors import SuiteError, at
from catalog.suite.load import Load
from catalog.suite.schema import MetricSpec, TaskSpec


def task_place(spec: TaskSpec) -> str:
    return _("task “%(name)s”") % {"name": spec.name}


def load_tasks(
    load: Load, criteria: Criteria, specs: list[TaskSpec], sets: dict[str, BenchmarkSet]
) -> None:
    """`sets` holds each task's benchmark set by the task's name."""
    emptied = list(criteria.tasks.values_list("sub_group", flat=True))
    for task in criteria.tasks.exclude(name__in=sets):
        for metric in task.metrics.all():
            load.remove(metric)
        load.remove(task)
    for position, spec in enumerate(specs):
        with at(task_place(spec)):
            _load_task(load, criteria, spec, sets[spec.name], position)
    # A file cannot name a sub group that has no task yet, so those stay.
    for sub_group in criteria.sub_groups.filter(pk__in=emptied, tasks=None):
        load.remove(sub_group)


def _load_task(
    load: Load, criteria: Criteria, spec: TaskSpec, benchmark_set: BenchmarkSet, position: int
) -> None:
    if (spec.area == Area.MODULE) != bool(spec.module):
        raise SuiteError(_("A Module Performance task needs a module, and other tasks have none."))
    if spec.module and spec.sub_group:
        raise SuiteError(_("Module Performance tasks are grouped by module, not by sub group."))
    task = criteria.tasks.filter(name=spec.name).first() or Task(criteria=criteria, name=spec.name)
    load.save(
        task,
        description=spec.description,
        area=spec.area,
        sub_group=_load_sub_group(load, criteria, spec),
        module=load_module(load, criteria.application, spec.module),
        benchmark_set=benchmark_set,
        position=position,
    )
    for metric in task.metrics.exclude(name__in=[each.title for each in spec.metrics]):
        load.remove(metric)
    for number, metric_spec in enumerate(spec.metrics):
        with at(_("metric “%(name)s”") % {"name": metric_spec.title}):
            load_metric(load, task, metric_spec, number)


def _load_sub_group(load: Load, criteria: Criteria, spec: TaskSpec) -> SubGroup | None:
    if spec.sub_group is None:
        return None
    sub_group = criteria.sub_groups.filter(area=spec.area, name=spec.sub_group).first()
    if sub_group is None:
        load.save(sub_group := SubGroup(criteria=criteria), area=spec.area, name=spec.sub_group)
    return sub_group


def load_metric(load: Load, task: Task, spec: MetricSpec, position: int) -> Metric:
    metric = task.metrics.filter(name=spec.title).first() or Metric(task=task, name=spec.title)
    metric.kind, metric.options = spec.kind, metrics.check_options(spec.kind, spec.options)
    kind = metrics.KINDS[spec.kind]
    for key, applies in (("model", kind.model_kinds), ("min_value", kind.set_value)):
        if getattr(spec, key) is not None and not applies:
            message = _("“%(key)s” does not apply to this kind of metric: %(kind)s.")
            raise SuiteError(message % {"key": key, "kind": spec.kind})
    metric.model = _model_named(spec.model)
    if spec.mapping:
        _check_mapping(metric, spec.mapping)
    load.save(
        metric,
        mapping=spec.mapping,
        pass_score=spec.pass_score,
        max_failure_rate=spec.max_failure_rate,
        min_value=spec.min_value,
        position=position,
    )
    return metric


def _model_named(name: str | None) -> EvaluationModel | None:
    model = EvaluationModel.objects.filter(name=name).first() if name else None
    if name and model is None:
        message = _("There is no evaluation model “%(name)s” in the suite or on the site.")
        raise SuiteError(message % {"name": name})
    return model


def _check_mapping(metric: Metric, mapping: dict[str, str]) -> None:
    scorer = scorer_of(metric)
    inputs = (*scorer.inputs, *scorer.optional_inputs)
    for key in mapping:
        if key not in inputs:
            message = _("“mapping.%(key)s” is not an input of this metric, which has: %(inputs)s.")
            raise SuiteError(message % {"key": key, "inputs": ", ".join(inputs)})
