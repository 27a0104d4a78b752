"""A file of answers: checked at once, then imported and evaluated in the background."""

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from catalog import jobs, keys
from catalog.background import JobError, report_progress
from catalog.imports import ImportRefused, uploads
from catalog.imports.preview import preview
from catalog.imports.roles import with_role
from catalog.keys import Role
from catalog.models import BenchmarkSet, Job, OutputFile, Upload, Version
from catalog.text import storable
from runs.choices import RunError
from runs.models import QuickEvaluation
from runs.quick import metrics, scoring


def _version(quick: QuickEvaluation) -> Version:
    versions = quick.benchmark_set.application.versions
    name = _("Uploaded answers")
    return versions.first() or versions.create(name=name, kind=Version.Kind.UPLOADED)


def _set_for_file(quick: QuickEvaluation) -> BenchmarkSet:
    """Generated questions were paid for, so a file never takes their place."""
    if not quick.generation:
        return quick.benchmark_set
    sets = quick.benchmark_set.application.benchmark_sets
    name = f"{quick.benchmark_set.name[:200]}: " + _("Uploaded answers")
    return sets.exclude(pk=quick.benchmark_set_id).first() or sets.create(name=name)


def receive(quick: QuickEvaluation, file: UploadedFile, sheet: str, user_id: int | None) -> Upload:
    """Raises `ImportRefused` for whatever the start of the file shows, and then keeps nothing."""
    version = _version(quick)
    upload = Upload(
        file_name=storable(file.name or ""),
        user_id=user_id,
        application=version.application,
        benchmark_set=_set_for_file(quick),
        sheet=sheet,
        version_name=version.name,
        roles={keys.RETRIEVED_CONTEXT: Role.OUTPUT},
    )
    uploads.receive(upload, file.chunks())
    try:
        _check(quick, upload)
    except ImportRefused:
        discard(upload)
        raise
    return upload


def discard(upload: Upload) -> None:
    uploads.abandon(upload)
    upload.delete()


def _check(quick: QuickEvaluation, upload: Upload) -> None:
    found = preview(upload)
    columns = with_role(found.roles, Role.INPUT, Role.REFERENCE)
    outputs = with_role(found.roles, Role.OUTPUT)
    for metric, key in metrics.lacks(quick.metric_kinds, columns, outputs) if found.roles else ():
        message = _(
            "%(file)s: “%(metric)s” needs the column “%(column)s”. Add it to the header, or untick "
            "the metric in the settings."
        )
        column = metrics.HEADERS.get(key, key)
        raise ImportRefused(
            message % {"file": upload.file_name, "metric": metric, "column": column}, found.sheets
        )
    if found.refusal:
        raise ImportRefused(found.refusal, found.sheets)


def import_and_start(job: Job, quick_id: int, upload_id: str) -> None:
    jobs.import_upload(job, upload_id)
    waiting = QuickEvaluation.objects.filter(pk=quick_id, job=job, run=None)
    if not (quick := waiting.first()):
        return
    if not (upload := Upload.objects.filter(pk=upload_id).first()):
        raise JobError(_("That upload is no longer kept; upload the file again."))
    version, benchmark_set = _version(quick), _set_for_file(quick)
    _refuse_unfilled(version.output_file(benchmark_set.pk), quick)
    with transaction.atomic():
        if quick := waiting.select_for_update().first():
            report_progress(job, 1)
            try:
                scoring.start(quick, benchmark_set, version, upload.user)
            except RunError as error:
                raise JobError(str(error)) from error


def _refuse_unfilled(file: OutputFile | None, quick: QuickEvaluation) -> None:
    """Such as the downloaded questions, sent back as they were. Each row would score 0."""
    read = {header for kind in quick.metric_kinds for header in metrics.headers_read_by(kind)}
    for key, header in metrics.HEADERS.items():
        if not file or key not in file.keys or header not in read:
            continue
        if not file.outputs.exclude(**{f"values__{key}": ""}).exists():
            message = _("%(file)s: The column “%(column)s” is blank in every row; fill it in.")
            raise JobError(message % {"file": file.name, "column": header})
