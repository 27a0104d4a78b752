"""What a run stored.

The large tables have no database-level foreign keys. They would cost a look-up for each row
inserted, and make deleting a run one long transaction: `runs.deletion` clears them in steps.
"""

from typing import Any

from django.db import models

from catalog.models import OutputFile, Row
from catalog.models.fields import VerbatimJSONField, json_field
from catalog.models.pricing import Metered
from runs.models.run import Run
from runs.models.snapshot import RunMetric, RunModel, RunTask, RunVersion

_UNCHECKED: dict[str, Any] = {"db_constraint": False, "db_index": False}


class Fetch(models.Model):
    """One task's outputs from one version."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="fetches")
    task = models.ForeignKey(RunTask, models.CASCADE, related_name="fetches")
    version = models.ForeignKey(RunVersion, models.CASCADE, related_name="fetches")
    output_file = models.ForeignKey(OutputFile, models.SET_NULL, null=True, related_name="fetches")
    output_keys = json_field(default=list)
    fetched = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["task", "version"], name="one_fetch")]

    def __str__(self) -> str:
        return f"{self.task} × {self.version}"


class Scoring(models.Model):
    """One metric's cases for one fetch, with running totals."""

    fetch = models.ForeignKey(Fetch, models.CASCADE, related_name="scorings")
    metric = models.ForeignKey(RunMetric, models.CASCADE, related_name="scorings")
    scored = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)
    score_sum = models.FloatField(default=0)

    class Meta:
        ordering = ["id"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["fetch", "metric"], name="one_scoring")]

    def __str__(self) -> str:
        return f"{self.fetch}: {self.metric}"

    @property
    def mean(self) -> float | None:
        # Rounded, because the order of the additions varies from run to run.
        return round(self.score_sum / self.scored, 10) if self.scored else None


class Output(models.Model):
    fetch = models.ForeignKey(Fetch, models.DO_NOTHING, related_name="outputs", **_UNCHECKED)
    row = models.ForeignKey(Row, models.DO_NOTHING, related_name="+", **_UNCHECKED)
    latency_ms = models.PositiveIntegerField(null=True)
    # Blank when the fetch worked.
    error = models.TextField(blank=True)
    # An object scored later must spell as it did when it arrived.
    values = VerbatimJSONField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["fetch", "row"], name="one_output")]

    def __str__(self) -> str:
        return f"{self.fetch_id}/{self.row_id}"


class CaseQuerySet(models.QuerySet["Case"]):
    def correct(self, metric: RunMetric) -> "CaseQuerySet":
        return self.filter(score__gte=metric.lowest_correct_score)

    def incorrect(self, metric: RunMetric) -> "CaseQuerySet":
        return self.filter(score__lt=metric.lowest_correct_score)

    def errored(self) -> "CaseQuerySet":
        return self.filter(score=None)


class Case(models.Model):
    """Narrow, so that a million are quick to count. An error has no score."""

    scoring = models.ForeignKey(Scoring, models.DO_NOTHING, related_name="cases", **_UNCHECKED)
    row = models.ForeignKey(Row, models.DO_NOTHING, related_name="+", **_UNCHECKED)
    score = models.FloatField(null=True)

    objects = CaseQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["scoring", "row"], name="one_case")]
        indexes = [models.Index(fields=["scoring", "score", "row"], name="case_score")]

    def __str__(self) -> str:
        return f"{self.scoring_id}/{self.row_id}"


class CaseDetail(models.Model):
    """A case's words, when it has any. If the fetch failed, the error is on the output."""

    scoring = models.ForeignKey(Scoring, models.DO_NOTHING, related_name="details", **_UNCHECKED)
    row = models.ForeignKey(Row, models.DO_NOTHING, related_name="+", **_UNCHECKED)
    reason = models.TextField(blank=True)
    error = models.TextField(blank=True)
    # The model's reply, kept when it could not be read.
    raw_reply = models.TextField(blank=True)
    extras = json_field(default=dict)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["scoring", "row"], name="one_case_detail")]

    def __str__(self) -> str:
        return f"{self.scoring_id}/{self.row_id}"


class Call(Metered):
    """One attempt to reach a version or an evaluation model. Retry deletes none of these."""

    fetch = models.ForeignKey(Fetch, models.DO_NOTHING, related_name="calls", **_UNCHECKED)
    row = models.ForeignKey(Row, models.DO_NOTHING, related_name="+", **_UNCHECKED)
    # Null for a call to the fetch's version.
    model = models.ForeignKey(
        RunModel, models.DO_NOTHING, null=True, related_name="calls", **_UNCHECKED
    )
    # A `catalog.calls.Outcome`.
    outcome = models.CharField(max_length=10)
    streamed = models.BooleanField(default=False)
    # A version's whole reply as JSON text, so that its tokens can be counted again.
    reply = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["fetch", "model", "row"], name="call_fetch")]

    def __str__(self) -> str:
        return f"{self.fetch_id}/{self.row_id}"
