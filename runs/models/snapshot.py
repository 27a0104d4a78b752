"""The catalog as it was when a run started. Links back to it may be gone."""

from typing import Any

from django.db import models

from catalog.keys import Role
from catalog.models import Area, BenchmarkSet, EvaluationModel, Metric, Row, Task, Version
from catalog.models.benchmarks import RowQuerySet
from catalog.models.criteria import MetricSettings
from catalog.models.fields import json_field
from catalog.models.pricing import Priced, TokenCounted
from runs.models.run import Run


def protect_while_unfinished(collector: Any, field: Any, snapshots: Any, using: str) -> None:
    """What an unfinished run calls cannot be deleted."""
    if unfinished := snapshots.filter(run__in=Run.objects.unfinished()):
        raise models.ProtectedError("An unfinished run uses it.", {each.run for each in unfinished})
    models.SET_NULL(collector, field, snapshots, using)


class RunVersion(Priced, TokenCounted):
    run = models.ForeignKey(Run, models.CASCADE, related_name="versions")
    source = models.ForeignKey(
        Version, protect_while_unfinished, null=True, related_name="snapshots"
    )
    name = models.CharField(max_length=200)
    # Blank for a version of the whole application.
    module = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=20, choices=Version.Kind)
    # A `Connection` as JSON text, which keeps the order of the body's keys.
    connection = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class RunModel(Priced):
    run = models.ForeignKey(Run, models.CASCADE, related_name="models")
    source = models.ForeignKey(
        EvaluationModel, protect_while_unfinished, null=True, related_name="snapshots"
    )
    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=20, choices=EvaluationModel.Kind)
    config = json_field()
    rule_based = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class RunTask(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="tasks")
    source = models.ForeignKey(Task, models.SET_NULL, null=True, related_name="snapshots")
    name = models.CharField(max_length=200)
    area = models.CharField(max_length=20, choices=Area)
    sub_group = models.CharField(max_length=200, blank=True)
    module = models.CharField(max_length=200, blank=True)
    # The id stays after the set is deleted, since rows and metadata are kept by it.
    benchmark_set = models.ForeignKey(
        BenchmarkSet, models.DO_NOTHING, db_constraint=False, related_name="+"
    )
    benchmark_name = models.CharField(max_length=255)
    revision = models.PositiveIntegerField()
    columns = json_field()
    row_count = models.PositiveIntegerField()
    # A trial's row ids.
    sample = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    def columns_with(self, *roles: Role) -> list[str]:
        return [name for name, role in self.columns if role in roles]

    def rows(self) -> RowQuerySet:
        rows = Row.objects.at(self.benchmark_set_id, self.revision)
        return rows if self.sample is None else rows.filter(pk__in=self.sample)

    def rows_between(self, first_id: int, last_id: int) -> RowQuerySet:
        # The sum hides the set's indexes from SQLite, which would scan the whole set by them.
        rows = Row.objects.alias(in_set=models.F("benchmark_set") + 0)
        rows = rows.filter(in_set=self.benchmark_set_id).present_in(self.revision)
        if self.sample is None:
            return rows.filter(pk__range=(first_id, last_id))
        return rows.filter(pk__in=[pk for pk in self.sample if first_id <= pk <= last_id])


class RunMetric(MetricSettings):
    task = models.ForeignKey(RunTask, models.CASCADE, related_name="metrics")
    source = models.ForeignKey(Metric, models.SET_NULL, null=True, related_name="snapshots")
    model = models.ForeignKey(RunModel, models.CASCADE, null=True, related_name="metrics")
    signature = models.CharField(max_length=500)

    class Meta:
        ordering = ["position", "id"]
        default_permissions = ()

    @property
    def lowest_correct_score(self) -> float:
        """Scores are floats, so 0.3 must be compared with the float 0.3, not the decimal."""
        return float(self.pass_score)

    def is_correct(self, score: float | None) -> bool | None:
        return None if score is None else score >= self.lowest_correct_score
