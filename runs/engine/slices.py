"""Cutting a run into slices, and seeing that none is left."""

import logging
from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from catalog import bulk
from runs.models import Fetch, ModelReply, Run, Slice
from runs.signals import run_completed

SLICE_ROWS = 250
VECTOR_KEY_PREFIX = "v"

logger = logging.getLogger(__name__)


def cut(fetch_id: int, row_ids: Sequence[int], size: int, *, crashes: int = 0) -> None:
    parts = (row_ids[start : start + size] for start in range(0, len(row_ids), size))
    bulk.insert(
        Slice,
        "fetch_id first_row last_row is_done round crashes",
        [(fetch_id, part[0], part[-1], False, 0, crashes) for part in parts],
    )


def plan(run: Run) -> None:
    for task in run.tasks.prefetch_related("fetches"):
        row_ids = sorted(task.rows().values_list("pk", flat=True))
        for fetch in task.fetches.all():
            cut(fetch.pk, row_ids, SLICE_ROWS)


def reopen(slices: QuerySet[Slice]) -> None:
    slices.update(is_done=False, round=F("round") + 1, crashes=0)


def reopen_around(fetch: Fetch, results: QuerySet[Any]) -> None:
    """Reopen the slices that hold any of these outputs or cases."""
    inside = results.filter(row__gte=OuterRef("first_row"), row__lte=OuterRef("last_row"))
    reopen(fetch.slices.filter(Exists(inside)))


def complete_if_done(run: Run) -> None:
    """The caller holds the run's lock, so that only one transaction can see it end."""
    if run.is_active and not Slice.objects.filter(fetch__run=run, is_done=False).exists():
        run.state, run.finished_at = Run.State.COMPLETED, timezone.now()
        run.save(update_fields=["state", "finished_at"])
        ModelReply.objects.filter(run=run, key__startswith=VECTOR_KEY_PREFIX).delete()
        run_completed.send(Run, run=run)
        logger.info("Run %s completed", run.pk)
