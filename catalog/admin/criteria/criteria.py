from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.decorators import method_decorator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from catalog.admin.criteria import suites
from catalog.admin.criteria.copying import duplicate
from catalog.admin.criteria.limits import save_limit
from catalog.admin.criteria.pages import (
    TreePageAdmin,
    by_id_or_404,
    posted,
    refuse_taken_name,
    tree_url,
)
from catalog.admin.criteria.tree import build_tree, limit_input, versions_for
from catalog.admin.requests import require
from catalog.changes import save_logged
from catalog.models import Application, Criteria
from catalog.recommended import add_awaited, default_judge


class CriteriaForm(forms.ModelForm[Criteria]):
    class Meta:
        model = Criteria
        fields = ["application", "name"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["application"].disabled = bool(self.instance.pk)

    def clean(self) -> None:
        if application := self.cleaned_data.get("application"):
            refuse_taken_name(self, application.criteria)


@admin.register(Criteria)
class CriteriaAdmin(TreePageAdmin):
    list_display = ["name", "application", "is_default", "task_count", "metric_count"]
    list_filter = ["application"]
    search_fields = ["name", "application__name"]
    ordering = ["application__name", "id"]
    actions = None
    change_list_template = "admin/catalog/criteria/list.html"
    metrics_lookup = "task__criteria"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Criteria]:
        counts = {"tasks_in": Count("tasks", distinct=True), "metrics_in": Count("tasks__metrics")}
        return super().get_queryset(request).select_related("application").annotate(**counts)

    @admin.display(description=_("tasks"), ordering="tasks_in")
    def task_count(self, criteria: Any) -> int:
        return criteria.tasks_in

    @admin.display(description=_("metrics"), ordering="metrics_in")
    def metric_count(self, criteria: Any) -> int:
        return criteria.metrics_in

    def get_urls(self) -> list[Any]:
        def page(route: str, view: Any, name: str, **extra: Any) -> Any:
            return path(route, self.admin_site.admin_view(view), extra, f"catalog_criteria_{name}")

        return [
            page("import/", suites.import_view, "import", model_admin=self),
            page("<object_id>/export/", suites.export_view, "export"),
            page("<object_id>/limit/<name>/", save_limit, "limit", model=Criteria),
            page("<object_id>/rename/", self.rename_view, "rename"),
            page("<object_id>/default/", self.make_default_view, "default"),
            page("<object_id>/duplicate/", self.duplicate_view, "duplicate"),
            page("<object_id>/judges/", self.add_judges_view, "judges"),
            *super().get_urls(),
        ]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        criteria = self.editable(request, object_id)
        versions = versions_for(criteria)
        has_own_tasks = criteria.tasks.filter(module=None).exists()
        return self.page(
            request,
            "tree",
            criteria,
            title=criteria.name,
            areas=build_tree(criteria, versions),
            error_rate=limit_input(criteria, "max_error_rate"),
            lacks_a_version=has_own_tasks and all(version.module_id for version in versions),
            awaits_a_judge=criteria.tasks.exclude(awaited_metrics=[]).exists(),
            judge=default_judge(),
        )

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_criteria")
        only = Application.objects.first() if Application.objects.count() == 1 else None
        initial = {"application": request.GET.get("application", only)}
        form = CriteriaForm(posted(request), initial=initial)
        return self._edit(request, form, None, gettext("Add Criteria"))

    def rename_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "change_criteria")
        form = CriteriaForm(posted(request), instance=self.editable(request, object_id))
        return self._edit(request, form, self.editable(request, object_id), gettext("Rename"))

    def _edit(
        self, request: HttpRequest, form: CriteriaForm, stored: Criteria | None, title: str
    ) -> HttpResponse:
        if not form.is_valid():
            return self.page(request, "form", stored, title=title, form=form)
        save_logged(form.instance, request.user)
        return self.saved(request, form.instance, form.instance.pk)

    @method_decorator(require_POST)
    def make_default_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        criteria = self.editable(request, object_id)
        criteria.make_default()
        message = gettext("New runs of “%(application)s” now start from this Criteria.")
        messages.success(request, message % {"application": criteria.application})
        return redirect(tree_url(criteria.pk))

    @method_decorator(require_POST)
    def duplicate_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "add_criteria", "add_task", "add_metric")
        made = duplicate(by_id_or_404(Criteria.objects.all(), object_id), request.user)
        messages.success(request, gettext("This is the copy. It shares the same benchmark sets."))
        return redirect(tree_url(made.pk))

    @method_decorator(require_POST)
    def add_judges_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        """For a judge that came with a suite, which changes no Criteria but its own."""
        require(request, "add_metric")
        criteria = self.editable(request, object_id)
        if judge := default_judge():
            add_awaited(criteria.tasks.all(), judge, request.user)
        return redirect(tree_url(criteria.pk))

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        require(request, "delete_criteria")
        criteria = by_id_or_404(Criteria.objects.all(), object_id)
        if criteria.application.criteria.count() > 1:
            return super().delete_view(request, object_id, extra_context)
        messages.error(request, gettext("An application keeps at least one Criteria."))
        return redirect(tree_url(criteria.pk))
