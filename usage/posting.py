"""Entering calls in the ledger, so that its page adds up a few entries, not millions of calls."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Max, Min, QuerySet
from django.utils import timezone

from catalog.models import PaidCall
from catalog.models.pricing import PRICE_FIELDS
from catalog.prices import Prices
from runs.models import Run
from usage.models import LedgerEntry, Posting
from usage.stamps import is_at_rest, lock_if_unchanged, recounts_of, stamp_of
from usage.tallies import RunTally, Tally, month_since, tally_paid_calls, tally_run

PAID_CALLS_PER_POSTING = 5000
# PostgreSQL may commit a lower id after a higher one, but not this much later.
COMMIT_MARGIN = timedelta(minutes=10)


def _entry(prices: Prices, tally: Tally, **fields: Any) -> LedgerEntry:
    return LedgerEntry(
        counts=tally._asdict(), **dict(zip(PRICE_FIELDS, prices, strict=True)), **fields
    )


def replace_entries(run: Run, tallies: dict[RunTally, Tally]) -> None:
    versions, models = run.versions.in_bulk(), run.models.in_bulk()
    entries = []
    for (version_id, model_id, month), tally in tallies.items():
        called = models[model_id] if model_id else versions[version_id]
        entries.append(
            _entry(
                called.prices,
                tally,
                month=month,
                purpose=LedgerEntry.RUN,
                application_name=run.application_name,
                version_name="" if model_id else called.name,
                model_name=called.name if model_id else "",
                run_id=run.pk,
                run_name=run.name,
                currency=run.currency,
            )
        )
    LedgerEntry.objects.filter(run_id=run.pk, purpose=LedgerEntry.RUN).delete()
    LedgerEntry.objects.bulk_create(entries)


def store(run: Run, tallies: dict[RunTally, Tally], *, is_final: bool) -> None:
    """The caller holds the run's lock."""
    replace_entries(run, tallies)
    final_for = run.continued_at if is_final else None
    Posting.objects.update_or_create(run=run, defaults={"final_for": final_for})


def post_run(run: Run) -> bool:
    """False if it was left as it is, because it is being recomputed or has just changed."""
    stamp, is_final = stamp_of(run), is_at_rest(run)
    if recounts_of(run).exists():
        return False
    tallies = tally_run(run)
    with transaction.atomic():
        if is_unchanged := lock_if_unchanged(run, stamp):
            store(run, tallies, is_final=is_final)
    return is_unchanged


def runs_to_post() -> QuerySet[Run]:
    return Run.objects.exclude(pk__in=_final().values("run"))


def _final() -> QuerySet[Posting]:
    return Posting.objects.filter(final_for=F("run__continued_at"))


def last_posted_paid_call() -> int:
    return LedgerEntry.objects.aggregate(last=Max("through_paid_call_id", default=0))["last"]


def paid_call_entries(calls: QuerySet[PaidCall], **fields: Any) -> Iterator[LedgerEntry]:
    """Unsaved entries for calls made outside the engine."""
    if start := calls.aggregate(first=Min("created_at"))["first"]:
        names = ("purpose", "application_name", "version_name", "model_name", "run_id", "currency")
        dated = calls.annotate(month=month_since(start))
        for group, prices, tally in tally_paid_calls(dated, "month", *names):
            yield _entry(prices, tally, **group, **fields)


def post_paid_calls() -> None:
    """In steps of `PAID_CALLS_PER_POSTING`. The ledger's page adds up the rest as it goes."""
    while True:
        last = last_posted_paid_call()
        waiting = PaidCall.objects.filter(pk__gt=last).order_by("pk")
        end = waiting[PAID_CALLS_PER_POSTING - 1 :].first()
        if not end or end.created_at > timezone.now() - COMMIT_MARGIN:
            return
        with transaction.atomic():
            lock_paid_calls()
            if last_posted_paid_call() == last:
                calls = waiting.filter(pk__lte=end.pk)
                entries = paid_call_entries(calls, through_paid_call_id=end.pk)
                LedgerEntry.objects.bulk_create(entries)


def lock_paid_calls() -> None:
    """The first one stands for them all, so that none is entered twice or while it is repriced."""
    PaidCall.objects.select_for_update().order_by("pk").first()
