import datetime as dt

from django.db import models
from django.utils import timezone
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from catalog import secrets
from catalog.models import Criteria, Job, Version
from catalog.models.fields import bounded_decimal
from runs.models.run import Run


class RunSchedule(models.Model):
    """When a Criteria runs by itself. `runs.schedules` keeps a django-q2 schedule in step."""

    class Frequency(models.TextChoices):
        HOURLY = "hourly", _("Every hour")
        DAILY = "daily", _("Every day")
        WEEKLY = "weekly", _("Every week")

    criteria = models.OneToOneField(
        Criteria, models.CASCADE, related_name="schedule", verbose_name=_("criteria")
    )
    is_on = models.BooleanField(_("run on this schedule"), default=True)
    frequency = models.CharField(
        _("how often"), max_length=20, choices=Frequency, default=Frequency.DAILY
    )
    weekday = models.PositiveSmallIntegerField(_("day of the week"), choices=WEEKDAYS, default=0)
    # On the site's clock. An hourly schedule takes the minute alone.
    time = models.TimeField(_("time of day"), default=dt.time(6))
    versions = models.ManyToManyField(Version, related_name="+", verbose_name=_("versions"))
    spending_cap = bounded_decimal(_("spending cap"), 10**9 - 1, null=True, blank=True)
    encrypted_webhook = models.TextField(blank=True, editable=False)
    # Where its author reached the site, for links when EVALSITE_URL is not set.
    site_url = models.CharField(max_length=500, blank=True, editable=False)

    class Meta:
        verbose_name = _("schedule")
        verbose_name_plural = _("schedules")

    def __str__(self) -> str:
        return str(self.criteria)

    @property
    def webhook(self) -> str:
        return secrets.decrypt(self.encrypted_webhook)["url"] if self.encrypted_webhook else ""

    def set_webhook(self, url: str) -> None:
        self.encrypted_webhook = secrets.encrypt({"url": url}) if url else ""

    def next_time(self, after: dt.datetime) -> dt.datetime:
        """A time that the clocks skip falls an hour later, and one that they repeat counts once."""
        zone = timezone.get_default_timezone()
        local = after.astimezone(zone)
        if self.frequency == self.Frequency.HOURLY:
            start = local.replace(minute=self.time.minute, second=0, microsecond=0)
            times = [start.astimezone(dt.UTC) + dt.timedelta(hours=n) for n in range(3)]
        else:
            days = [local.date() + dt.timedelta(days=n) for n in range(8)]
            if self.frequency == self.Frequency.WEEKLY:
                days = [day for day in days if day.weekday() == self.weekday]
            times = [dt.datetime.combine(day, self.time, zone).astimezone(dt.UTC) for day in days]
        return next(time for time in times if time > after)


class Firing(models.Model):
    """One time that a schedule came due: the run that it started, or why there is none."""

    schedule = models.ForeignKey(RunSchedule, models.CASCADE, related_name="firings")
    due_at = models.DateTimeField()
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="firing")
    refusal = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["schedule", "due_at"], name="one_firing")]

    def __str__(self) -> str:
        return f"{self.schedule_id} at {self.due_at}"


class Delivery(models.Model):
    """A message to a schedule's webhook. `reports.webhook` writes and sends it."""

    class Event(models.TextChoices):
        PAUSED = "paused", _("Pause")
        COMPLETED = "completed", _("Verdict")
        REFUSED = "refused", _("Not started")

    firing = models.ForeignKey(Firing, models.CASCADE, related_name="deliveries")
    event = models.CharField(max_length=20, choices=Event)
    # Kept, because the run forgets it when it is resumed.
    pause_reason = models.TextField(blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    delivered_at = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["firing", "event"], name="one_delivery")]

    def __str__(self) -> str:
        return f"{self.firing_id}: {self.event}"

    @property
    def failure(self) -> str:
        return self.error or (self.job.error if self.job else "")
