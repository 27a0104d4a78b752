"""Asking for a report to be built."""

from typing import Any

from django.db import transaction

from catalog.background import enqueue
from catalog.models import Job
from reports.jobs import build_report
from reports.models import Report
from reports.tally import completion_now
from runs.models import Run, Scoring


def note_completion(run: Run, **_signal: Any) -> None:
    if Scoring.objects.filter(fetch__run=run, scored__gt=0).exists():
        completion = completion_now(run)
        completion.report, _created = Report.objects.get_or_create(run=run)
        completion.save()
        queue_build(completion.report)


@transaction.atomic
def queue_build(report: Report) -> None:
    """Also the Retry of a failed report."""
    report.job = enqueue(build_report, report.pk, lane=Job.Lane.REPORTS, run_id=report.run_id)
    report.save(update_fields=["job"])
