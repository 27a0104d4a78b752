"""The files of an uploaded version: one for each benchmark set."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from catalog.admin.benchmarks.forms import OutputsForm
from catalog.admin.benchmarks.pages import page
from catalog.admin.benchmarks.uploads import posted, receive
from catalog.admin.requests import number, require
from catalog.downloads import download
from catalog.imports import coverage, outputs_table
from catalog.models import OutputFile, Version


def current_files() -> QuerySet[OutputFile]:
    files = OutputFile.objects.filter(is_current=True).exclude(version=None)
    return files.exclude(benchmark_set=None).select_related("version", "benchmark_set")


def download_outputs(request: HttpRequest, file_id: int, suffix: str) -> StreamingHttpResponse:
    require(request, "view_outputfile")
    file = get_object_or_404(current_files(), pk=file_id)
    return download(f"{file.version} - {file.benchmark_set}", suffix, *outputs_table(file))


def outputs_page(request: HttpRequest, version: Version | None, **context: Any) -> HttpResponse:
    files = current_files().filter(version=version).order_by("benchmark_set__name")
    return page(
        request,
        "outputfile/upload",
        _("Uploaded outputs"),
        opts=OutputFile._meta,
        version=version,
        files=[(file, coverage(file, file.benchmark_set)) for file in files if file.benchmark_set],
        **context,
    )


@admin.register(OutputFile)
class OutputFileAdmin(ModelAdmin):
    list_display = ["name", "version_name", "set_name", "row_count", "created_at"]
    ordering = ["-pk"]

    @admin.display(description=_("Version"), ordering="version__name")
    def version_name(self, file: OutputFile) -> str:
        return str(file.version)

    @admin.display(description=_("Benchmark set"), ordering="benchmark_set__name")
    def set_name(self, file: OutputFile) -> str:
        return str(file.benchmark_set)

    def get_queryset(self, request: HttpRequest) -> QuerySet[OutputFile]:
        return (
            current_files().filter(version__application__is_hidden=False).order_by(*self.ordering)
        )

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # A run may be reading it.

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(download_outputs)
        own = path("<int:file_id>/outputs.<slug:suffix>", view, name="catalog_outputfile_download")
        return [own, *super().get_urls()]

    def add_view(self, request: HttpRequest, *_args: Any, **_kwargs: Any) -> HttpResponse:
        require(request, "add_outputfile")
        listed = Version.objects.filter(application__is_hidden=False)
        versions = listed.filter(kind=Version.Kind.UPLOADED).select_related("application")
        if "version" not in request.GET:
            return outputs_page(request, None, versions=versions)
        version = get_object_or_404(versions, pk=number(request.GET["version"]))
        sets = list(version.application.benchmark_sets.filter(row_count__gt=0)[:2])
        chosen = number(request.GET.get("benchmark_set")) or (sets[0] if len(sets) == 1 else None)
        form = OutputsForm(version, *posted(request), initial={"benchmark_set": chosen})
        if not form.is_valid():
            return outputs_page(request, version, form=form, has_sets=bool(sets))
        return receive(
            request,
            form.cleaned_data["file"],
            application=version.application,
            benchmark_set=form.cleaned_data["benchmark_set"],
            version=version,
        )

    def change_view(
        self, request: HttpRequest, object_id: str, *_args: Any, **_kwargs: Any
    ) -> HttpResponse:
        require(request, "view_outputfile")
        return outputs_page(
            request, get_object_or_404(current_files(), pk=number(object_id)).version
        )
