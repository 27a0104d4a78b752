"""A run's way to one endpoint, which pauses the run when calling on would be useless."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import monotonic
from typing import TypeVar

from django.utils.translation import gettext as _

from catalog.calls import Line, Record
from catalog.clients.errors import CallError, Failure
from catalog.clients.gate import Gate
from runs.engine.brake import Brake

ROWS_THAT_MEAN_DOWN = 20
ROWS_THAT_MEAN_REJECTED = 4
Result = TypeVar("Result")


@dataclass
class Health:
    """How an endpoint has treated a run since it last answered."""

    name: str
    last_answered_start: float = 0
    failed_rows: int = 0
    rejected_rows: int = 0


class GuardedLine(Line):
    """With `is_retry`, it is for rows that this endpoint has failed before."""

    def __init__(self, gate: Gate, brake: Brake, health: Health, *, is_retry: bool) -> None:
        super().__init__(gate, brake)
        self.brake, self.health, self.is_retry = brake, health, is_retry

    async def attempt(self, send: Callable[[], Awaitable[Result]], record: Record) -> Result:
        self.brake.check()
        self.brake.calls_in_flight += 1
        try:
            return await super().attempt(send, record)
        finally:
            self.brake.calls_in_flight -= 1

    async def call(self, send: Callable[[], Awaitable[Result]], record: Record) -> Result:
        first_try, health = 0.0, self.health

        def timed() -> Awaitable[Result]:
            nonlocal first_try
            first_try = first_try or monotonic()
            return send()

        try:
            result = await super().call(timed, record)
        except CallError as error:
            if error.failure in (Failure.KEY_REJECTED, Failure.QUOTA_SPENT):
                await self._halt_unless_the_row_is_to_blame(error)
            elif self._suggests_outage(error, first_try):
                self._count_outage(error)
            raise
        health.last_answered_start = max(health.last_answered_start, first_try)
        health.failed_rows = health.rejected_rows = 0
        return result

    async def _halt_unless_the_row_is_to_blame(self, error: CallError) -> None:
        """It is if a later call is answered, or if it was turned away before and is the last."""
        health, rejected_at = self.health, monotonic()
        health.rejected_rows += 1
        enough = ROWS_THAT_MEAN_DOWN if self.is_retry else ROWS_THAT_MEAN_REJECTED
        while health.rejected_rows < enough and not self.brake.is_on:
            await asyncio.sleep(0.25)
            if health.last_answered_start > rejected_at:
                return
            if not (self.gate.in_flight or self.gate.waiting or self.brake.is_on):
                if self.is_retry:
                    return
                break
        self.brake.pause(f"{health.name}: {error}")
        self.brake.check()

    def _suggests_outage(self, error: CallError, first_try: float) -> bool:
        if error.failure == Failure.PERMANENT or self.gate.last_success > first_try:
            return False
        # Retry gathers the rows that are known to fail, so their refusals prove nothing.
        return not (self.is_retry and error.status)

    def _count_outage(self, error: CallError) -> None:
        health = self.health
        health.failed_rows += 1
        if health.failed_rows >= ROWS_THAT_MEAN_DOWN:
            reason = _(
                "“%(name)s” seems to be down: %(count)s rows failed in succession. %(error)s"
            )
            self.brake.pause(
                reason % {"name": health.name, "count": health.failed_rows, "error": error}
            )
