from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from catalog.admin import generation
from catalog.admin.benchmarks import columns, rows, uploads
from catalog.admin.requests import number, require
from catalog.downloads import download
from catalog.imports import set_table
from catalog.imports.samples import sample_table
from catalog.models import BenchmarkSet


def download_set(request: HttpRequest, set_id: int, suffix: str) -> StreamingHttpResponse:
    require(request, "view_benchmarkset")
    benchmark_set = get_object_or_404(BenchmarkSet, pk=set_id)
    return download(benchmark_set.name, suffix, *set_table(benchmark_set))


def download_sample(request: HttpRequest, suffix: str) -> StreamingHttpResponse:
    require(request, "view_benchmarkset")
    return download("benchmark-template", suffix, *sample_table())


VIEWS: list[tuple[str, Any, str]] = [
    ("template.<slug:suffix>", download_sample, "benchmarkset_sample"),
    ("uploads/<uuid:upload_id>/", uploads.show_upload, "upload"),
    ("generate/", generation.generate_set, "benchmarkset_generate"),
    ("<int:set_id>/generation/", generation.show_generation, "generation"),
    ("<int:set_id>/upload/", uploads.upload_rows, "benchmarkset_upload"),
    ("<int:set_id>/settings/", columns.change_settings, "benchmarkset_settings"),
    ("<int:set_id>/rows.<slug:suffix>", download_set, "benchmarkset_download"),
    ("<int:set_id>/rows/add/", rows.add_row, "row_add"),
    ("<int:set_id>/rows/<int:row_id>/", rows.change_row, "row_change"),
]


@admin.register(BenchmarkSet)
class BenchmarkSetAdmin(ModelAdmin):
    list_display = ["name", "application", "rows", "task_count", "origin", "updated_at"]
    list_filter = ["application", "origin"]
    list_select_related = ["application"]
    search_fields = ["name", "description"]
    ordering = ["application__name", "name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[BenchmarkSet]:
        listed = BenchmarkSet.objects.filter(application__is_hidden=False)
        return listed.annotate(task_count=Count("tasks")).order_by(*self.ordering)

    @admin.display(description=_("rows"), ordering="row_count")
    def rows(self, benchmark_set: BenchmarkSet) -> str:
        return f"{benchmark_set.row_count:,}"

    @admin.display(description=_("tasks"), ordering="task_count")
    def task_count(self, benchmark_set: Any) -> int:
        return int(benchmark_set.task_count)

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(route, self.admin_site.admin_view(view), name=f"catalog_{name}")
            for route, view, name in VIEWS
        ]
        return [*own, *super().get_urls()]

    def add_view(self, request: HttpRequest, *_args: Any, **_kwargs: Any) -> HttpResponse:
        return uploads.add_set(request)

    def change_view(
        self, request: HttpRequest, object_id: str, *_args: Any, **_kwargs: Any
    ) -> HttpResponse:
        require(request, "view_benchmarkset")
        sets = BenchmarkSet.objects.select_related("application")
        return rows.show_set(request, get_object_or_404(sets, pk=number(object_id)))
