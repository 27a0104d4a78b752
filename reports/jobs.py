"""What django-q2 runs for a report."""

from django.db import transaction

from catalog.background import report_progress
from catalog.models import Job
from reports.models import Completion, MetricResult, PairResult, Report, Revision
from reports.signals import revision_ready
from reports.standing import standings
from reports.tally import tally
from runs.limits import freeze_limits


def build_report(job: Job, report_id: int) -> None:
    waiting = Completion.objects.filter(report=report_id).select_related("report__run")
    while completion := waiting.first():
        freeze_limits(completion.report.run)
        results, pairs = tally(completion.report.run, completion)
        with transaction.atomic():
            report_progress(job, 1)
            # Whoever deletes it stores its revision, so two workers cannot both do so.
            if Completion.objects.filter(pk=completion.pk).delete()[0]:
                _store_revision(completion, results, pairs)


def _store_revision(
    completion: Completion, results: list[MetricResult], pairs: list[PairResult]
) -> None:
    report = completion.report
    report.latest = revision = Revision.objects.create(
        report=report,
        number=report.revisions.count() + 1,
        completed_at=completion.completed_at,
        caused_by=completion.caused_by,
        last_case_id=completion.last_case_id,
        is_partial=completion.is_partial,
        verdicts=[
            {
                "version": each.version.pk,
                "name": each.version.name,
                "module": each.version.module,
                "verdict": each.verdict,
            }
            for each in standings(report.run, results)
        ],
    )
    counted: list[MetricResult | PairResult] = [*results, *pairs]
    for each in counted:
        each.revision = revision
    MetricResult.objects.bulk_create(results)
    PairResult.objects.bulk_create(pairs)
    Report.objects.filter(pk=report.pk).update(latest=revision)
    revision_ready.send(Revision, revision=revision)
