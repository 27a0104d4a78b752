"""What a revision counted, so that no page has to count cases."""

from functools import cached_property

from django.db import models

from catalog.models.fields import json_field
from reports import verdict as rules
from reports.compare import Cells
from reports.models.report import Revision
from runs.models import RunMetric, RunTask, RunVersion, Scoring


class MetricResult(models.Model):
    """One version on one metric."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="results")
    scoring = models.ForeignKey(Scoring, models.CASCADE, related_name="+")
    scored = models.PositiveIntegerField()
    incorrect = models.PositiveIntegerField()
    errors = models.PositiveIntegerField()
    mean = models.FloatField(null=True)
    # A `MetricVerdict`.
    verdict = models.CharField(max_length=20)
    set_value = models.FloatField(null=True)
    # {"labels": [...], "counts": [[...], ...]}, expected by predicted. With too many labels, a
    # further line and column hold the rest.
    confusion = json_field(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.revision_id}/{self.scoring_id}"

    @cached_property
    def metric(self) -> RunMetric:
        return self.scoring.metric

    @cached_property
    def task(self) -> RunTask:
        return self.scoring.fetch.task

    @cached_property
    def version(self) -> RunVersion:
        return self.scoring.fetch.version

    @cached_property
    def counts(self) -> rules.Counts:
        return rules.Counts(self.scored, self.incorrect, self.errors)

    @property
    def is_over_limit(self) -> bool:
        return rules.is_over(self.counts.failure_rate, self.metric.max_failure_rate)

    @property
    def misses_minimum(self) -> bool:
        minimum = self.metric.min_value if self.confusion else None
        return rules.misses_minimum(self.set_value, minimum)

    @property
    def has_too_few_rows(self) -> bool:
        passes = self.verdict == rules.MetricVerdict.PASS
        return passes and rules.has_too_few_rows(self.counts, self.metric.max_failure_rate)


class PairResult(models.Model):
    """Two versions on one metric. Each pair is stored once, the earlier version as A."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="pairs")
    a = models.ForeignKey(Scoring, models.CASCADE, related_name="+")
    b = models.ForeignKey(Scoring, models.CASCADE, related_name="+")
    only_a = models.PositiveIntegerField()
    only_b = models.PositiveIntegerField()
    both_correct = models.PositiveIntegerField()
    both_incorrect = models.PositiveIntegerField()

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.revision_id}/{self.a_id}/{self.b_id}"

    @property
    def cells(self) -> Cells:
        return Cells(self.only_a, self.only_b, self.both_correct, self.both_incorrect)
