"""What each row of a version used, read in short queries. Amounts are whole numbers."""

from collections.abc import Iterator
from decimal import Decimal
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


def as_money(units: Decimal | int) -> Decimal:
    return Decimal(units).scaleb(-COST_PLACES)


def answered_calls(**where: Any) -> QuerySet[Call]:
    """A version's own calls that got a reply."""
    return Call.objects.filter(model=None, **where).exclude(outcome=Outcome.FAILED)


def _paged(rows: QuerySet[Any, Any]) -> Iterator[Any]:
    last = 0
    while some := list(rows.filter(row__gt=last).order_by("row_id")[:ROWS_PER_QUERY]):
        yield from some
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


def tokens_and_costs(fetch: Fetch, prices: Prices) -> Iterator[tuple[int, int | None, int | None]]:
    """Row id, tokens and cost. One call without tokens makes its row's unknown."""
    units = unit_costs(prices)
    for row_id, sent, received, cached, unknown in _paged(token_rows(answered_calls(fetch=fetch))):
        if unknown:
            yield row_id, None, None
            continue
        sent, received = int(sent), int(received)
        cost = units[0] * sent + units[1] * received + units[2] * int(cached) if units else None
        yield row_id, sent + received, cost


def latencies(fetch: Fetch) -> Iterator[tuple[int, int]]:
    return _paged(fetch.outputs.exclude(latency_ms=None).values_list("row", "latency_ms"))


def amounts(version: RunVersion, measure: Measure) -> Iterator[RowAmount]:
    for fetch in version.fetches.all():
        if measure == Measure.TIME:
            yield from (RowAmount(ms, fetch.pk, row_id) for row_id, ms in latencies(fetch))
            continue
        for row_id, tokens, cost in tokens_and_costs(fetch, version.prices):
            yield RowAmount(cost if measure == Measure.COST else tokens, fetch.pk, row_id)
