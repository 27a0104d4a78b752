"""A shift: one process's event loop, working slices of any runs until none is left."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from time import monotonic

from aiohttp import ClientSession
from django.db import InterfaceError, OperationalError, connection

from catalog.clients.gate import Gate
from catalog.clients.http import open_session
from catalog.limits import EXCHANGE_SECONDS, Demand
from catalog.models import Version
from runs.engine.batch import Batch
from runs.engine.exchange import Request, Response, exchange
from runs.engine.leases import ALONE_AFTER_CRASHES
from runs.engine.room import Room
from runs.engine.run_work import RunWork

HURRIED_SECONDS = 0.02

logger = logging.getLogger(__name__)


class ShiftLoop:
    def __init__(self, shift_id: int, session: ClientSession) -> None:
        self.shift_id, self.session = shift_id, session
        self.batch = Batch()
        self.gates: defaultdict[str, Gate] = defaultdict(Gate)
        self.works: dict[int, RunWork] = {}
        self.sharing: set[str] = set()

    async def run(self, database: ThreadPoolExecutor, is_alive: Callable[[], None]) -> None:
        for number in count(1):
            started = monotonic()
            request = await self._request(number)
            response = await self._exchange(database, request, is_alive)
            self._apply(response)
            if not self.works:
                return
            # New rows wait for an exchange to give them slots, unless calls are queueing already.
            is_idle = not any(gate.waiting for gate in self.gates.values())
            pause = HURRIED_SECONDS if response.loads and is_idle else EXCHANGE_SECONDS
            await asyncio.sleep(max(HURRIED_SECONDS, started + pause - monotonic()))

    async def _exchange(
        self, database: ThreadPoolExecutor, request: Request, is_alive: Callable[[], None]
    ) -> Response:
        loop = asyncio.get_running_loop()
        while True:
            is_alive()
            try:
                return await loop.run_in_executor(database, exchange, self.shift_id, request)
            except (OperationalError, InterfaceError) as error:
                if not request.is_repeat:
                    logger.warning("Waiting for the database: %s", error)
                request.is_repeat = True
                await loop.run_in_executor(database, close_connection)
                await asyncio.sleep(0.5)

    async def _request(self, number: int) -> Request:
        run_ids, room = set(self.works), Room()
        for work in list(self.works.values()):
            if work.failure:
                raise work.failure
            if work.brake.has_halted:
                await work.cancel()
                self.batch.released_run_ids.add(work.run.pk)
            if work.brake.pause_reason and not work.brake.is_announced:
                self.batch.pause_reasons[work.run.pk] = work.brake.pause_reason
                work.brake.is_announced = True
        for run_id, work in list(self.works.items()):
            work.describe(room)
            if run_id in self.batch.released_run_ids:
                del self.works[run_id]
        held = [load.slice for work in self.works.values() for load in work.loads.values()]
        room.is_empty = not held
        room.is_closed = any(each.crashes >= ALONE_AFTER_CRASHES for each in held)
        claims = {pk: [*w.replies.unclaimed] for pk, w in self.works.items() if not w.brake.is_on}
        batch, self.batch = self.batch, Batch()
        held_ids = {each.pk for each in held}
        return Request(number, batch, run_ids, held_ids, room, claims, self._demands())

    def _demands(self) -> dict[str, Demand]:
        """Counting the calls that will reach a gate before the next exchange."""
        coming: Counter[str] = Counter()
        for work in self.works.values():
            for snapshot, calls in (work.unfetched + work.replies.unclaimed_by_model()).items():
                if snapshot.source and snapshot.kind != Version.Kind.UPLOADED:
                    coming[snapshot.source.load_key] += calls
        demands = {}
        for key in {*coming, *self.gates}:
            demand = Demand.at(self.gates[key], coming[key])
            # One more exchange after it falls idle hands its last slots back.
            if demand.wanted or demand.holding or key in self.sharing:
                demands[key] = demand
        self.sharing = {key for key, each in demands.items() if each.wanted or each.holding}
        return demands

    def _apply(self, response: Response) -> None:
        for load in response.loads:
            run_id = load.fetch.run_id
            if run_id not in self.works:
                budget = response.budgets.get(run_id)
                self.works[run_id] = RunWork(
                    load, budget, lambda: self.batch, self.session, self.gates
                )
            with self.works[run_id].in_its_language():
                self.works[run_id].begin(load)
        for run_id, work in list(self.works.items()):
            if run_id not in response.active_run_ids:
                work.brake.halt(wait_for_calls=run_id in response.paused_run_ids)
            with work.in_its_language():
                work.callers.refresh_secrets(response.endpoints)
                work.replies.settle(response.claims.get(run_id, {}))
            if not work.loads and not self.batch.finished_slices:
                del self.works[run_id]
        for key, share in response.shares.items():
            share.grant_to(self.gates[key])


def close_connection() -> None:
    connection.close()


async def work(shift_id: int, is_alive: Callable[[], None]) -> None:
    """Raises `LeaseLost`."""
    with ThreadPoolExecutor(1) as database:
        async with open_session() as session:
            loop = ShiftLoop(shift_id, session)
            try:
                await loop.run(database, is_alive)
            finally:
                for unfinished in loop.works.values():
                    await unfinished.cancel()
                database.submit(close_connection)
