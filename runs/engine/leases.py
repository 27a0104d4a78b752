"""Taking slices, giving them back, and taking them from shifts that died."""

import math

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from django_q.tasks import async_task

from catalog.limits import hand_back
from catalog.models import Worker
from catalog.models.jobs import lease_start
from runs.engine import slices
from runs.models import Fetch, ModelReply, Run, Shift, Slice

# A slice that keeps being in a dying process is worked alone, then split down to the row at fault.
ALONE_AFTER_CRASHES = 2
SPLIT_AFTER_CRASHES = 3
GIVE_UP_AFTER_CRASHES = 5
SPLIT_PARTS = 16


class LeaseLost(Exception):
    """The shift was taken for dead, and others have its work."""


def renew(shift_id: int) -> Shift:
    """Also locks the shift until the transaction ends, so that it cannot be reaped meanwhile."""
    if not Shift.objects.filter(pk=shift_id).update(renewed_at=Now()):
        raise LeaseLost
    return Shift.objects.select_related("worker").get(pk=shift_id)


def free_slices() -> QuerySet[Slice]:
    return Slice.objects.filter(is_done=False, shift=None)


def open_fetches(worker: Worker, shift_id: int = 0) -> QuerySet[Fetch]:
    """Fetches with a slice that this worker's shift may take."""
    runs = Run.objects.active()
    if worker.only_run_id:
        runs = runs.filter(pk=worker.only_run_id)
    # One shift at a time works a run with a spending cap, and so knows all that it spends.
    with_others = Slice.objects.filter(shift__in=Shift.objects.exclude(pk=shift_id))
    runs = runs.filter(Q(spending_cap=None) | ~Q(pk__in=with_others.values("fetch__run")))
    return Fetch.objects.filter(Exists(free_slices().filter(fetch=OuterRef("pk"))), run__in=runs)


def take(shift_id: int, candidates: QuerySet[Slice], count: int) -> list[Slice]:
    """The caller holds the run's lock."""
    taken = list(candidates.order_by("pk")[:count])
    Slice.objects.filter(pk__in=[each.pk for each in taken]).update(shift=shift_id)
    return taken


def close(finished: list[Slice]) -> None:
    for round_taken in {each.round for each in finished}:
        ids = [each.pk for each in finished if each.round == round_taken]
        Slice.objects.filter(pk__in=ids).update(shift=None, crashes=0, is_done=Q(round=round_taken))


def release(shift_id: int, run_id: int) -> None:
    Slice.objects.filter(shift=shift_id, fetch__run=run_id).update(shift=None)
    ModelReply.objects.filter(claimed_by=shift_id, run=run_id).delete()


@transaction.atomic
def end_shifts(shifts: QuerySet[Shift], *, crashed: bool) -> None:
    ending = list(shifts.select_for_update(of=["self"]).order_by("pk"))
    holders = {str(shift.pk) for shift in ending}
    for shift in ending:
        held = Slice.objects.filter(shift=shift)
        runs = Run.objects.filter(pk__in=held.values("fetch__run"))
        list(runs.select_for_update(no_key=True).order_by("pk"))
        if crashed:
            held.update(crashes=F("crashes") + 1)
            for suspect in held.filter(crashes__gte=SPLIT_AFTER_CRASHES):
                _split(suspect)
        ModelReply.objects.filter(claimed_by=shift.pk).delete()
        shift.delete()
    hand_back(holders)


def _split(suspect: Slice) -> None:
    rows = suspect.fetch.task.rows_between(suspect.first_row, suspect.last_row)
    row_ids = sorted(rows.values_list("pk", flat=True))
    if len(row_ids) > 1:
        size = math.ceil(len(row_ids) / SPLIT_PARTS)
        slices.cut(suspect.fetch_id, row_ids, size, crashes=SPLIT_AFTER_CRASHES)
        suspect.delete()


def reap() -> None:
    expired = Shift.objects.filter(Q(renewed_at__lt=lease_start()) | Q(worker=None))
    if expired.exists():
        end_shifts(expired, crashed=True)


def start_shifts(worker: Worker) -> None:
    """Put `worker`'s idle run processes to work, if there is any."""
    idle = worker.run_processes - worker.shifts.count()
    if idle > 0 and open_fetches(worker).exists():
        with transaction.atomic():
            for _process in range(idle):
                shift = Shift.objects.create(worker=worker)
                async_task("runs.jobs.work_shift", shift.pk, cluster=worker.queue)
