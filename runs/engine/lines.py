"""A run's way to one endpoint, which pauses the run when calling on would be useless."""

from collections.abc import Awaitable, Callable
from time import monotonic
from typing import TypeVar

from django.utils.translation import gettext as _

from catalog.calls import Line, Record
from catalog.clients.errors import CallError, Failure
from catalog.clients.gate import Gate
from runs.engine.brake import Brake, Halted

ROWS_THAT_MEAN_DOWN = 20
Result = TypeVar("Result")


class GuardedLine(Line):
    def __init__(self, gate: Gate, brake: Brake, name: str, *, is_retry: bool) -> None:
        super().__init__(gate, brake)
        self.brake, self.name, self.is_retry = brake, name, is_retry
        self._failed_in_a_row = 0

    async def attempt(self, send: Callable[[], Awaitable[Result]], record: Record) -> Result:
        self.brake.check()
        self.brake.calls_in_flight += 1
        try:
            return await super().attempt(send, record)
        finally:
            self.brake.calls_in_flight -= 1

    async def call(self, send: Callable[[], Awaitable[Result]], record: Record) -> Result:
        first_try = None

        def timed() -> Awaitable[Result]:
            nonlocal first_try
            first_try = first_try or monotonic()
            return send()

        try:
            result = await super().call(timed, record)
        except CallError as error:
            if error.failure in (Failure.KEY_REJECTED, Failure.QUOTA_SPENT):
                self.brake.pause(f"{self.name}: {error}")
                raise Halted from None
            if self._suggests_outage(error, first_try or 0):
                self._count_outage(error)
            raise
        self._failed_in_a_row = 0
        return result

    def _suggests_outage(self, error: CallError, first_try: float) -> bool:
        if error.failure == Failure.PERMANENT or self.gate.last_success > first_try:
            return False
        # Retry gathers the rows that are known to fail, so their refusals prove nothing.
        return not (self.is_retry and error.status)

    def _count_outage(self, error: CallError) -> None:
        self._failed_in_a_row += 1
        if self._failed_in_a_row >= ROWS_THAT_MEAN_DOWN:
            reason = _(
                "“%(name)s” seems to be down: %(count)s rows failed in succession. %(error)s"
            )
            self.brake.pause(
                reason % {"name": self.name, "count": self._failed_in_a_row, "error": error}
            )
