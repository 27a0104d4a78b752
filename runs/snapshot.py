"""Copying what a run needs from the catalog."""

import json
import random
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from catalog import metrics
from catalog.models import EvaluationModel, Metric, Version
from catalog.models.criteria import LIMIT_FIELDS
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS
from runs.choices import ChosenTask, Selection, model_of
from runs.models import Fetch, Run, RunMetric, RunModel, RunTask, RunVersion, Scoring


def _copied(source: object, fields: Iterable[str]) -> dict[str, Any]:
    return {field: getattr(source, field) for field in fields}


def take(run: Run, selection: Selection) -> None:
    versions = {version: _add_version(run, version) for version in selection.versions}
    for chosen in selection.tasks:
        task = _add_task(run, chosen)
        for version in chosen.versions:
            uploaded = version.kind == Version.Kind.UPLOADED
            Fetch.objects.create(
                run=run,
                task=task,
                version=versions[version],
                output_file=version.output_file(task.benchmark_set_id) if uploaded else None,
                output_keys=version.output_keys(task.benchmark_set_id),
            )
        for metric in chosen.metrics:
            add_metric(task, metric)


def _add_version(run: Run, version: Version) -> RunVersion:
    uploaded = version.kind == Version.Kind.UPLOADED
    return RunVersion.objects.create(
        run=run,
        source=version,
        module=version.module.name if version.module else "",
        connection="" if uploaded else json.dumps(asdict(version.connection), ensure_ascii=False),
        **_copied(version, ["name", "kind", *PRICE_FIELDS, *TOKEN_PATH_FIELDS]),
    )


def _add_task(run: Run, chosen: ChosenTask) -> RunTask:
    task, benchmark_set = chosen.task, chosen.task.benchmark_set
    sample = None
    if chosen.row_count < benchmark_set.row_count:
        # Seeded by the set, so that two trials meet the same rows and can be compared.
        ids = benchmark_set.current_rows().order_by("position").values_list("pk", flat=True)
        sample = sorted(random.Random(benchmark_set.pk).sample(list(ids), chosen.row_count))
    return RunTask.objects.create(
        run=run,
        source=task,
        name=task.name,
        area=task.area,
        sub_group=task.sub_group.name if task.sub_group else "",
        module=task.module.name if task.module else "",
        benchmark_set=benchmark_set,
        benchmark_name=benchmark_set.name,
        revision=benchmark_set.revision,
        columns=benchmark_set.columns,
        row_count=chosen.row_count,
        sample=sample,
    )


def _add_model(run: Run, model: EvaluationModel) -> RunModel:
    """A model that was edited since the run began is another model to it."""
    settings = _copied(model, ["name", "kind", "rule_based"]) | {"config": asdict(model.config)}
    for known in run.models.filter(source=model):
        if _copied(known, settings) == settings:
            return known
    return RunModel.objects.create(
        run=run, source=model, **settings, **_copied(model, PRICE_FIELDS)
    )


def add_metric(task: RunTask, metric: Metric) -> RunMetric:
    model = model_of(metric)
    identity = _copied(model, ["kind", "url", "model", "parameters"]) if model else None
    added = RunMetric.objects.create(
        task=task,
        source=metric,
        model=_add_model(task.run, model) if model else None,
        options=metrics.full_options(metric.kind, metric.options),
        signature=metrics.signature(
            metric.kind, metric.options, metric.mapping, identity, task.run.language
        ),
        **_copied(metric, ["name", "kind", "mapping", "position", *LIMIT_FIELDS]),
    )
    Scoring.objects.bulk_create(Scoring(fetch=fetch, metric=added) for fetch in task.fetches.all())
    return added
