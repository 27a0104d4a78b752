"""Asking for a report's analysis, and for a breakdown that a page needs."""

from typing import Any, NamedTuple

from django.db import transaction

from catalog.background import enqueue
from catalog.models import Job
from reports.breakdowns.jobs import analyse, count_again
from reports.breakdowns.stored import Breakdowns, Subject, sides
from reports.models import Analysis, Breakdown, Report, Revision

# Up to here a page counts for itself, in a fraction of a second.
MAX_CASES_ON_THE_SPOT = 20_000


class Counts(NamedTuple):
    """Stale counts are never shown: there is a job in their place."""

    found: Any = None
    job: Job | None = None


def note_revision(revision: Revision, **_signal: Any) -> None:
    queue_analysis(revision.report)


@transaction.atomic
def queue_analysis(report: Report) -> None:
    """Also the Retry: what is already made is kept."""
    job = enqueue(analyse, report.pk, lane=Job.Lane.ANALYSIS, run_id=report.run_id)
    Analysis.objects.update_or_create({"job": job}, report=report)
    Breakdown.objects.filter(revision__report=report, job__state=Job.State.FAILED).update(job=None)


def _cases_to_read(breakdowns: Breakdowns, subject: Subject) -> int:
    rows = sum(task.row_count for task in breakdowns.scope.tasks)
    return rows + sum(side.counts.total for side in sides(subject))


def counts_for(breakdowns: Breakdowns, subject: Subject) -> Counts:
    stored = breakdowns.stored(subject)
    if breakdowns.is_fresh(stored, subject):
        return Counts(stored.counts)
    if _cases_to_read(breakdowns, subject) <= MAX_CASES_ON_THE_SPOT:
        return Counts(breakdowns.fresh(subject).counts)
    if stored.job and (stored.job.is_unfinished or stored.job.state == Job.State.FAILED):
        return Counts(job=stored.job)
    report, group = breakdowns.scope.frame.report, breakdowns.scope.group
    arguments = [report.pk, group.area, group.module, *(s.version.pk for s in sides(subject))]
    with transaction.atomic():
        job = enqueue(count_again, *arguments, lane=Job.Lane.ANALYSIS, run_id=report.run_id)
        breakdowns.save(subject, job=job)
    return Counts(job=job)
