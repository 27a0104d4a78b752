"""Admission to one endpoint, within this process's share of its limits."""

import asyncio
import math
from collections import deque
from collections.abc import Hashable, Iterable
from time import monotonic

BACK_OFF = 0.75
STALE_START_SECONDS = 0.25


class Gate:
    """Groups of callers take turns, so that a small run does not queue behind a large one."""

    def __init__(self, slots: int = 0) -> None:
        self.slots = slots
        self.in_flight = 0
        # Kept apart: passed back and forth between clocks, one time would creep forward.
        self.own_last_success = self.last_success_elsewhere = -math.inf
        # Rate-limited rounds since the last success.
        self.refusals = 0
        self._allowance = math.inf
        self._backed_off_at = -math.inf
        self._valid_until = math.inf
        self._starts: deque[float] | None = None
        self._waiting: dict[Hashable, deque[asyncio.Future[None]]] = {}
        self._timer: asyncio.TimerHandle | None = None

    @property
    def last_success(self) -> float:
        return max(self.own_last_success, self.last_success_elsewhere)

    @property
    def waiting(self) -> int:
        return sum(map(len, self._waiting.values()))

    @property
    def unused_starts(self) -> int:
        return len(self._starts or ())

    def grant(self, slots: int, starts: Iterable[float] | None, valid_until: float) -> None:
        """`starts` are further times at which a call may start, or None without a rate limit."""
        self.slots, self._valid_until = slots, valid_until
        self._starts = None if starts is None else deque([*(self._starts or ()), *starts])
        self._admit()

    async def enter(self, group: Hashable = None, *, first: bool = False) -> None:
        if not self._waiting and self._take_slot():
            return
        turn = asyncio.get_running_loop().create_future()
        queue = self._waiting.setdefault(group, deque())
        queue.insert(0 if first else len(queue), turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave()
            raise

    def leave(self) -> None:
        self.in_flight -= 1
        self._admit()

    def forget(self, group: Hashable) -> None:
        """Drop a group whose callers have been cancelled."""
        self._waiting.pop(group, None)

    def succeeded(self) -> None:
        self.own_last_success, self.refusals = monotonic(), 0
        self._allowance += 1 / self._allowance

    def rate_limited(self) -> None:
        # The calls that were refused together count once.
        if monotonic() - self._backed_off_at >= 0.5:
            self._backed_off_at = monotonic()
            self.refusals += 1
            # Two, so that one row which is always refused cannot hold up the rest.
            self._allowance = max(2, min(self._allowance, self.slots) * BACK_OFF)

    def _take_slot(self) -> bool:
        now = monotonic()
        if self.in_flight + 1 > min(self.slots, self._allowance) or now > self._valid_until:
            return False
        if self._starts is not None and not self._take_start(self._starts, now):
            return False
        self.in_flight += 1
        return True

    def _take_start(self, starts: deque[float], now: float) -> bool:
        while starts and starts[0] < now - STALE_START_SECONDS:
            starts.popleft()  # Saved up, they would make a burst.
        if starts and starts[0] <= now:
            starts.popleft()
            return True
        if starts:
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(starts[0] - now, self._admit)
        return False

    def _admit(self) -> None:
        while self._waiting:
            group, queue = next(iter(self._waiting.items()))
            if not queue[0].cancelled():
                if not self._take_slot():
                    return
                queue[0].set_result(None)
            queue.popleft()
            del self._waiting[group]
            if queue:
                self._waiting[group] = queue
