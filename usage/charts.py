"""The Usage tab's charts. Their marks are links, so that they print and work by keyboard."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from usage.distribution import Distribution
from usage.figures import Figure, VersionUsage
from usage.listing import RowLine, row_lines
from usage.rows import Measure
from usage.totals import RunUsage

SAMPLE_RANKING = (38, 64, 100)
SAMPLE_COLUMNS = (8, 22, 48, 80, 100, 86, 60, 38, 22, 12, 6)
SAMPLE_OUTLIERS = (7, 4)


def share(amount: Decimal | int | None, most: Decimal | int | None) -> str:
    """A CSS percentage, in no locale's format."""
    return f"{100 * Decimal(amount or 0) / (most or 1):.2f}%"


class Bar(NamedTuple):
    usage: VersionUsage
    figure: Figure
    rank: int | None
    width: str


class Column(NamedTuple):
    least: Figure
    most: Figure
    query: str
    rows: int
    height: str


@dataclass
class Histogram:
    usage: VersionUsage
    measure: Measure
    distribution: Distribution

    def _columns(self, *, is_outlier: bool) -> list[Column]:
        tallest = max(each.rows for each in self.distribution.bins)
        return [
            Column(
                self.usage.figure(self.measure, each.low),
                self.usage.figure(self.measure, each.below - 1),
                f"by={self.measure}&from={each.low}&below={each.below}",
                each.rows,
                share(each.rows, tallest),
            )
            for each in self.distribution.bins
            if each.is_outlier == is_outlier
        ]

    @property
    def parts(self) -> list[list[Column]]:
        """The usual rows, and then the outliers, if there are any."""
        return [part for flag in (False, True) if (part := self._columns(is_outlier=flag))]

    @property
    def fence(self) -> Figure:
        return self.usage.figure(self.measure, self.distribution.fence)

    @property
    def outlier_query(self) -> str:
        return f"by={self.measure}&from={int(self.distribution.fence) + 1}"

    @property
    def statistics(self) -> dict[str, Figure]:
        return {name: self.usage.per_row(self.measure, name) for name in ("mean", "median", "p95")}

    @cached_property
    def largest(self) -> list[tuple[RowLine, Figure]]:
        rows = self.usage.largest_outliers(self.measure)
        lines = row_lines(self.usage.version, rows)
        return [(line, line.figure(self.measure)) for line in lines]


@dataclass
class Charts:
    usage: RunUsage
    measure: Measure
    version_id: str

    measures = list(Measure)
    sample: Any = (SAMPLE_RANKING, SAMPLE_COLUMNS, SAMPLE_OUTLIERS)

    def _ranked_figure(self, version: VersionUsage) -> Figure:
        """Time is ranked per row: calls overlap, so nobody waits for their sum."""
        is_time = self.measure == Measure.TIME
        return version.per_row(self.measure) if is_time else version.total(self.measure)

    @property
    def is_sample(self) -> bool:
        return all(each.total(self.measure).needs_setup for each in self.usage.versions)

    @cached_property
    def rankings(self) -> list[tuple[str, list[Bar]]]:
        """Lowest first. Each module is ranked apart, since its versions answer other rows."""
        figures = [(each, self._ranked_figure(each)) for each in self.usage.versions]
        most = max(figure.amount or 0 for _each, figure in figures)
        by_module = groupby(figures, key=lambda pair: pair[0].version.module)
        return [(module, _bars(list(its), most)) for module, its in by_module]

    @cached_property
    def with_rows(self) -> list[VersionUsage]:
        return [each for each in self.usage.versions if each.distribution(self.measure)]

    @cached_property
    def histogram(self) -> Histogram | None:
        chosen = [each for each in self.with_rows if str(each.version.pk) == self.version_id]
        for each in chosen or self.with_rows:
            if distribution := each.distribution(self.measure):
                return Histogram(each, self.measure, distribution)
        return None


def _bars(figures: list[tuple[VersionUsage, Figure]], most: Decimal | int) -> list[Bar]:
    """A partial sum has no rank, since it would look cheaper than it is."""
    whole = [f.amount for _each, f in figures if f.amount is not None and not f.is_partial]
    bars = []
    for each, figure in figures:
        rank = None
        if figure.amount is not None and not figure.is_partial:
            rank = 1 + sum(other < figure.amount for other in whole)
        bars.append(Bar(each, figure, rank, share(figure.amount, most)))
    return sorted(bars, key=lambda bar: (bar.rank is None, not bar.figure.is_known, bar.rank))
