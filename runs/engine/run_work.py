"""The part of one run that a shift holds."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine
from decimal import Decimal
from typing import Any

from aiohttp import ClientSession
from django.utils import translation

from catalog.calls import Answer
from catalog.clients.gate import Gate
from runs.engine.batch import Batch
from runs.engine.brake import Brake, Halted
from runs.engine.callers import Callers
from runs.engine.errors import error_message
from runs.engine.loading import Item, Load
from runs.engine.replies import Replies
from runs.engine.room import Room
from runs.engine.rows import SliceRows
from runs.models import Fetch, RunVersion

ROWS_BETWEEN_YIELDS = 10


class RunWork:
    def __init__(
        self,
        first: Load,
        budget: Decimal | None,
        batch: Callable[[], Batch],
        session: ClientSession,
        gates: defaultdict[str, Gate],
    ) -> None:
        self.run, self.batch = first.fetch.run, batch
        self.brake = Brake(budget)
        self.callers = Callers(session, gates, self.brake)
        self.replies = Replies(self._spawn, self._store_answer)
        self.loads: dict[int, Load] = {}
        self.failure: BaseException | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._rows_left: Counter[int] = Counter()
        self.unfetched: Counter[RunVersion] = Counter()
        self._fetched: Counter[int] = Counter()
        self._finished: Counter[int] = Counter()

    def begin(self, load: Load) -> None:
        self.loads[load.slice.pk] = load
        self._rows_left[load.slice.pk] = len(load.items)
        self.unfetched[load.fetch.version] += sum(not item.output_is_stored for item in load.items)
        self._spawn(self._feed(load))

    def count_fetched(self, fetch: Fetch) -> None:
        self.unfetched[fetch.version] -= 1
        self._fetched[fetch.version_id] += 1

    def describe(self, room: Room) -> None:
        for slice_id, load in self.loads.items():
            room.in_run[self.run.pk] += self._rows_left[slice_id]
            room.in_fetch[load.fetch.pk] += self._rows_left[slice_id]
        room.unfetched.update({version.pk: count for version, count in self.unfetched.items()})
        room.fetched.update(self._fetched)
        room.finished.update(self._finished)
        self._fetched.clear()
        self._finished.clear()
        if self.brake.is_on:
            room.closed_run_ids.add(self.run.pk)

    async def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for gate in self.callers.gates.values():
            gate.forget(self.brake)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """The caller has the run's language active, and the task inherits it."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and not isinstance(task.exception(), Halted):
            self.failure = self.failure or task.exception()

    def in_its_language(self) -> translation.override:
        return translation.override(self.run.language)

    def _store_answer(self, key: str, answer: Answer) -> None:
        self.batch().add_answer(self.run.pk, key, answer)

    async def _feed(self, load: Load) -> None:
        try:
            rows = SliceRows(self, load)
        except Exception as error:
            # Such as an extra that this machine lacks. No row is to blame.
            self.brake.pause(error_message(error))
            return
        items, load.items = load.items, []
        for number, item in enumerate(items, 1):
            self._spawn(self._finish(rows, item))
            # Rows that call nothing never wait, and would keep the lease from being renewed.
            if number % ROWS_BETWEEN_YIELDS == 0:
                await asyncio.sleep(0)
        if not items:
            self._close(load)

    async def _finish(self, rows: SliceRows, item: Item) -> None:
        await rows.finish(item)
        load = rows.load
        self._finished[load.fetch.pk] += 1
        self._rows_left[load.slice.pk] -= 1
        if not self._rows_left[load.slice.pk]:
            self._close(load)

    def _close(self, load: Load) -> None:
        del self.loads[load.slice.pk], self._rows_left[load.slice.pk]
        self.batch().finished_slices.append(load.slice)
