from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from catalog.models import Job
from catalog.models.fields import json_field
from runs.models import Run


class Report(models.Model):
    """A list needs no further query after `select_related("report__latest", "report__job")`."""

    class State(models.TextChoices):
        BUILDING = "building", _("Building")
        READY = "ready", _("Ready")
        UPDATING = "updating", _("Updating")
        FAILED = "failed", _("Failed")

    run = models.OneToOneField(Run, models.CASCADE, related_name="report")
    latest = models.OneToOneField("Revision", models.SET_NULL, null=True, related_name="+")
    # The last one queued to build it.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        verbose_name = _("run report")
        default_permissions = ("view",)
        permissions = [("review", "Can mark cases and sign off versions")]

    def __str__(self) -> str:
        return str(self.run)

    def get_absolute_url(self) -> str:
        return reverse("reports:summary", args=[self.run_id])

    @property
    def is_behind(self) -> bool:
        """The run's last completion has no revision yet."""
        finished_at = self.run.finished_at
        return not self.latest or bool(finished_at and self.latest.completed_at < finished_at)

    @property
    def state(self) -> "Report.State":
        # Derived, because a job whose worker keeps dying fails without running any of our code.
        if self.is_behind and not (self.job and self.job.is_unfinished):
            return self.State.FAILED
        if not self.latest:
            return self.State.BUILDING
        return self.State.UPDATING if self.is_behind or self.run.is_active else self.State.READY


class RunEnd(models.Model):
    """One completion of a run.

    Only errored cases are ever deleted, and new ones have higher ids. So the scored cases up to
    `last_case_id` stay exactly those of this completion, whatever the run does next.
    """

    completed_at = models.DateTimeField()
    caused_by = models.CharField(max_length=150, blank=True)
    last_case_id = models.PositiveBigIntegerField()
    # The run covered only part of its Criteria.
    is_partial = models.BooleanField()

    class Meta:
        abstract = True


class Completion(RunEnd):
    """Waits for its revision, which replaces it in one transaction."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="completions")
    last_detail_id = models.PositiveBigIntegerField()
    # [[scoring id, errors, mean], ...]
    totals = json_field()

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.report_id} at {self.completed_at}"


class Revision(RunEnd):
    """Never changes. Its limits are the run's and its metrics', frozen before the first one."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    # [{"version": RunVersion id, "name": ..., "module": ..., "verdict": ...}, ...]
    verdicts = json_field()

    class Meta:
        ordering = ["number"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["report", "number"], name="revision_number")]

    def __str__(self) -> str:
        return f"{self.report_id}.{self.number}"

    @property
    def is_latest(self) -> bool:
        return self.report.latest_id == self.pk
