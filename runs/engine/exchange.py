"""A shift's one transaction: renew the lease, store results, and take more work and call slots."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal

from django.apps import apps
from django.db import connection, transaction

from catalog import bulk
from catalog.calls import Answer
from catalog.limits import Demand, Share, share_out
from catalog.models import Endpoint, Worker
from runs.engine import leases, slices
from runs.engine.batch import KEYS_PER_QUERY, Batch
from runs.engine.loading import Load, load
from runs.engine.room import Room
from runs.models import ModelReply, Run, Shift, Slice
from runs.spending import known_spending


@dataclass
class Request:
    number: int
    batch: Batch
    run_ids: set[int]
    held_slice_ids: set[int]
    room: Room
    # Model requests that it wants to make, by run id.
    claims: dict[int, list[str]]
    # By the endpoint's load key.
    demands: dict[str, Demand]
    is_repeat: bool = False


@dataclass
class Response:
    active_run_ids: set[int] = field(default_factory=set)
    paused_run_ids: set[int] = field(default_factory=set)
    loads: list[Load] = field(default_factory=list)
    # What is left under the cap, for each capped run that the shift has just joined.
    budgets: dict[int, Decimal] = field(default_factory=dict)
    # An answer, or None if the shift is to ask. A key that another shift is asking is absent.
    claims: dict[int, dict[str, Answer | None]] = field(default_factory=dict)
    endpoints: dict[str, Endpoint] = field(default_factory=dict)
    shares: dict[str, Share] = field(default_factory=dict)


def exchange(shift_id: int, request: Request) -> Response:
    """Safe to repeat after a database error, whether or not the first try was committed."""
    response = Response()
    with transaction.atomic():
        _drop_locks_if_frozen()
        shift = leases.renew(shift_id)
        worker = None if not shift.worker or shift.worker.is_stopping else shift.worker
        is_new = shift.batch < request.number
        if is_new:
            request.batch.insert()
            Shift.objects.filter(pk=shift_id).update(batch=request.number)
        runs = _lock_runs(request.run_ids, worker, shift_id)
        if is_new:
            request.batch.settle(shift_id, runs)
        if request.is_repeat:
            shift.slices.exclude(pk__in=request.held_slice_ids).update(shift=None)
        if request.batch.finished_slices:
            for run_id in request.run_ids & runs.keys():
                slices.complete_if_done(runs[run_id])
        taken = _take_slices(shift_id, worker, runs, request.room) if worker else []
        for run_id, keys in request.claims.items():
            response.claims[run_id] = _claim(shift_id, run_id, keys)
        _share_endpoints(shift_id, request.demands, response)
    response.active_run_ids = {pk for pk, run in runs.items() if run.is_active and worker}
    response.paused_run_ids = {
        pk for pk, run in runs.items() if run.state == Run.State.PAUSED and worker
    }
    response.loads = load(taken) if taken else []
    for run in {each.fetch.run for each in response.loads}:
        if run.spending_cap is not None and run.pk not in request.run_ids:
            response.budgets[run.pk] = run.spending_cap - known_spending(run)
    return response


def _lock_runs(held: set[int], worker: Worker | None, shift_id: int) -> dict[int, Run]:
    """All at once and in order, so that no two shifts can wait for each other."""
    wanted = leases.open_fetches(worker, shift_id).values_list("run", flat=True) if worker else ()
    runs = Run.objects.filter(pk__in=held.union(wanted)).select_for_update(no_key=True)
    return {run.pk: run for run in runs.order_by("pk")}


def _take_slices(shift_id: int, worker: Worker, runs: dict[int, Run], room: Room) -> list[Slice]:
    fetches = leases.open_fetches(worker, shift_id).filter(run__in={*runs} - room.closed_run_ids)
    found = list(fetches.values_list("pk", "run", "version", "version__source__concurrency"))
    free = leases.free_slices()
    taken: list[Slice] = []
    if found and room.is_empty:
        suspects = free.filter(fetch__in=fetches, crashes__gte=leases.ALONE_AFTER_CRASHES)
        taken = leases.take(shift_id, suspects, 1)
    if not taken:
        free = free.filter(crashes__lt=leases.ALONE_AFTER_CRASHES)
        for fetch_id, run_id, version_id, concurrency in found:
            rows = room.rows_for(run_id, version_id, fetch_id, concurrency or 1)
            if rows > 0:
                count = math.ceil(rows / slices.SLICE_ROWS)
                more = leases.take(shift_id, free.filter(fetch=fetch_id), count)
                room.fill(run_id, version_id, fetch_id, len(more) * slices.SLICE_ROWS)
                taken += more
    begun = {each.fetch_id for each in taken}
    for run in {runs[run_id] for fetch_id, run_id, *_rest in found if fetch_id in begun}:
        if run.state == Run.State.QUEUED:
            run.state = Run.State.RUNNING
            run.save(update_fields=["state"])
    return taken


def _claim(shift_id: int, run_id: int, keys: list[str]) -> dict[str, Answer | None]:
    claims: dict[str, Answer | None] = dict.fromkeys(keys)
    new = set(keys)
    for start in range(0, len(keys), KEYS_PER_QUERY):
        known = ModelReply.objects.filter(run=run_id, key__in=keys[start : start + KEYS_PER_QUERY])
        for key, claimed_by, text, error in known.values_list("key", "claimed_by", "text", "error"):
            new.remove(key)
            if claimed_by is None:
                claims[key] = Answer(text, error)
            elif claimed_by != shift_id:
                del claims[key]
    rows = [(run_id, key, shift_id, "", "") for key in new]
    bulk.insert(ModelReply, "run_id key claimed_by text error", rows)
    return claims


def _endpoints(keys: Collection[str]) -> dict[str, Endpoint]:
    pairs = [key.split(":") for key in keys]
    return {
        endpoint.load_key: endpoint
        for name in {name for name, _pk in pairs}
        for endpoint in apps.get_model("catalog", name).objects.filter(
            pk__in=[pk for kind, pk in pairs if kind == name]
        )
    }


def _share_endpoints(shift_id: int, demands: dict[str, Demand], response: Response) -> None:
    response.endpoints = _endpoints(demands)
    for key, endpoint in sorted(response.endpoints.items()):
        response.shares[key] = share_out(endpoint, str(shift_id), demands[key])


def _drop_locks_if_frozen() -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = '10s'")
