"""What each row of a version used, read in short queries. Amounts are whole numbers."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import repeat
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet, Sum, TextChoices
from django.utils.translation import gettext_lazy as _

from catalog.calls import Outcome
from catalog.prices import Prices, Tokens
from runs.models import Call, Fetch, RunVersion

ROWS_PER_QUERY = 20_000
# A price has six decimal places and is for a million tokens, so every cost is a whole number here.
COST_PLACES = 12


class Measure(TextChoices):
    COST = "cost", _("Cost")
    TOKENS = "tokens", _("Tokens")
    TIME = "time", _("Time")


class RowAmount(NamedTuple):
    amount: int | None
    fetch_id: int
    row_id: int


class Page(NamedTuple):
    """Some of a fetch's rows, by column, which is quicker to count than row by row."""

    row_ids: Sequence[int]
    amounts: dict[Measure, Sequence[int | None]]


def as_money(units: Decimal | int) -> Decimal:
    return Decimal(units).scaleb(-COST_PLACES)


def answered_calls(**where: Any) -> QuerySet[Call]:
    """A version's own calls that got a reply."""
    return Call.objects.filter(model=None, **where).exclude(outcome=Outcome.FAILED)


def _pages(rows: QuerySet[Any, Any]) -> Iterator[list[Any]]:
    last = 0
    while some := list(rows.filter(row__gt=last).order_by("row_id")[:ROWS_PER_QUERY]):
        yield some
        last = some[-1][0]


def token_rows(calls: QuerySet[Call]) -> QuerySet[Any, Any]:
    """Row id, input, output and cached tokens with retries included, and calls that lack them."""
    sums = [Sum(f"{kind}_tokens") for kind in Tokens._fields]
    return calls.values_list("row").annotate(*sums, unknown=Count("pk", Q(input_tokens=None)))


def unit_costs(prices: Prices) -> tuple[int, ...] | None:
    """What each count of `Tokens` adds for one token. Whole numbers are quicker than decimals."""
    costs = [prices.cost(one) for one in (Tokens(1, 0, 0), Tokens(0, 1, 0), Tokens(0, 0, 1))]
    known = [int(cost.scaleb(COST_PLACES)) for cost in costs if cost is not None]
    return tuple(known) or None


def token_pages(fetch: Fetch, prices: Prices) -> Iterator[Page]:
    """One call without tokens makes its row's tokens and cost unknown."""
    units = unit_costs(prices)
    a, b, c = units or (0, 0, 0)
    for rows in _pages(token_rows(answered_calls(fetch=fetch))):
        tokens = [None if unknown else sent + received for _id, sent, received, _c, unknown in rows]
        costs = [
            None if unknown or not units else a * sent + b * received + c * cached
            for _id, sent, received, cached, unknown in rows
        ]
        yield Page([row[0] for row in rows], {Measure.TOKENS: tokens, Measure.COST: costs})


def time_pages(fetch: Fetch) -> Iterator[Page]:
    for rows in _pages(fetch.outputs.exclude(latency_ms=None).values_list("row", "latency_ms")):
        row_ids, latencies = zip(*rows, strict=True)
        yield Page(row_ids, {Measure.TIME: latencies})


def amounts(version: RunVersion, measure: Measure) -> Iterator[RowAmount]:
    for fetch in version.fetches.all():
        is_time = measure == Measure.TIME
        for page in time_pages(fetch) if is_time else token_pages(fetch, version.prices):
            yield from map(RowAmount, page.amounts[measure], repeat(fetch.pk), page.row_ids)
