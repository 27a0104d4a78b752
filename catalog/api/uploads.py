"""Uploading benchmark sets and outputs."""

from typing import Any, Literal
from uuid import UUID

from django.db import IntegrityError
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from ninja import File, Form, Schema, Status, UploadedFile
from ninja.errors import HttpError
from pydantic import Field, model_validator

from catalog.api.access import staff_with
from catalog.api.fields import Id, Input, Text
from catalog.api.reading import router
from catalog.api.replies import VersionReply
from catalog.api.summaries import gettext_lazy as _
from catalog.changes import save_logged
from catalog.imports import ImportRefused, uploads
from catalog.imports.preview import preview
from catalog.imports.starting import start_import
from catalog.keys import Role
from catalog.mapping import find
from catalog.models import Application, BenchmarkSet, Job, Upload, Version
from catalog.tabular import MAX_FILE_BYTES
from catalog.tabular.errors import MEGABYTE


class Reading(Input):
    """What is left out is found by the importer."""

    sheet: Text = ""
    header_row: int | None = Field(None, ge=1, le=10**7, examples=[""])
    encoding: Literal["", "utf-8", "utf-16", "cp949", "cp1252"] = ""

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A browser's form, such as the reference page's, sends its empty fields too."""
        return {name: value for name, value in given.items() if value not in ("", [""])}


class RowsFile(Reading):
    # Columns that have these roles, besides the standard keys.
    inputs: list[Text] = []
    references: list[Text] = []
    # The uploaded version that takes the file's output columns.
    version_name: Text = ""

    def upload_fields(self) -> dict[str, Any]:
        roles = dict.fromkeys(self.inputs, Role.INPUT)
        roles |= dict.fromkeys(self.references, Role.REFERENCE)
        return self.model_dump(include={*Reading.model_fields, "version_name"}) | {"roles": roles}


class NewSet(RowsFile):
    application_id: Id
    name: Text = Field(min_length=1)


class MoreRows(RowsFile):
    mode: Literal["append", "replace"]


class OutputsFile(Reading):
    benchmark_set_id: Id


class NewVersion(Input):
    application_id: Id
    name: Text = Field(min_length=1)
    module_id: Id | None = None


class UploadReply(Schema):
    id: UUID
    state: Literal["importing", "imported", "failed"]
    benchmark_set_id: int | None
    rows_imported: int | None
    error: str


class StartedUpload(UploadReply):
    roles: dict[str, Role]
    warnings: list[str]


STARTED = {201: StartedUpload, 202: StartedUpload}


def _standing(upload: Upload) -> dict[str, Any]:
    job, state = upload.job, "imported"
    if upload.rows_imported is None:
        state = "failed" if job and job.state not in Job.UNFINISHED else "importing"
    return vars(upload) | {"state": state, "error": job.error if job else ""}


def _check_named_columns(upload: Upload) -> None:
    """A misspelt one would leave the real column as metadata."""
    columns = list(preview(upload).roles) if upload.roles else []
    for name in upload.roles if columns else ():
        if not find(name, columns):
            raise ImportRefused(gettext("The file has no column “%(name)s”.") % {"name": name})


def _import(request: HttpRequest, file: UploadedFile, **fields: Any) -> Any:
    if (file.size or 0) > MAX_FILE_BYTES:
        too_large = gettext("The file is larger than the limit of %(limit)s MB.")
        raise HttpError(413, too_large % {"limit": MAX_FILE_BYTES // MEGABYTE})
    upload = Upload(file_name=file.name or "", user_id=request.user.pk, **fields)
    uploads.receive(upload, file.chunks())
    try:
        _check_named_columns(upload)
        found = start_import(upload)
    except ImportRefused:
        uploads.abandon(upload)
        upload.delete()
        raise
    reply = _standing(upload) | {"roles": found.roles, "warnings": found.warnings}
    return Status(202 if upload.job else 201, reply)


@router.post(
    "/benchmark-sets",
    response=STARTED,
    auth=staff_with("add_benchmarkset", "change_benchmarkset"),
    summary=_("Make a benchmark set from a file"),
)
def add_set(request: HttpRequest, file: File[UploadedFile], given: Form[NewSet]) -> Any:
    application = get_object_or_404(Application, pk=given.application_id)
    if application.benchmark_sets.filter(name=given.name).exists():
        raise HttpError(409, str(uploads.name_taken(given.name)))
    return _import(
        request, file, application=application, new_set_name=given.name, **given.upload_fields()
    )


@router.post(
    "/benchmark-sets/{int:set_id}/rows",
    response=STARTED,
    auth=staff_with("change_benchmarkset"),
    summary=_("Append to a benchmark set's rows, or replace them"),
)
def upload_rows(
    request: HttpRequest, set_id: int, file: File[UploadedFile], given: Form[MoreRows]
) -> Any:
    target = get_object_or_404(BenchmarkSet, pk=set_id)
    fields = given.upload_fields() | {"replace": given.mode == "replace"}
    return _import(request, file, application=target.application, benchmark_set=target, **fields)


@router.post(
    "/versions",
    response={201: VersionReply},
    auth=staff_with("add_version"),
    summary=_("Make a version whose outputs are uploaded"),
)
def add_version(request: HttpRequest, given: NewVersion) -> Any:
    application = get_object_or_404(Application, pk=given.application_id)
    version = Version(application=application, name=given.name, kind=Version.Kind.UPLOADED)
    if given.module_id:
        version.module = get_object_or_404(application.modules, pk=given.module_id)
    try:
        save_logged(version, request.user)
    except IntegrityError:
        raise HttpError(409, gettext("This name is already in use here. Choose another.")) from None
    return Status(201, version)


@router.post(
    "/versions/{int:version_id}/outputs",
    response=STARTED,
    auth=staff_with("add_outputfile", "change_benchmarkset"),
    summary=_("Upload a version's outputs for one benchmark set"),
)
def upload_outputs(
    request: HttpRequest, version_id: int, file: File[UploadedFile], given: Form[OutputsFile]
) -> Any:
    version = get_object_or_404(Version, pk=version_id)
    if version.kind != Version.Kind.UPLOADED:
        raise HttpError(409, gettext("Only an uploaded version takes a file of outputs."))
    get_object_or_404(version.application.benchmark_sets, pk=given.benchmark_set_id)
    return _import(
        request, file, application=version.application, version=version, **given.model_dump()
    )


@router.get(
    "/uploads/{uuid:upload_id}",
    response=UploadReply,
    auth=staff_with("change_benchmarkset"),
    summary=_("See how the import of a large file stands"),
)
def upload_state(request: HttpRequest, upload_id: UUID) -> Any:
    return _standing(get_object_or_404(Upload.objects.select_related("job"), pk=upload_id))
