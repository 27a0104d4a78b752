"""What a version or an evaluation model used, or why that is unknown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from catalog.prices import Prices
from runs.models import RunVersion
from usage.distribution import Distribution
from usage.rows import Measure, RowAmount, as_money
from usage.tallies import Tally, added


class Gap(TextChoices):
    SETUP = "setup", _("Setup needed")
    PRICES = "prices", _("Setup needed ($)")
    NO_RECORD = "no-record", _("No record")
    MISFIT = "misfit", _("Could not calculate")


class Figure(NamedTuple):
    """An amount of money, tokens or milliseconds, or the gap that stands in its place."""

    measure: Measure
    amount: Decimal | int | None
    currency: str = ""
    gap: Gap | None = None
    # Some calls are missing from it, so the true amount may be higher.
    is_partial: bool = False
    # For a total: how many versions or models were left out.
    excludes: int = 0

    @property
    def is_known(self) -> bool:
        return self.amount is not None

    @property
    def needs_setup(self) -> bool:
        return self.gap in (Gap.SETUP, Gap.PRICES)


def total_of(figures: Sequence[Figure], measure: Measure, currency: str) -> Figure:
    known = [figure.amount for figure in figures if figure.amount is not None]
    return Figure(
        measure,
        sum(known) if known else None,
        currency,
        is_partial=any(figure.is_partial for figure in figures),
        excludes=len(figures) - len(known),
    )


@dataclass
class Usage:
    name: str
    currency: str
    # Each tally with its prices, since calls made for the report have those of their own day.
    parts: list[tuple[Tally, Prices]]

    @cached_property
    def tally(self) -> Tally:
        return added(tally for tally, _prices in self.parts)

    @property
    def _token_gap(self) -> Gap | None:
        return None if self.tally.tokens else Gap.NO_RECORD

    @property
    def tokens(self) -> Figure:
        if gap := self._token_gap:
            return Figure(Measure.TOKENS, None, gap=gap)
        amount = self.tally.input + self.tally.output
        return Figure(Measure.TOKENS, amount, is_partial=self.tally.without_tokens > 0)

    @cached_property
    def unpriced_calls(self) -> int:
        return sum(
            each.without_tokens if prices.known else each.calls for each, prices in self.parts
        )

    @cached_property
    def cost(self) -> Figure:
        costs = (prices.cost(tally.tokens) for tally, prices in self.parts)
        known = [cost for cost in costs if cost is not None]
        if self._token_gap or not known:
            return Figure(Measure.COST, None, self.currency, self._token_gap or Gap.PRICES)
        return Figure(Measure.COST, sum(known), self.currency, is_partial=self.unpriced_calls > 0)

    @property
    def time(self) -> Figure:
        if not self.tally.calls:
            return Figure(Measure.TIME, None, gap=Gap.NO_RECORD)
        return Figure(Measure.TIME, self.tally.milliseconds)

    def total(self, measure: Measure) -> Figure:
        return getattr(self, measure.value)


@dataclass
class VersionUsage(Usage):
    version: RunVersion
    stored: dict[str, Any]

    @property
    def _token_gap(self) -> Gap | None:
        paths = self.version.token_paths
        if not self.tally.calls:
            return Gap.NO_RECORD
        if not (paths.input and paths.output):
            return Gap.SETUP
        return None if self.tally.tokens else Gap.MISFIT

    @property
    def rows(self) -> int:
        return self.stored["rows"]

    @property
    def rows_without_tokens(self) -> int:
        return self.stored["rows_without_tokens"]

    @property
    def correct_rows(self) -> int:
        return self.stored["correct_rows"]

    def distribution(self, measure: Measure) -> Distribution | None:
        stored = self.stored["measures"].get(measure)
        return Distribution.from_json(stored) if stored else None

    def largest_outliers(self, measure: Measure) -> list[RowAmount]:
        return [RowAmount(*row) for row in self.stored["measures"][measure]["largest"]]

    def figure(self, measure: Measure, units: Decimal | int) -> Figure:
        """From the whole-number units of rows and distributions."""
        return Figure(measure, as_money(units) if measure == Measure.COST else units, self.currency)

    def per_row(self, measure: Measure, statistic: str = "mean") -> Figure:
        """Over the rows whose amount is known."""
        if distribution := self.distribution(measure):
            return self.figure(measure, getattr(distribution, statistic))
        return Figure(measure, None, self.currency, self.total(measure).gap)

    @property
    def means(self) -> dict[str, Figure]:
        return {measure.value: self.per_row(measure) for measure in Measure}

    @property
    def latencies(self) -> list[Figure]:
        return [self.per_row(Measure.TIME, name) for name in ("mean", "median", "p95")]

    @property
    def p95_latency(self) -> Figure:
        return self.per_row(Measure.TIME, "p95")

    @property
    def cost_per_correct(self) -> Figure:
        if self.cost.amount is None or not self.correct_rows:
            return self.cost._replace(amount=None, is_partial=False)
        return self.cost._replace(amount=Decimal(self.cost.amount) / self.correct_rows)


def totals(usages: Iterable[Usage], currency: str) -> dict[str, Figure]:
    usages = list(usages)
    return {
        measure.value: total_of([each.total(measure) for each in usages], measure, currency)
        for measure in Measure
    }
