"""The rows behind a figure or a chart's mark."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, islice
from typing import Any

from catalog import keys
from catalog.prices import Tokens
from runs.models import Fetch, RunVersion
from usage.figures import Figure
from usage.rows import Measure, RowAmount, amounts, answered_calls, token_rows

MOST_LISTED = 1000
ROWS_PER_QUERY = 2000
EXPORT_HEADER = (
    *("task", "id", "version", "query", "response", "input_tokens", "cached_input_tokens"),
    *("output_tokens", "cost", "currency", "latency_ms"),
)


@dataclass(frozen=True)
class Range:
    """In the whole-number units of `usage.rows`."""

    measure: Measure
    low: int = 0
    below: int | None = None
    # The rows whose amount is unknown, in place of a range.
    is_unknown: bool = False

    def holds(self, amount: int | None) -> bool:
        if amount is None or self.is_unknown:
            return amount is None and self.is_unknown
        return self.low <= amount and (self.below is None or amount < self.below)

    def rows_of(self, version: RunVersion) -> Iterator[RowAmount]:
        return (row for row in amounts(version, self.measure) if self.holds(row.amount))


def largest(rows: Iterable[RowAmount]) -> tuple[list[RowAmount], int]:
    """The first `MOST_LISTED`, and how many there are."""
    numbers = count()
    counted = (row for row, _number in zip(rows, numbers, strict=False))
    return heapq.nlargest(MOST_LISTED, counted, key=lambda row: row.amount or 0), next(numbers)


@dataclass
class RowLine:
    fetch: Fetch
    key: str
    query: Any
    response: Any
    error: str
    latency_ms: int | None
    tokens: Tokens | None

    @property
    def exact_cost(self) -> Decimal | None:
        cost = self.fetch.version.prices.cost(self.tokens)
        return None if cost is None else cost.normalize()

    def figure(self, measure: Measure) -> Figure:
        total = self.tokens.input + self.tokens.output if self.tokens else None
        amount: Any = {"cost": self.exact_cost, "tokens": total, "time": self.latency_ms}[measure]
        return Figure(measure, amount, self.fetch.run.currency)

    @property
    def figures(self) -> dict[str, Figure]:
        return {measure.value: self.figure(measure) for measure in Measure}

    def cells(self) -> list[Any]:
        sent, received, cached = self.tokens or (None, None, None)
        return [
            *(self.fetch.task.name, self.key, self.fetch.version.name, self.query, self.response),
            *(sent, cached, received, self.exact_cost, self.fetch.run.currency, self.latency_ms),
        ]


def _first_of(values: dict[str, Any], standard: str, names: Sequence[str]) -> Any:
    return values.get(standard) or next((values[name] for name in names if name in values), "")


def _lines_of(fetch: Fetch, row_ids: list[int]) -> Iterator[tuple[int, RowLine]]:
    sums = token_rows(answered_calls(fetch=fetch, row__in=row_ids))
    tokens = {row_id: Tokens(*rest) for row_id, *rest, unknown in sums if not unknown}
    inputs = fetch.task.columns_with(keys.Role.INPUT)
    fields = ("row", "row__key", "row__values", "values", "error", "latency_ms")
    for row_id, key, values, outputs, error, latency_ms in fetch.outputs.filter(
        row__in=row_ids
    ).values_list(*fields):
        query = _first_of(values, keys.QUERY, inputs)
        response = _first_of(outputs, keys.RESPONSE, fetch.output_keys)
        yield row_id, RowLine(fetch, key, query, response, error, latency_ms, tokens.get(row_id))


def row_lines(version: RunVersion, rows: Iterable[RowAmount]) -> Iterator[RowLine]:
    """In the order given. A row that Retry has taken back is left out."""
    fetches = version.fetches.select_related("task", "run").in_bulk()
    remaining = iter(rows)
    while some := list(islice(remaining, ROWS_PER_QUERY)):
        lines = {
            (fetch_id, row_id): line
            for fetch_id in {row.fetch_id for row in some}
            for row_id, line in _lines_of(
                fetches[fetch_id], [row.row_id for row in some if row.fetch_id == fetch_id]
            )
        }
        yield from filter(None, (lines.get((row.fetch_id, row.row_id)) for row in some))
