"""Background work on benchmark sets."""

from functools import partial

from catalog.background import JobError, report_progress
from catalog.imports import ImportRefused, edits, uploads
from catalog.imports.lease import discard_abandoned_work, set_deleted
from catalog.keys import Role
from catalog.models import BenchmarkSet, Job, Upload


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
