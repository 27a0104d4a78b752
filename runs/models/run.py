from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.models import Application, Criteria
from catalog.models.fields import bounded_decimal, json_field


class RunQuerySet(models.QuerySet["Run"]):
    def active(self) -> "RunQuerySet":
        return self.filter(state__in=Run.ACTIVE)

    def unfinished(self) -> "RunQuerySet":
        return self.exclude(state=Run.State.COMPLETED)


class Run(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        PAUSED = "paused", _("Paused")
        STOPPED = "stopped", _("Stopped")
        UPDATING = "updating", _("Updating")
        COMPLETED = "completed", _("Completed")

    ACTIVE = (State.QUEUED, State.RUNNING, State.UPDATING)

    name = models.CharField(_("name"), max_length=200)
    application = models.ForeignKey(
        Application, models.SET_NULL, null=True, related_name="runs", verbose_name=_("application")
    )
    criteria = models.ForeignKey(
        Criteria, models.SET_NULL, null=True, related_name="runs", verbose_name=_("criteria")
    )
    application_name = models.CharField(_("application"), max_length=200)
    criteria_name = models.CharField(_("criteria"), max_length=200)
    # The application's: reasons and errors are stored in it.
    language = models.CharField(max_length=10)
    currency = models.CharField(max_length=3)

    # As given to `launch.start_run`, for Run again.
    choices = json_field(default=dict)
    sample_size = models.PositiveIntegerField(_("trial rows"), null=True)
    spending_cap = bounded_decimal(_("spending cap"), 10**9 - 1, null=True, blank=True)
    # The metrics that its Criteria had at launch and that it has not scored with since.
    left_out_metric_ids = json_field(default=list)
    max_error_rate = bounded_decimal(_("permitted error rate (%)"), 100)
    limits_are_frozen = models.BooleanField(default=False)

    state = models.CharField(
        _("state"), max_length=20, choices=State, default=State.QUEUED, db_index=True
    )
    pause_reason = models.TextField(blank=True)
    created_by = models.CharField(_("started by"), max_length=150, blank=True)
    # Who last set it going, and so caused its next report revision.
    continued_by = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(_("started"), auto_now_add=True)
    # When it was last set going and how much was done by then, for the time left.
    continued_at = models.DateTimeField(null=True)
    done_before = models.PositiveBigIntegerField(default=0)
    finished_at = models.DateTimeField(_("finished"), null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def is_trial(self) -> bool:
        return self.sample_size is not None

    def covers_part_of_criteria(self) -> bool:
        return bool(self.left_out_metric_ids)
