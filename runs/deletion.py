"""What follows when a run, a version or a benchmark set is deleted."""

from typing import Any

from django.db.models import ProtectedError
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver
from django.utils.translation import gettext as _

from catalog.background import enqueue
from catalog.models import (
    BenchmarkSet,
    Job,
    Version,
)
from runs import control, jobs
from runs.models import Run, Scoring


def why_not_deletable(run: Run) -> str:
    if run.is_active or control.is_being_worked(run):
        return _("“%(name)s” is still running. Stop it first.") % {"name": run.name}
    return ""


@receiver(pre_delete, sender=Run)
def _queue_clearing(instance: Run, **_signal: Any) -> None:
    if reason := why_not_deletable(instance):
        raise ProtectedError(reason, {instance})
    fetch_ids = list(instance.fetches.values_list("pk", flat=True))
    scoring_ids = list(Scoring.objects.filter(fetch__run=instance).values_list("pk", flat=True))
    enqueue(jobs.clear_results, instance.pk, fetch_ids, scoring_ids, lane=Job.Lane.ANALYSIS)


@receiver(post_delete, sender=Run)
@receiver(post_delete, sender=Version)
@receiver(post_delete, sender=BenchmarkSet)
def _queue_pruning(**_signal: Any) -> None:
    enqueue(jobs.prune, lane=Job.Lane.ANALYSIS)
