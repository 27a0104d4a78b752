"""A generation's writes, each of which happens once and never after Stop."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from catalog.background import JobInterrupted, report_progress
from catalog.models import Generation, Job


@contextmanager
def step(job: Job, generation: Generation) -> Iterator[None]:
    """A transaction that only the chain's latest job, while it is running, can enter."""
    with transaction.atomic():
        if not Generation.objects.select_for_update().filter(pk=generation.pk, job=job).first():
            raise JobInterrupted
        report_progress(job, 0)
        yield
