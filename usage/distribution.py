"""Percentiles, outliers and a histogram of whole numbers, from how often each occurs."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from decimal import Decimal
from itertools import accumulate, count, pairwise
from typing import Any, NamedTuple

USUAL_BINS = 20
OUTLIER_BINS = 4


class Bin(NamedTuple):
    low: int
    below: int
    rows: int
    is_outlier: bool


class Distribution(NamedTuple):
    rows: int
    total: int
    median: Decimal
    p95: Decimal
    # A value above it is an outlier.
    fence: Decimal
    bins: list[Bin]

    @property
    def mean(self) -> Decimal:
        return Decimal(self.total) / self.rows

    @property
    def outliers(self) -> int:
        return sum(each.rows for each in self.bins if each.is_outlier)

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {key: str(getattr(self, key)) for key in ("median", "p95", "fence")}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Distribution":
        figures = (Decimal(stored[key]) for key in ("median", "p95", "fence"))
        bins = [Bin(*each) for each in stored["bins"]]
        return cls._make([stored["rows"], stored["total"], *figures, bins])


class _Sorted:
    """The values in order, with no copy for each repeat."""

    def __init__(self, frequencies: Mapping[int, int]) -> None:
        self.values = sorted(frequencies)
        self.before = [0, *accumulate(frequencies[value] for value in self.values)]
        self.size = self.before[-1]

    def at(self, rank: int) -> int:
        return self.values[bisect_right(self.before, min(rank, self.size - 1)) - 1]

    def count_below(self, value: int) -> int:
        return self.before[bisect_left(self.values, value)]

    def percentile(self, percent: int) -> Decimal:
        """Interpolated, as by Excel's PERCENTILE.INC."""
        rank, hundredths = divmod((self.size - 1) * percent, 100)
        return self.at(rank) + Decimal((self.at(rank + 1) - self.at(rank)) * hundredths) / 100


def describe(frequencies: Mapping[int, int]) -> Distribution:
    ordered = _Sorted(frequencies)
    first, third = ordered.percentile(25), ordered.percentile(75)
    fence = third + Decimal("1.5") * (third - first)
    split = bisect_right(ordered.values, fence)
    usual, outliers = ordered.values[:split], ordered.values[split:]
    bins = _bins(ordered, usual[0], usual[-1], is_outlier=False)
    if outliers:
        bins += _bins(ordered, outliers[0], outliers[-1], is_outlier=True)
    total = sum(value * times for value, times in frequencies.items())
    median, p95 = ordered.percentile(50), ordered.percentile(95)
    return Distribution(ordered.size, total, median, p95, fence, bins)


def _bins(ordered: _Sorted, least: int, most: int, *, is_outlier: bool) -> list[Bin]:
    """Bins of a round width. The outer ones end at `least` and `most`."""
    limit = OUTLIER_BINS if is_outlier else USUAL_BINS
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    width = next(width for width in widths if most // width - least // width < limit)
    edges = [least, *range((least // width + 1) * width, most + 1, width), most + 1]
    return [
        Bin(low, below, ordered.count_below(below) - ordered.count_below(low), is_outlier)
        for low, below in pairwise(edges)
    ]
