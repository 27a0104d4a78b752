"""Which benchmark set each file of a suite stands for, and loading its rows."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, zip_longest
from pathlib import Path

from django.utils.translation import gettext as _

from catalog.clients.template import placeholders
from catalog.imports import import_rows, set_table
from catalog.imports.roles import KEPT, Roles, decide_roles, with_role
from catalog.imports.source import Source, entries
from catalog.keys import ID, Role
from catalog.mapping import find
from catalog.models import BenchmarkSet, Criteria, Version
from catalog.suite.errors import SuiteError, at
from catalog.suite.load import Load
from catalog.suite.schema import BenchmarkSpec, TaskSpec
from catalog.suite.tasks import task_place

_NAME_LENGTH = 200


@dataclass
class SetFile:
    """One file, and the tasks that read it."""

    path: Path
    spec: BenchmarkSpec
    tasks: list[TaskSpec] = field(default_factory=list)
    roles: Roles = field(default_factory=dict)

    @property
    def source(self) -> Source:
        return Source(self.path, self.spec.file)


def load_sets(
    load: Load, criteria: Criteria, tasks: list[TaskSpec], versions: list[Version]
) -> dict[str, BenchmarkSet]:
    """Each task's set, by the task's name."""
    files: dict[Path, SetFile] = {}
    for task in tasks:
        with at(task_place(task)):
            path = load.file(task.benchmark.file)
        files.setdefault(path, SetFile(path, task.benchmark)).tasks.append(task)
    sets: dict[str, BenchmarkSet] = {}
    for file in files.values():
        with at(task_place(file.tasks[0])):
            file.roles = _roles(file, versions)
            loaded = _load_set(load, criteria, file, taken=list(sets.values()))
        sets |= {task.name: loaded for task in file.tasks}
    criteria.save(update_fields=["suite_sets"])
    return sets


def proposed_roles(
    columns: Sequence[str], tasks: list[TaskSpec], versions: list[Version], chosen: Roles
) -> Roles:
    """The roles that the placeholders and key mappings of a suite call for."""
    modules = {task.module for task in tasks}
    called = [
        version
        for version in versions
        if version.kind != Version.Kind.UPLOADED
        and (version.module.name if version.module else None) in modules
    ]
    sent = {name for version in called for name in placeholders(version.connection)}
    outputs = {key for version in called for key in version.outputs}
    read = {key for task in tasks for metric in task.metrics for key in metric.mapping.values()}
    return decide_roles(columns, {}, chosen, sent, read - outputs)


def _roles(file: SetFile, versions: list[Version]) -> Roles:
    with file.source.open() as table:
        columns = table.columns
    chosen: Roles = {}
    for name, role in chain.from_iterable(task.roles.items() for task in file.tasks):
        names = {"column": name, "file": file.spec.file}
        if not (column := find(name, columns)):
            raise SuiteError(_("“roles.%(column)s” names no column of “%(file)s”.") % names)
        if chosen.setdefault(column, Role(role)) != role:
            raise SuiteError(_("The column “%(column)s” of “%(file)s” is given two roles.") % names)
    return proposed_roles(columns, file.tasks, versions, chosen)


def _load_set(
    load: Load, criteria: Criteria, file: SetFile, taken: list[BenchmarkSet]
) -> BenchmarkSet:
    described = file.spec.model_dump(include={"description", "origin"}, exclude_none=True)
    for known in _candidates(criteria, file):
        if known in taken:
            continue
        may_change = _may_change(criteria, file, known)
        same = known.roles == _kept(file.roles) and holds_table(file.source, *set_table(known))
        if may_change:
            load.save(known, **described)
            if not same:
                _replace_rows(load, known, file)
        if same or may_change:
            return known
        note = _(
            "“%(set)s” is not this suite's alone, so it keeps its rows"
            " and “%(file)s” becomes a new set."
        )
        load.notes.append(note % {"set": known, "file": file.spec.file})
    made = BenchmarkSet(application=criteria.application, name=_free_name(criteria, file))
    load.save(made, **described)
    import_rows(made, file.path, name=file.spec.file, roles=file.roles)
    criteria.suite_sets[file.spec.file] = made.pk
    return made


def _kept(roles: Roles) -> Roles:
    return {column: roles[column] for column in with_role(roles, *KEPT)}


def _candidates(criteria: Criteria, file: SetFile) -> list[BenchmarkSet]:
    """The set made from this file before, the one that it names, and those that its tasks use."""
    sets = criteria.application.benchmark_sets
    used = sets.filter(tasks__criteria=criteria, tasks__name__in=[t.name for t in file.tasks])
    made = sets.filter(pk=criteria.suite_sets.get(file.spec.file))
    named = sets.filter(name=file.spec.name)
    return list(dict.fromkeys(chain(used.filter(name=file.spec.name), made, named, used)))


def _may_change(criteria: Criteria, file: SetFile, known: BenchmarkSet) -> bool:
    """Only this Criteria uses the set, and its suite either made it from the file or names it."""
    users = set(known.tasks.values_list("criteria", flat=True))
    if criteria.suite_sets.get(file.spec.file) == known.pk:
        return users <= {criteria.pk}
    return known.name == file.spec.name and users == {criteria.pk}


def _replace_rows(load: Load, known: BenchmarkSet, file: SetFile) -> None:
    before = known.row_count
    import_rows(known, file.path, name=file.spec.file, roles=file.roles)
    after = _("%(count)s, replaced from %(file)s") % {
        "count": known.row_count,
        "file": file.spec.file,
    }
    load.record("changed", known, _("rows"), str(before), after)


def _free_name(criteria: Criteria, file: SetFile) -> str:
    stem = unicodedata.normalize("NFC", file.path.stem)[:_NAME_LENGTH]
    wanted = file.spec.name or stem
    taken = set(criteria.application.benchmark_sets.values_list("name", flat=True))
    names = chain([wanted], (f"{wanted} ({number})" for number in count(2)))
    return next(name for name in names if name not in taken)


def holds_table(source: Source, header: list[str], rows: Iterable[list[str]]) -> bool:
    """Whether the file has these ids, in this order, with these cells in these columns."""
    with source.open() as table:
        places = {name: at for at, name in enumerate(table.columns)}
        if not set(header[1:]) <= places.keys():
            return False
        wanted = [places[name] for name in header[1:]]
        found = entries(table, places.get(ID))
        given = ([key, *(cells[at] for at in wanted)] for key, cells in found)
        return all(first == second for first, second in zip_longest(given, rows))
