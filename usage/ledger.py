"""The site's spending, by month, application, version and evaluation model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.utils import timezone

from catalog.background import enqueue
from catalog.models import Job, PaidCall
from runs.control import work_done
from runs.models import Run
from usage import jobs, posting
from usage.figures import Usage
from usage.models import LedgerEntry, Posting

# Outputs and cases that one request may read. Larger runs are posted in the background.
ON_THE_SPOT = 100_000
REPOST_AFTER = timedelta(minutes=1)
CSV_HEADER = (
    *("month", "application", "version", "evaluation_model", "purpose", "run"),
    *("calls", "unusable_calls", "unanswered_calls", "calls_of_unknown_cost"),
    *("input_tokens", "cached_input_tokens", "output_tokens", "currency", "known_cost"),
)


def catch_up() -> list[tuple[Run, Posting | None]]:
    """Post what is quick to post. Returns the runs that are behind, with their last postings."""
    posting.post_paid_calls()
    behind, allowance = [], ON_THE_SPOT
    for run in posting.runs_to_post():
        if (size := work_done(run)) <= allowance:
            allowance -= size
            if posting.post_run(run):
                continue
        last = Posting.objects.filter(run=run).first()
        behind.append((run, last))
        if last is None or not run.is_active or last.posted_at < timezone.now() - REPOST_AFTER:
            enqueue(jobs.post, run.pk, lane=Job.Lane.ANALYSIS)
    return behind


def entries(since: date | None = None, before: date | None = None) -> list[LedgerEntry]:
    """Newest first. The latest calls outside the engine are added up here, as unsaved entries."""
    last = posting.last_posted_paid_call()
    since, before = since or date.min, before or date.max
    posted = LedgerEntry.objects.filter(month__gte=since, month__lt=before)
    recent = posting.paid_call_entries(PaidCall.objects.filter(pk__gt=last))
    found = [
        *posted.exclude(through_paid_call_id__gt=last).order_by("pk"),
        *(entry for entry in recent if since <= entry.month < before),
    ]
    names = dict(Run.objects.values_list("pk", "name"))
    former_names = {entry.run_id: entry.run_name for entry in found if entry.run_name}
    for entry in found:
        entry.run_name = names.get(entry.run_id or 0) or former_names.get(entry.run_id, "")
    return sorted(found, key=lambda entry: (entry.month, entry.run_id or 0), reverse=True)


def usage_of(some: Iterable[LedgerEntry], currency: str) -> Usage:
    return Usage("", currency, [(entry.tally, entry.prices) for entry in some])


@dataclass
class Book:
    """The entries in one currency. Two currencies are never added."""

    currency: str
    entries: list[LedgerEntry]

    def total(self, where: Callable[[LedgerEntry], Any] = lambda entry: True) -> Usage:
        return usage_of(filter(where, self.entries), self.currency)

    def by(self, *fields: str) -> dict[tuple[Any, ...], "Book"]:
        groups = defaultdict(list)
        for entry in self.entries:
            groups[tuple(getattr(entry, field) for field in fields)].append(entry)
        return {key: Book(self.currency, some) for key, some in groups.items()}


def books(some: list[LedgerEntry]) -> list[Book]:
    currencies = dict.fromkeys(entry.currency for entry in some)
    return [Book(each, [e for e in some if e.currency == each]) for each in currencies]


def csv_lines(some: Iterable[LedgerEntry]) -> Iterator[list[Any]]:
    for entry in some:
        usage = usage_of([entry], entry.currency)
        tally, tokens, cost = usage.tally, usage.tally.tokens, usage.cost.amount
        yield [
            *(f"{entry.month:%Y-%m}", entry.application_name, entry.version_name),
            *(entry.model_name, entry.purpose, entry.run_name),
            *(tally.calls, tally.unusable, tally.unanswered, usage.unpriced_calls),
            *((tokens.input, tokens.cached, tokens.output) if tokens else (None, None, None)),
            *(entry.currency, None if cost is None else Decimal(cost).normalize()),
        ]
