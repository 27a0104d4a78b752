"""One verdict group in one revision: what its clusters and breakdowns are made from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from catalog.models.benchmarks import RowQuerySet
from reports.frame import Frame
from reports.models import Clustering, MetadataEdition, MetricResult
from reports.standing import Group
from runs.models import RunTask

ROWS_PER_QUERY = 10_000


@dataclass
class Scope:
    frame: Frame
    group: Group

    @property
    def place(self) -> dict[str, str]:
        """The fields by which clusterings and breakdowns are kept."""
        return {"area": self.group.area, "module": self.group.module}

    @cached_property
    def results(self) -> list[MetricResult]:
        return [result for each in self.frame.groups[self.group] for result in each.results]

    @cached_property
    def tasks(self) -> list[RunTask]:
        return list(dict.fromkeys(each.task for each in self.results))

    @cached_property
    def clusterings(self) -> dict[str, Clustering]:
        """The newest of each subject."""
        made = self.frame.report.clusterings.filter(is_complete=True, **self.place)
        return {each.subject: each for each in made}

    @cached_property
    def metadata_changes(self) -> int:
        editions = MetadataEdition.objects.filter(pk__in={t.benchmark_set_id for t in self.tasks})
        return sum(editions.values_list("number", flat=True))

    @cached_property
    def row_ids(self) -> dict[RunTask, list[int]]:
        return {task: sorted(task.rows().values_list("pk", flat=True)) for task in self.tasks}

    def row_batches(self) -> Iterator[tuple[RunTask, RowQuerySet]]:
        """Short queries, so that no cursor stays open. Tasks that share a set share rows."""
        for task, ids in self.row_ids.items():
            for start in range(0, len(ids), ROWS_PER_QUERY):
                some = ids[start : start + ROWS_PER_QUERY]
                yield task, task.rows_between(some[0], some[-1]).order_by("pk")
