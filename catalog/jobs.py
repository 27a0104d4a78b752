"""Background work on benchmark sets."""

from functools import partial

from catalog.background import JobError, enqueue, report_progress
from catalog.generation import rounds
from catalog.generation.reading import read_document
from catalog.generation.steps import step
from catalog.imports import ImportRefused, edits, uploads
from catalog.imports.lease import discard_abandoned_work, set_deleted
from catalog.keys import Role
from catalog.models import BenchmarkSet, Generation, Job, Upload


def import_upload(job: Job, upload_id: str) -> None:
    discard_abandoned_work()
    if not (upload := Upload.objects.filter(pk=upload_id).first()):
        return
    try:
        uploads.import_upload(upload, partial(report_progress, job))
    except ImportRefused as refusal:
        report_progress(job, 1)  # The file is not ours to remove if another worker has the job.
        uploads.abandon(upload)
        raise JobError(str(refusal)) from refusal


def change_columns(job: Job, set_id: int, columns: list[list[str]]) -> None:
    roles = {name: Role(role) for name, role in columns}
    try:
        if not (benchmark_set := BenchmarkSet.objects.filter(pk=set_id).first()):
            raise set_deleted()
        edits.change_columns(benchmark_set, roles, job.pk, partial(report_progress, job))
    except ImportRefused as refusal:
        raise JobError(str(refusal)) from refusal


def queue_generation(generation: Generation) -> None:
    """Its next job goes to the back of a lane, so that nothing waits for a whole generation."""
    has_files = generation.documents.filter(is_read=False).exists()
    lane = Job.Lane.FILES if has_files else Job.Lane.ANALYSIS
    generation.job = enqueue(generate, generation.pk, lane=lane)
    generation.save(update_fields=["job"])


def generate(job: Job, generation_id: int) -> None:
    """Read one document, or write one round of questions."""
    if not (generation := Generation.objects.filter(pk=generation_id, job=job).first()):
        return
    unread = generation.documents.filter(is_read=False)
    if document := unread.first():
        read_document(job, document)
    elif rounds.has_work(generation):
        rounds.write_round(job, generation)
    if not unread.exists():
        rounds.give_up_if_hopeless(generation)
    if unread.exists() or rounds.has_work(generation):
        with step(job, generation):
            queue_generation(generation)
