"""Make the catalog what a suite says, wholly or not at all."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction

from catalog.models import Application, Criteria, Version
from catalog.suite.archive import unpack
from catalog.suite.endpoints import load_model, load_version
from catalog.suite.errors import at
from catalog.suite.load import Load, SuiteChange
from catalog.suite.outputs import load_outputs
from catalog.suite.reading import read_suite
from catalog.suite.schema import Suite
from catalog.suite.sets import load_sets
from catalog.suite.tasks import load_tasks

_HANGUL = re.compile("[가-힣]")


@dataclass(frozen=True)
class LoadedSuite:
    criteria: Criteria
    # The suite's own, in the file's order.
    versions: list[Version]
    changes: list[SuiteChange]
    # What the load passed over, such as an environment variable outside the command line.
    notes: list[str]


def load_suite(path: Path, *, user: Any = None, trusted: bool) -> LoadedSuite:
    """Load a .zip or a .toml. Only the command line is `trusted` with its files and variables."""
    if path.suffix.lower() != ".zip":
        folder = path.parent if trusted else None
        return apply_suite(read_suite(path), folder, user=user, trusted=trusted)
    with TemporaryDirectory() as scratch:
        with at(path.name):
            file = unpack(path, Path(scratch))
        return apply_suite(read_suite(file), file.parent, user=user, trusted=trusted)


@transaction.atomic
def preview_suite(path: Path, *, user: Any) -> LoadedSuite:
    """What loading an uploaded suite would do. Nothing is stored."""
    loaded = load_suite(path, user=user, trusted=False)
    transaction.set_rollback(True)
    return loaded


@transaction.atomic
def apply_suite(
    suite: Suite, folder: Path | None, *, user: Any = None, trusted: bool
) -> LoadedSuite:
    load = Load(folder, user, trusted)
    versions = []
    with at(suite._file_name):
        criteria = _load_criteria(load, suite, _load_application(load, suite))
        for name, model in suite.models.items():
            with at(f"models.{name}"):
                load_model(load, suite, criteria, name, model)
        for name, spec in suite.versions.items():
            with at(f"versions.{name}"):
                versions.append(load_version(load, criteria.application, name, spec))
        load_tasks(load, criteria, suite.tasks, load_sets(load, criteria, suite.tasks, versions))
        for version in versions:
            with at(f"versions.{version.name}"):
                load_outputs(load, criteria, version, suite.versions[version.name])
    return LoadedSuite(criteria, versions, load.changes, list(dict.fromkeys(load.notes)))


def _load_application(load: Load, suite: Suite) -> Application:
    application = Application.objects.filter(name=suite.application).first()
    if application is None:
        names = [suite.application, suite.criteria, *(task.name for task in suite.tasks)]
        language = "ko" if _HANGUL.search("".join(names)) else "en"
        application = Application(name=suite.application, language=language)
    given = suite.model_dump(include={"type", "domain", "language"}, exclude_none=True)
    with at("application"):
        load.save(application, **given)
    return application


def _load_criteria(load: Load, suite: Suite, application: Application) -> Criteria:
    criteria = application.criteria.filter(name=suite.criteria).first()
    criteria = criteria or Criteria(application=application, name=suite.criteria)
    with at("criteria"):
        load.save(criteria, max_error_rate=suite.max_error_rate)
    return criteria
