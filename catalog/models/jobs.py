from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _


def lease_start() -> models.Expression:
    """A lease last renewed before this has expired. Machines share only the database's clock."""
    return Now() - timedelta(seconds=settings.LEASE_SECONDS)


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gte=lease_start(), is_stopping=False)


class Worker(models.Model):
    """One django-q2 cluster, started by `serve`, `worker` or `evaluate`."""

    host = models.CharField(_("machine"), max_length=255)
    pid = models.PositiveIntegerField(_("process"))
    run_processes = models.PositiveIntegerField(_("run processes"))
    lanes = models.JSONField(default=list)
    # A command's own workers serve its run alone.
    only_run_id = models.PositiveBigIntegerField(null=True)
    is_stopping = models.BooleanField(default=False)
    started_at = models.DateTimeField(_("started"), db_default=Now())
    seen_at = models.DateTimeField(_("last seen"), db_default=Now())

    objects = WorkerQuerySet.as_manager()

    class Meta:
        verbose_name = _("worker")
        verbose_name_plural = _("workers")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.host} ({self.pid})"

    @property
    def queue(self) -> str:
        return f"worker-{self.pk}"


class Job(models.Model):
    """Background work other than a run's calls. It is run again if its worker dies."""

    class Lane(models.TextChoices):
        """A worker has one process for each, so that no lane waits behind another."""

        REPORTS = "reports"
        ANALYSIS = "analysis"
        FILES = "files"  # Only `serve` has the uploads.

    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        SENT = "sent", _("Starting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Completed")
        FAILED = "failed", _("Failed")
        STOPPED = "stopped", _("Stopped")

    UNFINISHED = (State.QUEUED, State.SENT, State.RUNNING)

    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=list)
    lane = models.CharField(max_length=20, choices=Lane)
    # The run that it serves, if any: a command waits for these.
    run_id = models.PositiveBigIntegerField(null=True, db_index=True)
    language = models.CharField(max_length=10)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED, db_index=True)
    worker = models.ForeignKey(Worker, models.SET_NULL, null=True, related_name="jobs")
    crashes = models.PositiveIntegerField(default=0)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.function

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED
