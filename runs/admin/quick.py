from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from catalog.admin.requests import number
from runs.admin import quick_actions, quick_pages
from runs.deletion import why_not_deletable
from runs.models import QuickEvaluation
from runs.quick import control

VIEWS: list[tuple[str, Any, str]] = [
    ("settings/", quick_pages.change_settings, "settings"),
    ("template.<slug:suffix>", quick_actions.download_template, "template"),
    ("result.csv", quick_actions.download_result, "result"),
    ("control/", quick_actions.press, "control"),
]


@admin.register(QuickEvaluation)
class QuickEvaluationAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        own = [
            path(
                f"<int:quick_id>/{route}",
                self.admin_site.admin_view(view),
                name=f"runs_quickevaluation_{name}",
            )
            for route, view, name in VIEWS
        ]
        return [*own, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return quick_pages.show_list(request)

    def add_view(self, request: HttpRequest, *_args: Any, **_kwargs: Any) -> HttpResponse:
        return quick_pages.add(request)

    def change_view(
        self, request: HttpRequest, object_id: str, *_args: Any, **_kwargs: Any
    ) -> HttpResponse:
        return quick_pages.show(request, number(object_id))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        going = _("“%(name)s”, with its rows, its run and its report")
        runs = [quick.run for quick in objs if quick.run]
        lacking = {_("runs")} if runs and not request.user.has_perm("runs.delete_run") else set()
        reasons = list(filter(None, map(why_not_deletable, runs)))
        counts = {_("quick evaluations"): len(objs)}
        return [going % {"name": quick} for quick in objs], counts, lacking, reasons

    def delete_model(self, request: HttpRequest, obj: QuickEvaluation) -> None:
        control.delete(obj)
