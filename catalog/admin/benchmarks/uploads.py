"""From a chosen file, through its preview, to the import and its progress."""

from typing import Any
from urllib.parse import quote
from uuid import UUID

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from catalog import background, keys
from catalog.admin.benchmarks.forms import ChoicesForm, FileForm, NewSetForm, default_version_name
from catalog.admin.benchmarks.pages import KEY_LABELS, ROLE_LABELS, page
from catalog.admin.requests import number, require
from catalog.imports import ImportRefused, uploads
from catalog.imports.preview import Preview, preview
from catalog.imports.roles import Roles
from catalog.imports.starting import start_import
from catalog.keys import Role
from catalog.models import Application, BenchmarkSet, Job, Upload, Version
from catalog.tabular.columns import STANDARD_ROLES, standard_key

STARTING_COLUMNS = [[keys.QUERY, Role.INPUT], [keys.EXPECTED_RESPONSE, Role.REFERENCE]]
OUTPUT_FILE_KEYS = {keys.ID, keys.RESPONSE, keys.RETRIEVED_CONTEXT}


def posted(request: HttpRequest) -> tuple[Any, Any]:
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


def application_choice(request: HttpRequest) -> tuple[list[int], dict[str, int | None]]:
    """Up to two applications' ids, and a form's start: the one in the URL, or the only one."""
    applications = list(Application.objects.values_list("pk", flat=True)[:2])
    only = applications[0] if len(applications) == 1 else None
    return applications, {"application": number(request.GET.get("application")) or only}


def add_set(request: HttpRequest) -> HttpResponse:
    require(request, "add_benchmarkset")
    applications, initial = application_choice(request)
    form = NewSetForm(*posted(request), initial=initial)
    if not form.is_valid():
        title = _("Add a benchmark set")
        return page(request, "benchmarkset/upload", title, form=form, applications=applications)
    application, name = form.cleaned_data["application"], form.cleaned_data["name"]
    if form.starts_empty:
        made = application.benchmark_sets.create(name=name, columns=STARTING_COLUMNS)
        return redirect("admin:catalog_row_add", made.pk)
    return receive(request, form.cleaned_data["file"], application=application, new_set_name=name)


def upload_rows(request: HttpRequest, set_id: int) -> HttpResponse:
    require(request, "change_benchmarkset")
    benchmark_set = get_object_or_404(BenchmarkSet, pk=set_id)
    form = FileForm(*posted(request))
    if not form.is_valid():
        return page(
            request, "benchmarkset/upload", _("Upload rows"), form=form, original=benchmark_set
        )
    return receive(
        request,
        form.cleaned_data["file"],
        application=benchmark_set.application,
        benchmark_set=benchmark_set,
        replace=False,
    )


def receive(request: HttpRequest, file: UploadedFile, **fields: Any) -> HttpResponse:
    name = file.name or ""
    upload = Upload(file_name=name, user_id=request.user.pk, **fields)
    upload.version_name = "" if upload.version else default_version_name(name)
    uploads.receive(upload, file.chunks())
    return redirect("admin:catalog_upload", upload.pk)


def show_upload(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    require(request, "change_benchmarkset")
    if not (upload := Upload.objects.filter(pk=upload_id).first()):
        messages.warning(request, _("That upload is no longer kept; upload the file again."))
        return redirect("admin:catalog_benchmarkset_changelist")
    if "cancel" in request.POST:
        return _cancel(request, upload)
    if upload.rows_imported is not None:
        return _done(request, upload, upload.rows_imported)
    if upload.job:
        return _progress(request, upload, upload.job)
    refusal = ""
    if request.method == "POST":
        form = ChoicesForm(request.POST)
        if not form.is_valid():
            refusal = " ".join(
                f"{field.label}: {field.errors[0]}" for field in form if field.errors
            )
        elif not form.store(upload) and "import" in request.POST:
            try:
                start_import(upload)
                return redirect("admin:catalog_upload", upload.pk)
            except ImportRefused as error:
                refusal = str(error)
    return _preview_page(request, upload, preview(upload), refusal)


def _column(upload: Upload, roles: Roles, header: str, name: str) -> dict[str, Any]:
    """A column's heading in the preview: its roles, and the standard keys that it could be."""
    renamed = uploads.source_of(upload).read_as
    own_name = name if standard_key(header) == name else renamed.get(name, name)
    is_renamed = own_name != name
    role = Role.OUTPUT if upload.version and is_renamed else roles[name]
    is_fixed = upload.version or own_name == keys.ID
    could_be = []
    if own_name not in STANDARD_ROLES and (role == Role.OUTPUT or not upload.version):
        fitting = OUTPUT_FILE_KEYS if upload.version else KEY_LABELS.keys() - {keys.ID}
        could_be = [
            (uploads.AS_KEY + key, f"{label} ({key})")
            for key, label in KEY_LABELS.items()
            if key in fitting and (key == name or key not in roles)
        ]
    return {
        "name": name,
        "header": header,
        "field": f"role:{quote(own_name, safe='')}",
        "chosen": uploads.AS_KEY + name if is_renamed else role,
        "choices": could_be + ([(role, ROLE_LABELS[role])] if is_fixed else [*ROLE_LABELS.items()]),
    }


def _preview_page(
    request: HttpRequest, upload: Upload, found: Preview, refusal: str
) -> HttpResponse:
    headers = found.table.headers if found.table else []
    columns = [
        _column(upload, found.roles, header, name)
        for header, name in zip(headers, found.roles, strict=False)
    ]
    return page(
        request,
        "benchmarkset/preview",
        _("Preview"),
        original=upload.benchmark_set,
        upload=upload,
        preview=found,
        refusal=refusal or found.refusal,
        form=ChoicesForm.showing(upload, found),
        columns=columns,
        is_numbered=Role.ID not in found.roles.values(),
        offers_version=not upload.version and Role.OUTPUT in found.roles.values(),
        versions=upload.application.versions.filter(kind=Version.Kind.UPLOADED),
        again=_upload_again_url(upload),
    )


def _progress(request: HttpRequest, upload: Upload, job: Job) -> HttpResponse:
    if job.state == Job.State.FAILED:
        uploads.abandon(upload)
    again = _upload_again_url(upload)
    return page(request, "benchmarkset/progress", _("Import"), upload=upload, job=job, again=again)


def _cancel(request: HttpRequest, upload: Upload) -> HttpResponse:
    if upload.job:
        background.stop(upload.job)
        upload.refresh_from_db()
    if upload.rows_imported is not None:
        return _done(request, upload, upload.rows_imported)
    uploads.abandon(upload)
    upload.delete()
    messages.info(request, _("The import was cancelled. Nothing was stored."))
    return redirect(_return_url(upload))


def _done(request: HttpRequest, upload: Upload, count: int) -> HttpResponse:
    message = ngettext(
        "%(count)s row was imported from “%(file)s”.",
        "%(count)s rows were imported from “%(file)s”.",
        count,
    )
    messages.success(request, message % {"count": f"{count:,}", "file": upload.file_name})
    if "HX-Request" in request.headers:
        return HttpResponse(headers={"HX-Redirect": _return_url(upload)})
    return redirect(_return_url(upload))


def _return_url(upload: Upload) -> str:
    if upload.version_id:
        return _upload_again_url(upload)
    if upload.benchmark_set_id:
        return reverse("admin:catalog_benchmarkset_change", args=[upload.benchmark_set_id])
    return reverse("admin:catalog_benchmarkset_changelist")


def _upload_again_url(upload: Upload) -> str:
    if upload.version_id:
        return reverse("admin:catalog_outputfile_add", query={"version": upload.version_id})
    if upload.benchmark_set_id:
        return reverse("admin:catalog_benchmarkset_upload", args=[upload.benchmark_set_id])
    return reverse("admin:catalog_benchmarkset_add", query={"application": upload.application_id})
