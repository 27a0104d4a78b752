"""Why a version, task or metric cannot be run. An empty answer means that it can."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from catalog import metrics
from catalog.clients.template import placeholders
from catalog.keys import Role
from catalog.mapping import find, resolve
from catalog.models import Endpoint, EvaluationModel, Metric, Task, Version
from catalog.models.criteria import MetricSettings
from catalog.secrets import SecretError


def build_scorer(
    metric: MetricSettings, language: str, model_kind: str, name: str
) -> metrics.Scorer:
    return metrics.build(
        metric.kind, metric.options, language=language, model_kind=model_kind, model_name=name
    )


def scorer_of(metric: Metric, language: str = "en") -> metrics.Scorer:
    model = metric.model
    return build_scorer(metric, language, *((model.kind, model.model) if model else ("", "")))


def _secret_problem(endpoint: Endpoint) -> str:
    try:
        endpoint.secrets_for(endpoint.url)
    except SecretError as error:
        return str(error)
    return ""


def version_problem(version: Version) -> str:
    if version.kind == Version.Kind.UPLOADED:
        uploaded = any(file.is_current for file in version.output_files.all())
        return "" if uploaded else _("No outputs have been uploaded.")
    if not version.url:
        return _("It has no URL.")
    if version.kind == Version.Kind.CHAT and not version.model:
        return _("It names no model.")
    if version.kind == Version.Kind.HTTP and not version.outputs:
        return _("It has no output path.")
    return _secret_problem(version)


def task_problem(task: Task, version: Version | None = None) -> str:
    benchmark_set = task.benchmark_set
    names = {"set": benchmark_set.name, "version": version and version.name}
    if not benchmark_set.row_count:
        return _("The benchmark set “%(set)s” has no rows.") % names
    if version is None:
        return ""
    if version.kind == Version.Kind.UPLOADED:
        uploaded = version.output_file(benchmark_set.pk)
        return "" if uploaded else _("“%(version)s” has no uploaded outputs for “%(set)s”.") % names
    inputs = [*benchmark_set.columns_with(Role.INPUT), "id"]
    for name in sorted(placeholders(version.connection)):
        if not find(name, inputs):
            return _("“%(version)s” sends “%(column)s”, which is no input column of “%(set)s”.") % (
                names | {"column": name}
            )
    return ""


def _model_problem(metric: Metric) -> str:
    kinds = metrics.KINDS[metric.kind].model_kinds
    if not kinds:
        return ""
    if not metric.model:
        return _("It needs an evaluation model.")
    if metric.model.kind not in kinds:
        wanted = ", ".join(str(EvaluationModel.Kind(kind).label) for kind in kinds)
        return _("“%(model)s” is not a kind of model that it can use: %(kinds)s.") % {
            "model": metric.model.name,
            "kinds": wanted,
        }
    if metric.model.kind != EvaluationModel.Kind.LOCAL and not metric.model.url:
        return _("“%(model)s” has no URL.") % {"model": metric.model.name}
    return _secret_problem(metric.model)


def metric_problem(
    metric: Metric, columns: Collection[str], output_keys: Collection[str], version_name: str = ""
) -> str:
    """`columns` are the set's inputs and references, and `output_keys` what the version gives."""
    try:
        metrics.check_options(metric.kind, metric.options)
        if problem := _model_problem(metric):
            return problem
        missing = resolve(scorer_of(metric), metric.mapping, columns, output_keys).missing
    except metrics.OptionsError as error:
        return str(error)
    if not missing:
        return ""
    names = {"key": missing[0], "version": version_name}
    if version_name:
        return (
            _(
                "It needs “%(key)s”, which is neither an input or reference column of the benchmark"
                " set nor an output of “%(version)s”."
            )
            % names
        )
    return (
        _(
            "It needs “%(key)s”, which is neither an input or reference column of the benchmark set"
            " nor an output of any version."
        )
        % names
    )


def metric_problem_with(metric: Metric, version: Version) -> str:
    benchmark_set = metric.task.benchmark_set
    columns = benchmark_set.columns_with(Role.INPUT, Role.REFERENCE)
    return metric_problem(metric, columns, version.output_keys(benchmark_set.pk), version.name)
