"""The one retry policy for applications, judges and embeddings."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Hashable
from time import monotonic
from typing import TypeVar

from catalog.clients.errors import CallError, Failure
from catalog.clients.gate import Gate

MAX_TRIES = 4
FIRST_WAIT_SECONDS = 0.5
MAX_WAIT_SECONDS = 60
# A longer Retry-After means a spent quota.
MAX_RETRY_AFTER_SECONDS = 600
# A 429 costs no try while the endpoint has been answering other calls.
ANSWERING_SECONDS = 5

Result = TypeVar("Result")


def _wait(error: CallError, rounds: int) -> float:
    if error.retry_after:
        return error.retry_after + random.uniform(0, 0.1)
    return min(FIRST_WAIT_SECONDS * 2 ** min(rounds - 1, 10), MAX_WAIT_SECONDS) * random.uniform(
        0.75, 1.25
    )


async def call(
    attempt: Callable[[], Awaitable[Result]], gate: Gate, group: Hashable, max_tries: int
) -> Result:
    tries = refusals = 0
    refused_at = None
    while True:
        await gate.enter(group, first=bool(tries or refusals))
        try:
            result = await attempt()
        except CallError as error:
            if error.failure not in (Failure.TRANSIENT, Failure.RATE_LIMITED):
                raise
            if (error.retry_after or 0) > MAX_RETRY_AFTER_SECONDS:
                raise CallError(str(error), Failure.QUOTA_SPENT, status=error.status) from None
            is_rate_limit = error.failure == Failure.RATE_LIMITED
            since = (refused_at or monotonic()) - ANSWERING_SECONDS
            tries += not (is_rate_limit and gate.last_success >= since)
            if tries == max_tries:
                raise
            if is_rate_limit:
                gate.rate_limited()
                refusals, refused_at = refusals + 1, monotonic()
                # It waits in its slot, so the endpoint gets that much less from us meanwhile.
                await asyncio.sleep(_wait(error, max(refusals, gate.refusals)))
                continue
            wait = _wait(error, tries)
        else:
            gate.succeeded()
            return result
        finally:
            gate.leave()
        await asyncio.sleep(wait)
