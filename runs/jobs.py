"""What django-q2 runs for a run."""

import faulthandler
import logging
import sys
from collections.abc import Callable

import uvloop

from catalog.models import Job
from runs import pruning
from runs.engine import leases, shift
from runs.models import Shift
from runs.quick import answers

# Longer than any wait for the database. A process that is stuck for so long ends itself.
STUCK_SECONDS = 120
logger = logging.getLogger(__name__)


def work_shift(shift_id: int) -> None:
    def is_alive() -> None:
        faulthandler.dump_traceback_later(STUCK_SECONDS, exit=True, file=sys.__stderr__ or 2)

    try:
        work(shift_id, is_alive)
    finally:
        faulthandler.cancel_dump_traceback_later()


def work(shift_id: int, is_alive: Callable[[], None] = lambda: None) -> None:
    mine = Shift.objects.filter(pk=shift_id)
    if not mine.filter(has_started=False).update(has_started=True):
        return  # Delivered twice, or too late.
    crashed = True
    try:
        uvloop.run(shift.work(shift_id, is_alive))
        crashed = False
    except leases.LeaseLost:
        logger.warning("Shift %s lost its lease, and other workers have its rows", shift_id)
    finally:
        leases.end_shifts(mine, crashed=crashed)


def clear_results(job: Job, run_id: int, fetch_ids: list[int], scoring_ids: list[int]) -> None:
    pruning.clear_results(run_id, fetch_ids, scoring_ids)


def prune(job: Job) -> None:
    pruning.prune()


def evaluate_upload(job: Job, quick_id: int, upload_id: str) -> None:
    answers.import_and_start(job, quick_id, upload_id)
