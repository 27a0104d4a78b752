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
from catalog.models import Job, Upload, Version
from catalog.text import storable
from runs.choices import RunError
from runs.models import QuickEvaluation
from runs.quick import metrics, scoring


def _version(quick: QuickEvaluation) -> Version:
    versions = quick.benchmark_set.application.versions
    name = _("Uploaded answers")
    return versions.first() or versions.create(name=name, kind=Version.Kind.UPLOADED)


def receive(quick: QuickEvaluation, file: UploadedFile, sheet: str, user_id: int | None) -> Upload:
    """Raises `ImportRefused` for whatever the start of the file shows, and then keeps nothing."""
    version = _version(quick)
    upload = Upload(
        file_name=storable(file.name or ""),
        user_id=user_id,
        application=version.application,
        benchmark_set=quick.benchmark_set,
        sheet=sheet,
    )
    if quick.generation:
        upload.version = version  # Joined to the generated rows, which stay as they are.
    else:
        upload.version_name, upload.roles = version.name, {keys.RETRIEVED_CONTEXT: Role.OUTPUT}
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
    roles = (quick.benchmark_set.roles if quick.generation else {}) | found.roles
    columns, outputs = with_role(roles, Role.INPUT, Role.REFERENCE), with_role(roles, Role.OUTPUT)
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
    version = _version(quick)
    _refuse_unfilled(version, quick)
    with transaction.atomic():
        if quick := waiting.select_for_update().first():
            report_progress(job, 1)
            try:
                scoring.start(quick, version, upload.user)
            except RunError as error:
                raise JobError(str(error)) from error


def _refuse_unfilled(version: Version, quick: QuickEvaluation) -> None:
    """Such as the downloaded questions, sent back as they were. Each row would score 0."""
    file = version.output_file(quick.benchmark_set_id)
    read = {header for kind in quick.metric_kinds for header in metrics.headers_read_by(kind)}
    for key, header in metrics.HEADERS.items():
        if not file or key not in file.keys or header not in read:
            continue
        if not file.outputs.exclude(**{f"values__{key}": ""}).exists():
            message = _("%(file)s: The column “%(column)s” is blank in every row; fill it in.")
            raise JobError(message % {"file": file.name, "column": header})
