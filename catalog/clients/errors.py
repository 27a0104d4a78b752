"""Why a call failed, and whether trying again can help."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from enum import StrEnum
from http import HTTPStatus

from catalog.translation import gettext as _
from catalog.translation import gettext_noop

EXCERPT_LENGTH = 500


class Failure(StrEnum):
    TRANSIENT = "transient"
    RATE_LIMITED = "rate_limited"
    KEY_REJECTED = "key_rejected"
    QUOTA_SPENT = "quota_spent"
    PERMANENT = "permanent"


class CallError(Exception):
    def __init__(
        self,
        message: str,
        failure: Failure = Failure.PERMANENT,
        *,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.failure = failure
        self.status = status
        self.retry_after = retry_after


# The bare word "quota" will not do: Azure and Gemini use it for limits that lift within a minute.
_QUOTA_SPENT = re.compile(
    r"insufficient[_ ](quota|credits)|billing_(hard_limit_reached|not_active)"
    r"|credit balance is too low|budget_exceeded|budget has been exceeded|PerDayPerProject"
    r"|out of call volume quota",
    re.IGNORECASE,
)
# With any status but 429, these are what a bank's own service says of a customer's account.
_NO_FUNDS = re.compile(r"insufficient[_ ](balance|funds)", re.IGNORECASE)
_KEY_REJECTED = re.compile(
    r"(invalid|incorrect|expired|revoked|missing|wrong)[_ ]"
    r"((x-)?api[_ -]?key|subscription key|(access |bearer |auth )?token\b|credentials)"
    r"|(api[_ -]?key|\btoken)[_ ](is |has |was )?(not valid|invalid|expired|revoked)"
    r"|not authenticated|authentication[_ ](error|failed)|could not validate credentials",
    re.IGNORECASE,
)
# Gemini turns a bad key away with 400 and this code.
_KEY_REJECTED_CODE = "API_KEY_INVALID"

_MESSAGES = {
    Failure.TRANSIENT: gettext_noop(
        "The endpoint failed with HTTP %(status)s. Check that it is healthy. It said: %(body)s"
    ),
    Failure.RATE_LIMITED: gettext_noop(
        "The endpoint is limiting requests (HTTP %(status)s). Lower its concurrency or rate limit. "
        "It said: %(body)s"
    ),
    Failure.KEY_REJECTED: gettext_noop(
        "The endpoint rejected the key (HTTP %(status)s). Enter a valid key. It said: %(body)s"
    ),
    Failure.QUOTA_SPENT: gettext_noop(
        "The quota or credit is spent (HTTP %(status)s). Top it up with the provider. "
        "It said: %(body)s"
    ),
    Failure.PERMANENT: gettext_noop(
        "The endpoint refused the request with HTTP %(status)s. Check its URL and settings. "
        "It said: %(body)s"
    ),
}


def status_error(status: int, headers: Mapping[str, str], body: str) -> CallError:
    failure = _classify(status, body)
    message = _(_MESSAGES[failure]) % {"status": status, "body": excerpt(body) or "—"}
    return CallError(message, failure, status=status, retry_after=_retry_after(headers))


def reported_error(body: str) -> CallError:
    """An error sent inside a reply that began with 200."""
    failure = Failure.QUOTA_SPENT if _QUOTA_SPENT.search(body) else Failure.TRANSIENT
    message = _("The endpoint sent an error instead of an answer: %(body)s")
    return CallError(message % {"body": excerpt(body)}, failure)


def excerpt(text: str, length: int = EXCERPT_LENGTH) -> str:
    start = " ".join(text[:length].split())
    return f"{start}…" if len(text) > length else start


def _classify(status: int, body: str) -> Failure:
    if status == HTTPStatus.PAYMENT_REQUIRED:
        return Failure.QUOTA_SPENT
    if status in (400, 403, 429) and _QUOTA_SPENT.search(body):
        return Failure.QUOTA_SPENT
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Failure.QUOTA_SPENT if _NO_FUNDS.search(body) else Failure.RATE_LIMITED
    if status == HTTPStatus.REQUEST_TIMEOUT or status >= 500:
        return Failure.TRANSIENT
    if status == HTTPStatus.UNAUTHORIZED or _KEY_REJECTED_CODE in body:
        return Failure.KEY_REJECTED
    # Guardrails answer 403 for single rows, and one row must not pause a run.
    if status == HTTPStatus.FORBIDDEN and _KEY_REJECTED.search(body):
        return Failure.KEY_REJECTED
    return Failure.PERMANENT


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) / per_second) < math.inf:
                return seconds
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    return None
