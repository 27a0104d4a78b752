"""Background work on a run's usage."""

from catalog.background import enqueue, report_progress
from catalog.models import Job
from runs.models import Run
from usage import posting, recounting, summary
from usage.stamps import recounts_of

# The share of a recomputation's progress bar that is for reading the replies.
RECOUNT_SHARE = 0.9


def summarize(job: Job, run_id: int) -> None:
    if run := Run.objects.filter(pk=run_id).first():
        summary.build(run)


def recompute(job: Job, run_id: int) -> None:
    if run := Run.objects.filter(pk=run_id).first():
        recounting.finish(run, lambda share: report_progress(job, share * RECOUNT_SHARE))
        summarize(job, run_id)


def post(job: Job, run_id: int) -> None:
    if run := Run.objects.filter(pk=run_id).first():
        posting.post_run(run)


def queue_summary(run: Run) -> Job:
    """A recount may take minutes, which must not hold up other runs' reports."""
    if recounts_of(run).exists():
        return enqueue(recompute, run.pk, lane=Job.Lane.ANALYSIS, run_id=run.pk)
    return enqueue(summarize, run.pk, lane=Job.Lane.REPORTS, run_id=run.pk)


def latest_summary_job(run: Run) -> Job | None:
    functions = [f"{__name__}.{function.__name__}" for function in (summarize, recompute)]
    jobs = Job.objects.filter(run_id=run.pk, function__in=functions)
    return jobs.filter(state__in=Job.UNFINISHED).first() or jobs.last()
