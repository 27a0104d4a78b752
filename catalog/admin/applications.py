from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline
from unfold.forms import PaginationInlineFormSet

from catalog.admin.checklist import checklist, with_progress
from catalog.admin.endpoints import readiness_badge
from catalog.admin.setup_admin import SetUpAdmin
from catalog.models import Application, Module, Version
from catalog.readiness import version_problem
from catalog.recommended import set_up


class ModuleFormSet(PaginationInlineFormSet):
    def clean(self) -> None:
        super().clean()
        for form in self.initial_forms:
            module = form.instance
            if self._should_delete_form(form) and (
                module.versions.exists() or module.tasks.exists()
            ):
                message = _("“%(name)s” still has versions or tasks. Delete those first.")
                raise ValidationError(message, params={"name": module.name})


class ModuleInline(TabularInline):
    model = Module
    formset = ModuleFormSet
    extra = 0
    hide_title = True


def _version_link(version: Version) -> tuple[str, str, str]:
    problem = version_problem(version)
    link = reverse("admin:catalog_version_change", args=[version.pk])
    return link, version.name, readiness_badge(problem) if problem else ""


@admin.register(Application)
class ApplicationAdmin(SetUpAdmin):
    list_display = ["name", "type", "domain", "language", "version_links", "next_step"]
    search_fields = ["name", "domain"]
    fields = ["name", "type", "domain", "language"]
    radio_fields = {"type": admin.HORIZONTAL, "language": admin.HORIZONTAL}
    empty_hint = _("An application is the AI service that you want to test.")
    change_form_template = "admin/catalog/application/change_form.html"

    def get_queryset(self, request: HttpRequest) -> Any:
        return with_progress(super().get_queryset(request))

    def get_inlines(self, request: HttpRequest, obj: Application | None) -> list[Any]:
        return [ModuleInline] if obj else []

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"language": get_language()}

    @admin.display(description=_("versions"))
    def version_links(self, application: Application) -> str:
        links = map(_version_link, application.versions.all())
        return format_html_join("", '<div><a class="es-link" href="{}">{}</a> {}</div>', links)

    @admin.display(description=_("next step"))
    def next_step(self, application: Application) -> str:
        step = checklist(application).next
        return format_html("{}", step.title) if step else "—"

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        if application := context["original"]:
            modules = application.modules.in_bulk()
            context["checklist"] = checklist(application)
            context["criteria"] = application.criteria.annotate(task_count=Count("tasks"))
            context["versions"] = [
                (version, modules.get(version.module_id), readiness_badge(version_problem(version)))
                for version in application.versions.all()
            ]
        context["show_save_and_continue"] = False
        return super().render_change_form(request, context, *args, **kw)

    def save_model(self, request: HttpRequest, obj: Application, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change:
            set_up(obj, request.user)

    def response_add(self, request: HttpRequest, obj: Application, *args: Any, **kw: Any) -> Any:
        if "_popup" in request.POST:
            return super().response_add(request, obj, *args, **kw)
        message = _("“%(name)s” was created with recommended tasks. Now connect its first version.")
        messages.success(request, message % {"name": obj.name})
        return redirect(f"{reverse('admin:catalog_version_add')}?application={obj.pk}")

    def response_post_save_change(self, request: HttpRequest, obj: Application) -> Any:
        return redirect("admin:catalog_application_change", obj.pk)
