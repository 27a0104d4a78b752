"""Catalog objects with as few words as a test needs."""

import json
from functools import cache
from itertools import count

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from catalog.keys import Role
from catalog.models import (
    Application,
    BenchmarkSet,
    Criteria,
    EvaluationModel,
    Metric,
    OutputFile,
    Row,
    RowMetadata,
    Task,
    UploadedOutput,
    Version,
)
from catalog.row_hashes import row_hash
from catalog.tabular import propose_roles
from evalsite import roles
from runs.choices import Choices
from runs.launch import start_run

PASSWORD = "a long test password"
_numbers = count(1)


@cache
def _password_hash():
    return make_password(PASSWORD)


def user(*role_names, **fields):
    fields = {"username": f"user{next(_numbers)}", "password": _password_hash()} | fields
    created = User.objects.create(**fields)
    roles.give_roles(created, *role_names)
    return created


def criteria(language="en", **fields):
    application = Application.objects.create(name=f"Chatbot {next(_numbers)}", language=language)
    return Criteria.objects.create(
        application=application, **{"name": "Pre-release", "is_default": True} | fields
    )


def questions(number):
    return [{"query": f"question {n}", "expected_response": f"answer {n}"} for n in range(number)]


def benchmark_set(application, rows, inputs=()):
    """`rows` are dicts of text. Those with no id are numbered from 1."""
    proposed = propose_roles([name for name in rows[0] if name != "id"], inputs)
    made = BenchmarkSet.objects.create(
        application=application,
        name=f"Set {next(_numbers)}",
        columns=list(proposed.items()),
        revision=1,
        row_count=len(rows),
        last_position=len(rows),
    )

    def cells(row, *wanted):
        return {name: row[name] for name in made.columns_with(*wanted)}

    keys = [row.get("id", str(position)) for position, row in enumerate(rows, 1)]
    Row.objects.bulk_create(
        Row(
            benchmark_set=made,
            key=key,
            position=position,
            added_in=1,
            values=cells(row, Role.INPUT, Role.REFERENCE),
            inputs_hash=row_hash(cells(row, Role.INPUT)),
            content_hash=row_hash(cells(row, Role.INPUT, Role.REFERENCE)),
        )
        for position, (key, row) in enumerate(zip(keys, rows, strict=True), 1)
    )
    RowMetadata.objects.bulk_create(
        RowMetadata(benchmark_set=made, key=key, values=cells(row, Role.METADATA))
        for key, row in zip(keys, rows, strict=True)
        if made.columns_with(Role.METADATA)
    )
    return made


def task(criteria, rows, *metrics, inputs=(), **fields):
    """Each metric is a kind, or a dict of `Metric` fields."""
    made = Task.objects.create(
        criteria=criteria,
        benchmark_set=benchmark_set(criteria.application, rows, inputs),
        **{"name": f"Task {next(_numbers)}"} | fields,
    )
    for metric in metrics:
        Metric.objects.create(
            task=made, **({"kind": metric} if isinstance(metric, str) else metric)
        )
    return made


def http_version(criteria, url, name="v1", **fields):
    defaults = {"body": json.dumps({"query": "{{query}}"}), "outputs": {"response": "answer"}}
    return Version.objects.create(
        application=criteria.application, name=name, url=url, **defaults | fields
    )


def uploaded_version(task, name, outputs):
    """One output for each row, in order: a response, a dict of outputs, or None for no line."""
    version, _created = Version.objects.get_or_create(
        application=task.criteria.application, name=name, kind="uploaded", module=task.module
    )
    outputs = [{"response": each} if isinstance(each, str) else each for each in outputs]
    file = OutputFile.objects.create(
        version=version,
        benchmark_set=task.benchmark_set,
        name=f"{name}.csv",
        keys=list(next(filter(None, outputs), ["response"])),
        is_current=True,
    )
    rows = task.benchmark_set.current_rows().order_by("position")
    UploadedOutput.objects.bulk_create(
        UploadedOutput(file=file, key=row.key, inputs_hash=row.inputs_hash, values=values)
        for row, values in zip(rows, outputs, strict=True)
        if values is not None
    )
    return version


def model(url, **fields):
    defaults = {"name": f"judge {next(_numbers)}", "model": "judge"}
    return EvaluationModel.objects.create(url=f"{url}/v1", **defaults | fields)


def start(criteria, **options):
    """Queue a run of everything. `tests.processes.work()` finishes it."""
    versions = list(criteria.application.versions.values_list("pk", flat=True))
    return start_run(criteria, Choices.everything(criteria, versions, **options))
