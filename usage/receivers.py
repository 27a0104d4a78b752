from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from runs.models import Run
from runs.signals import run_completed
from usage import jobs, posting, recounting
from usage.models import LedgerEntry
from usage.tallies import tally_run


@receiver(run_completed)
def summarize_completed_run(run: Run, **_: Any) -> None:
    jobs.queue_summary(run)


@receiver(pre_delete, sender=Run)
def keep_spending(instance: Run, **_: Any) -> None:
    if posting.runs_to_post().filter(pk=instance.pk).exists():
        recounting.finish(instance)
        # A deletion in steps may signal again, once the calls are gone.
        if tallies := tally_run(instance):
            posting.replace_entries(instance, tallies)
    LedgerEntry.objects.filter(run_id=instance.pk).update(run_name=instance.name)
