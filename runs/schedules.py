"""Runs that start by themselves, on django-q2 schedules."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_q.models import Schedule as Timer

from catalog.background import enqueue
from catalog.models import Job
from runs.choices import Choices, RunError
from runs.launch import start_run
from runs.models import Firing, Run, RunSchedule
from runs.signals import start_refused

TIMER_TYPES: dict[str, str] = {
    RunSchedule.Frequency.HOURLY: Timer.HOURLY,
    RunSchedule.Frequency.DAILY: Timer.DAILY,
    RunSchedule.Frequency.WEEKLY: Timer.WEEKLY,
}


def _timer_name(schedule: RunSchedule) -> str:
    return f"run-schedule-{schedule.pk}"


def _timer(schedule: RunSchedule) -> QuerySet[Timer]:
    return Timer.objects.filter(name=_timer_name(schedule))


def set_timer(schedule: RunSchedule) -> None:
    """Call it in the transaction that saves the schedule."""
    _timer(schedule).delete()
    if schedule.is_on:
        Timer.objects.create(
            name=_timer_name(schedule),
            func=f"{__name__}.{come_due.__name__}",
            args=str(schedule.pk),
            intended_date_kwarg="due",
            schedule_type=TIMER_TYPES[schedule.frequency],
            next_run=schedule.next_time(timezone.now()),
        )


def remove_timer(instance: RunSchedule, **_signal: Any) -> None:
    _timer(instance).delete()


def next_due(schedule: RunSchedule) -> datetime | None:
    return _timer(schedule).values_list("next_run", flat=True).first()


def blocking_run(schedule: RunSchedule) -> Run | None:
    """Its own run that has not ended. One that somebody stopped has."""
    going = Run.objects.filter(state__in=[*Run.ACTIVE, Run.State.PAUSED])
    return going.filter(firing__schedule=schedule).first()


def choices_of(schedule: RunSchedule, version_ids: list[int]) -> Choices:
    """Tasks and metrics are those that the Criteria has at the time."""
    return Choices.everything(schedule.criteria, version_ids, spending_cap=schedule.spending_cap)


def come_due(schedule_id: int, due: str) -> None:
    """django-q2 runs this in a process that is meant for other work, so it only queues a job."""
    enqueue(fire, schedule_id, due, lane=Job.Lane.REPORTS)


@transaction.atomic
def fire(job: Job, schedule_id: int, due: str) -> None:
    # The lock makes machines take turns, so the second sees the run of the first.
    locked = RunSchedule.objects.select_for_update(no_key=True)
    if not (schedule := locked.filter(pk=schedule_id, is_on=True).first()):
        return
    due_at = datetime.fromisoformat(due)
    firing, is_new = Firing.objects.get_or_create(schedule=schedule, due_at=due_at)
    if not is_new:
        return
    with translation.override(schedule.criteria.application.language):
        try:
            firing.run = _start(schedule)
        except RunError as error:
            firing.refusal = str(error)
    firing.save()
    last_refusal = schedule.firings.exclude(pk=firing.pk).values_list("refusal", flat=True).first()
    if firing.refusal and firing.refusal != last_refusal:
        start_refused.send(Firing, firing=firing)
    # django-q2 adds a day to the last time, which drifts for good once the clocks skip that time.
    _timer(schedule).update(next_run=schedule.next_time(max(due_at, timezone.now())))


def _start(schedule: RunSchedule) -> Run:
    if earlier := blocking_run(schedule):
        is_paused = earlier.state == Run.State.PAUSED
        paused, going = _("“%(run)s” was still paused."), _("“%(run)s” was still running.")
        raise RunError((paused if is_paused else going) % {"run": earlier})
    choices = choices_of(schedule, list(schedule.versions.values_list("pk", flat=True)))
    name = _("Scheduled %(time)s") % {"time": f"{timezone.localtime():%Y-%m-%d %H:%M}"}
    return start_run(schedule.criteria, choices, name=name)
