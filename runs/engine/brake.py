"""Bringing one run's calls to a halt within a shift."""

import math
from decimal import Decimal
from time import monotonic

from django.utils.translation import gettext as _

from catalog.calls import Attempt, Outcome
from catalog.prices import Prices

# After Stop, calls in flight have this long to come back. After a pause they all may.
GRACE_SECONDS = 1


class Halted(Exception):
    """The row is left as it is, for whoever resumes the run."""


class Brake:
    def __init__(self, budget: Decimal | None) -> None:
        self.budget = budget
        self.is_on = False
        self.pause_reason = ""
        self.is_announced = False
        self.calls_in_flight = 0
        self._deadline = math.inf

    def halt(self, *, wait_for_calls: bool = False) -> None:
        self.is_on = True
        if not wait_for_calls:
            self._deadline = min(self._deadline, monotonic() + GRACE_SECONDS)

    def pause(self, reason: str) -> None:
        if not self.is_on:
            self.is_on, self.pause_reason = True, reason

    @property
    def has_halted(self) -> bool:
        return self.is_on and (not self.calls_in_flight or monotonic() > self._deadline)

    def check(self) -> None:
        """Called as each call is about to start."""
        if self.budget is not None and self.budget <= 0:
            self.pause(_("The spending cap is reached. Raise or remove it to go on."))
        if self.is_on:
            raise Halted

    def charge(self, name: str, prices: Prices, attempt: Attempt) -> None:
        if self.budget is None or attempt.outcome == Outcome.FAILED:
            return
        if (cost := prices.cost(attempt.tokens)) is None:
            reason = _("“%(name)s” did not report its tokens, so the spending cap cannot be kept.")
            self.pause(reason % {"name": name})
        else:
            self.budget -= cost
