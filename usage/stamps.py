"""Telling whether what was read of a run still holds."""

from hashlib import sha256

from django.db.models import F, QuerySet, Sum

from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS
from runs.control import is_being_worked
from runs.models import Run, RunMetric
from usage.models import Recount


def recounts_of(run: Run) -> QuerySet[Recount]:
    return Recount.objects.filter(version__run=run)


def is_at_rest(run: Run) -> bool:
    """A run that was just stopped still stores the calls that were in flight."""
    return not run.is_active and not is_being_worked(run)


def output_count(fetches: QuerySet) -> int:
    return fetches.aggregate(n=Sum(F("fetched") + F("errors"), default=0))["n"]


def stamp_of(run: Run) -> str:
    """Changes with all that its usage depends on, except a running run's further calls."""
    parts = [
        (run.continued_at and run.continued_at.timestamp(), is_at_rest(run)),
        *run.versions.values_list("pk", *PRICE_FIELDS, *TOKEN_PATH_FIELDS),
        *run.models.values_list("pk", *PRICE_FIELDS),
        *RunMetric.objects.filter(task__run=run).values_list("pk", "pass_score"),
        *recounts_of(run).order_by("pk").values_list("pk"),
    ]
    return sha256(repr(parts).encode()).hexdigest()


def locked(run_id: int) -> Run | None:
    return Run.objects.select_for_update(no_key=True).filter(pk=run_id).first()


def lock_if_unchanged(run: Run, stamp: str) -> bool:
    """For a transaction that stores what was read outside it."""
    now = locked(run.pk)
    return now is not None and stamp_of(now) == stamp
