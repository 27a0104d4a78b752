"""Calls and their tokens, added up by the database. Money is worked out from these, in Python."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Case, Count, DateField, Q, QuerySet, Sum, Value, When
from django.utils import timezone

from catalog.calls import Outcome
from catalog.prices import Prices, Tokens
from runs.models import Call, Run


class Tally(NamedTuple):
    # Answered, and so paid for. The next two are parts of it.
    calls: int = 0
    unusable: int = 0
    without_tokens: int = 0
    unanswered: int = 0
    input: int = 0
    output: int = 0
    cached: int = 0
    milliseconds: int = 0

    @property
    def tokens(self) -> Tokens | None:
        """Those of the calls that reported any."""
        if self.without_tokens == self.calls:
            return None
        return Tokens(self.input, self.output, self.cached)


def added(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


class RunTally(NamedTuple):
    """What one version, or else one evaluation model, used in one month of a run."""

    version_id: int | None
    model_id: int | None
    month: date


def month_of(moment: datetime) -> date:
    return timezone.localdate(moment, timezone.get_default_timezone()).replace(day=1)


def next_month(month: date) -> date:
    return (month + timedelta(days=31)).replace(day=1)


def month_since(start: datetime) -> Case | Value:
    """A call's month. `TruncMonth` would call into Python for every row on SQLite."""
    month, last, earlier = month_of(start), month_of(timezone.now()), []
    while month < last:
        end = datetime.combine(next_month(month), time(), timezone.get_default_timezone())
        earlier.append(When(created_at__lt=end, then=Value(month)))
        month = next_month(month)
    return Case(*earlier, default=Value(last), output_field=DateField()) if earlier else Value(last)


def _grouped(calls: QuerySet[Any], keys: Iterable[str], more: Any) -> Iterator[tuple[Any, Tally]]:
    sums = {kind: Sum(f"{kind}_tokens", default=0) for kind in Tokens._fields}
    for group in calls.values(*keys).annotate(**sums, **more).order_by():
        counts = {field: group.pop(field, 0) for field in Tally._fields}
        yield group, Tally(**counts)


def _answered(where: Q) -> dict[str, Any]:
    return {
        "calls": Count("pk", filter=where),
        "without_tokens": Count("pk", filter=where & Q(input_tokens=None)),
        "milliseconds": Sum("latency_ms", filter=where, default=0),
    }


def tally_run(run: Run) -> dict[RunTally, Tally]:
    calls = Call.objects.annotate(month=month_since(run.created_at))
    counts = _answered(~Q(outcome=Outcome.FAILED)) | {
        "unusable": Count("pk", filter=Q(outcome=Outcome.UNUSABLE)),
        "unanswered": Count("pk", filter=Q(outcome=Outcome.FAILED)),
    }
    found = defaultdict(list)
    for group, tally in _grouped(
        calls.filter(fetch__run=run), ["fetch__version", "model", "month"], counts
    ):
        version_id = None if group["model"] else group["fetch__version"]
        found[RunTally(version_id, group["model"], group["month"])].append(tally)
    return {key: added(tallies) for key, tallies in found.items()}


def tally_paid_calls(calls: QuerySet[Any], *keys: str) -> Iterator[tuple[Any, Prices, Tally]]:
    """Calls outside the engine, by `keys` and by the prices of their day."""
    price_fields = [f"{kind}_price" for kind in Prices._fields]
    for group, tally in _grouped(calls, [*keys, *price_fields], _answered(Q())):
        prices = Prices(*map(group.pop, price_fields))
        if prices.output is None and not tally.output:
            prices = prices._replace(output=Decimal(0))  # An embedding model needs none.
        yield group, prices, tally
