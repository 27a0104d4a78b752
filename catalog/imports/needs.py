"""The columns that an application's versions and a set's metrics need."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from django.utils.translation import gettext as _

from catalog import keys
from catalog.clients.template import placeholders
from catalog.imports.roles import Roles, with_role
from catalog.keys import Role
from catalog.mapping import find, resolve
from catalog.metrics import OptionsError
from catalog.models import BenchmarkSet, Metric, Version
from catalog.readiness import scorer_of


@dataclass(frozen=True)
class Lack:
    message: str
    # Whether a task that can run now could no longer.
    breaks_a_task: bool


class Needs:
    """`benchmark_set` need not be saved."""

    def __init__(self, benchmark_set: BenchmarkSet) -> None:
        self.set = benchmark_set
        self.versions = list(benchmark_set.application.versions.prefetch_related("output_files"))
        of_set = Metric.objects.filter(task__benchmark_set=benchmark_set.pk or 0)
        self.metrics = list(of_set.select_related("task", "model"))
        self.senders: dict[str, list[Version]] = defaultdict(list)
        for version in self.versions:
            if version.kind != Version.Kind.UPLOADED:
                for name in sorted(placeholders(version.connection) - {keys.ID}):
                    self.senders[name].append(version)

    @property
    def mapped(self) -> set[str]:
        return {name for metric in self.metrics for name in metric.mapping.values()}

    def lacks(self, roles: Roles, new_outputs: Collection[str] = ()) -> list[Lack]:
        """What would be missing if the set had these columns."""
        return [*self._for_versions(roles), *self._for_metrics(roles, new_outputs)]

    def _for_versions(self, roles: Roles) -> Iterator[Lack]:
        modules = {metric.task.module_id for metric in self.metrics}
        for name, versions in self.senders.items():
            users = [version for version in versions if version.module_id in modules]
            if find(name, with_role(roles, Role.INPUT)) or (modules and not users):
                continue
            message = _(
                "“%(version)s” sends the input column “%(column)s”, which would be missing."
            )
            had_it = find(name, self.set.columns_with(Role.INPUT))
            names = {"version": (users or versions)[0].name, "column": name}
            yield Lack(message % names, bool(had_it and users))

    def _for_metrics(self, roles: Roles, new_outputs: Collection[str]) -> Iterator[Lack]:
        outputs = {keys.RESPONSE, *new_outputs}
        outputs |= {key for version in self.versions for key in version.output_keys(self.set.pk)}
        message = _(
            "The metric “%(metric)s” of “%(task)s” reads the column “%(column)s”, which would be "
            "neither an input nor a reference."
        )
        for metric in self.metrics:
            missing_now = _missing(metric, self.set.roles, outputs)
            for column in _missing(metric, roles, outputs):
                names = {"metric": metric.name, "task": metric.task.name, "column": column}
                yield Lack(message % names, column not in missing_now)


def _missing(metric: Metric, roles: Roles, outputs: Collection[str]) -> list[str]:
    columns = with_role(roles, Role.INPUT, Role.REFERENCE)
    with suppress(OptionsError):
        return resolve(scorer_of(metric), metric.mapping, columns, outputs).missing
    return []
