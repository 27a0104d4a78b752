"""A Criteria as a zip of suite.toml and its files. It holds no secret."""

import json
import re
import zipfile
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain, count
from typing import IO, Any

from catalog.imports import set_table
from catalog.models import BenchmarkSet, Criteria, EvaluationModel, Metric, Task, Version
from catalog.models.criteria import LIMIT_FIELDS
from catalog.secrets import is_secret_header
from catalog.suite.endpoints import VERSION_KEYS
from catalog.suite.load import PRICING_KEYS
from catalog.suite.outputs import attached_outputs
from catalog.suite.schema import SUITE_FILE, TaskSpec
from catalog.suite.sets import proposed_roles
from catalog.tabular import csv_chunks

_LIMITS = ("concurrency", "rate_limit", "timeout")


class _Archive:
    def __init__(self, zipped: zipfile.ZipFile) -> None:
        self.zipped = zipped

    def add(self, folder: str, name: str, header: list[str], rows: Iterable[list[str]]) -> str:
        """Names are safe on any system, and differ whatever their case."""
        stem = re.sub(r"[^\w-]+", "_", name)[:60]
        endings = chain([""], (f"_{number}" for number in count(2)))
        taken = {written.lower() for written in self.zipped.namelist()}
        paths = (f"{folder}/{stem}{ending}.csv" for ending in endings)
        path = next(path for path in paths if path.lower() not in taken)
        with self.zipped.open(path, "w", force_zip64=True) as file:
            file.writelines(csv_chunks(header, rows))
        return path


def export_suite(criteria: Criteria, file: IO[bytes]) -> None:
    import tomli_w

    application = criteria.application
    tasks = list(criteria.tasks.select_related("benchmark_set", "module", "sub_group"))
    modules = {task.module_id for task in tasks}
    versions = [version for version in application.versions.all() if version.module_id in modules]
    models = EvaluationModel.objects.filter(metrics__task__criteria=criteria).distinct()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        archive = _Archive(zipped)
        described = {v.name: _version(v, tasks, archive) for v in versions}
        suite = {
            "application": application.name,
            "criteria": criteria.name,
            **_values(application, "type", "language"),
            "domain": application.domain,
            **_values(criteria, "max_error_rate"),
            "models": {model.name: _model(model) for model in models},
            # An uploaded version with nothing for these tasks belongs to other Criteria.
            "versions": {name: each for name, each in described.items() if each.get("files") != {}},
            "tasks": _tasks(tasks, versions, archive),
        }
        zipped.writestr(SUITE_FILE, tomli_w.dumps(suite))


def _values(instance: Any, *names: str) -> dict[str, Any]:
    """The fields that are set. TOML has no null."""
    values = {name: getattr(instance, name) for name in names}
    return {name: _plain(value) for name, value in values.items() if value not in (None, "", {})}


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else value.normalize()
    return value if isinstance(value, str | int | float | dict) else str(value)


def _endpoint(endpoint: Version | EvaluationModel) -> dict[str, Any]:
    described = _values(endpoint, *_LIMITS)
    if endpoint.parameters:
        described["parameters"] = _table_or_json(endpoint.parameters)
    pricing = [field for field in PRICING_KEYS if hasattr(endpoint, field)]
    for field, value in _values(endpoint, *pricing).items():
        table, part = PRICING_KEYS[field].split(".")
        described.setdefault(table, {})[part] = value
    return described


def _table_or_json(value: dict[str, Any]) -> Any:
    text = json.dumps(value, ensure_ascii=False)
    return text if "null" in text else value


def _model(model: EvaluationModel) -> dict[str, Any]:
    own = _values(model, "model", "kind", "json_mode", "rule_based")
    return {"base_url": model.url, **own, **_endpoint(model)}


def _version(version: Version, tasks: list[Task], archive: _Archive) -> dict[str, Any]:
    described = _values(version, "module", "url", "method", "body", "stream", "outputs")
    described |= {key: getattr(version, key) for key in ("model", "message_template")}
    described |= _values(version, "system_prompt") | _endpoint(version)
    if headers := {n: text for n, text in version.headers.items() if not is_secret_header(n)}:
        described["headers"] = headers
    if version.kind == Version.Kind.UPLOADED:
        described["files"] = _output_files(version, tasks, archive)
    return {key: value for key, value in described.items() if key in VERSION_KEYS[version.kind]}


def _output_files(version: Version, tasks: list[Task], archive: _Archive) -> dict[str, str]:
    own = [task for task in tasks if task.module_id == version.module_id]
    paths = {
        each: archive.add("outputs", f"{version}-{each}", *attached_outputs(file, each))
        for each in dict.fromkeys(task.benchmark_set for task in own)
        if (file := version.output_file(each.pk))
    }
    return {task.name: paths[task.benchmark_set] for task in own if task.benchmark_set in paths}


def _tasks(tasks: list[Task], versions: list[Version], archive: _Archive) -> list[dict[str, Any]]:
    described = {
        task: _values(task, "name", "description", "area", "sub_group", "module") for task in tasks
    }
    for benchmark_set in dict.fromkeys(task.benchmark_set for task in tasks):
        file = archive.add("sets", benchmark_set.name, *set_table(benchmark_set))
        benchmark = {"file": file, **_values(benchmark_set, "name", "description", "origin")}
        readers = [task for task in tasks if task.benchmark_set == benchmark_set]
        for task in readers:
            metrics = [_metric(metric) for metric in task.metrics.select_related("model")]
            described[task] |= {"benchmark": benchmark, "metrics": metrics}
        specs = [TaskSpec.model_validate(described[task]) for task in readers]
        if roles := _unusual_roles(benchmark_set, specs, versions):
            described[readers[0]]["roles"] = roles
    return list(described.values())


def _unusual_roles(
    benchmark_set: BenchmarkSet, tasks: list[TaskSpec], versions: list[Version]
) -> dict[str, str]:
    proposed = proposed_roles(list(benchmark_set.roles), tasks, versions, {})
    return {name: role for name, role in benchmark_set.columns if proposed[name] != role}


def _metric(metric: Metric) -> dict[str, Any]:
    return _values(metric, "kind", "name", "model", *LIMIT_FIELDS, "mapping") | metric.options
