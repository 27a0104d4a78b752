"""The rules that turn counts into verdicts. Limits are percentages, compared as exact fractions."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

Z_95 = 1.959963984540054


class Verdict(StrEnum):
    """From worst to best."""

    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    PASS = "pass"


class MetricVerdict(StrEnum):
    FAIL = "fail"
    NOT_JUDGED = "not_judged"
    PASS = "pass"


@dataclass(frozen=True)
class Counts:
    scored: int = 0
    incorrect: int = 0
    errors: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.scored + other.scored, self.incorrect + other.incorrect, self.errors + other.errors
        )

    @property
    def correct(self) -> int:
        return self.scored - self.incorrect

    @property
    def total(self) -> int:
        return self.scored + self.errors

    @property
    def failure_rate(self) -> Fraction | None:
        return Fraction(self.incorrect, self.scored) if self.scored else None

    @property
    def error_rate(self) -> Fraction | None:
        return Fraction(self.errors, self.total) if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson_interval(self.incorrect, self.scored) if self.scored else None


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """The 95% interval of a share."""
    middle = (hits + Z_95**2 / 2) / (trials + Z_95**2)
    reach = Z_95 * math.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4) / (trials + Z_95**2)
    return (middle - reach if hits else 0.0, middle + reach if hits < trials else 1.0)


def is_over(share: Fraction | float | None, limit: Decimal) -> bool:
    return share is not None and share > Fraction(limit) / 100


def misses_minimum(value: float | None, minimum: Decimal | None) -> bool:
    """An undefined value, such as precision with no positive prediction, reaches no minimum."""
    return minimum is not None and (value or 0) < float(minimum)


def metric_verdict(
    counts: Counts,
    max_failure_rate: Decimal,
    set_value: float | None = None,
    min_value: Decimal | None = None,
) -> MetricVerdict:
    if not counts.scored:
        return MetricVerdict.NOT_JUDGED
    if is_over(counts.failure_rate, max_failure_rate) or misses_minimum(set_value, min_value):
        return MetricVerdict.FAIL
    return MetricVerdict.PASS


def has_too_few_rows(counts: Counts, max_failure_rate: Decimal) -> bool:
    """The failure rate is within the limit, but its interval is not."""
    if counts.interval is None or is_over(counts.failure_rate, max_failure_rate):
        return False
    return is_over(counts.interval[1], max_failure_rate)


def group_verdict(metrics: Iterable[tuple[str, Counts]], max_error_rate: Decimal) -> Verdict:
    """`metrics` are each metric's verdict and counts."""
    metrics = list(metrics)
    verdicts = {verdict for verdict, _counts in metrics}
    if MetricVerdict.FAIL in verdicts:
        return Verdict.FAIL
    held_back = any(is_over(counts.error_rate, max_error_rate) for _verdict, counts in metrics)
    if held_back or MetricVerdict.PASS not in verdicts:
        return Verdict.INCONCLUSIVE
    return Verdict.PASS


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index, default=Verdict.INCONCLUSIVE)
