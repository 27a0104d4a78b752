from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from catalog.admin import version_testing
from catalog.admin.endpoint_forms import KEY_FIELDS, VersionForm
from catalog.admin.endpoints import LIMITS, EndpointAdmin
from catalog.changes import save_logged
from catalog.clients.template import placeholders
from catalog.models import Application, Version
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS, may_change_prices
from catalog.readiness import version_problem


@admin.register(Version)
class VersionAdmin(EndpointAdmin):
    form = VersionForm
    change_form_template = "admin/catalog/version/change_form.html"
    list_display = ["name", "application", "module", "kind", "readiness"]
    list_filter = ["application", "kind"]
    list_select_related = ["application", "module"]
    search_fields = ["name", "application__name", "url"]
    ordering = ["application__name", "id"]
    fieldsets = [
        (None, {"fields": [("application", "module"), "name", "kind"]}),
        (
            _("Request"),
            {
                "fields": [
                    ("method", "url"),
                    *("headers", "body", "stream"),
                    *("model", *KEY_FIELDS, "system_prompt", "message_template", "parameters"),
                ]
            },
        ),
        (_("Reply"), {"fields": ["outputs"]}),
        LIMITS,
    ]
    summary_fields = [("application", "module"), ("name", "kind"), ("url",)]
    pricing_rows = [PRICE_FIELDS, *zip(TOKEN_PATH_FIELDS)]

    def problem(self, endpoint: Version) -> str:
        return version_problem(endpoint)

    def test(self, request: HttpRequest, endpoint: Version) -> HttpResponse:
        return version_testing.send_row(request, endpoint)

    def get_queryset(self, request: HttpRequest) -> Any:
        listed = super().get_queryset(request).filter(application__is_hidden=False)
        return listed.prefetch_related("output_files")

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        initial: dict[str, Any] = {
            name: request.GET[name] for name in ("module", "kind") if name in request.GET
        }
        chosen = request.GET.get("application", "")
        applications = Application.objects.filter(**{"pk": chosen} if chosen.isdecimal() else {})
        if len(found := applications[:2]) == 1:
            taken = set(found[0].versions.values_list("name", flat=True))
            free = (name for n in range(1, len(taken) + 2) if (name := f"v{n}") not in taken)
            initial |= {"application": found[0].pk, "name": next(free)}
        return initial

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        if version := context["original"]:
            current = version.output_files.filter(is_current=True, benchmark_set__isnull=False)
            context["output_files"] = current.select_related("benchmark_set")
            if not self.may_connect(request, version):
                context["placeholders"] = sorted(placeholders(version.connection))
        return super().render_change_form(request, context, *args, **kw)

    def save_model(self, request: HttpRequest, obj: Version, form: Any, change: bool) -> None:
        if obj.kind == Version.Kind.UPLOADED and not change:
            save_logged(obj, request.user)  # Its upload page comes next, so it needs no warning.
            return
        super().save_model(request, obj, form, change)
        if obj.kind != Version.Kind.UPLOADED and not placeholders(obj.connection):
            message = _("“%(name)s” has no placeholder, so every row would send the same request.")
            messages.warning(request, message % {"name": obj.name})

    def response_post_save_add(self, request: HttpRequest, obj: Version) -> Any:
        if obj.kind == Version.Kind.UPLOADED:
            return redirect(f"{reverse('admin:catalog_outputfile_add')}?version={obj.pk}")
        return self.response_post_save_change(request, obj)

    def response_post_save_change(self, request: HttpRequest, obj: Version) -> Any:
        return redirect("admin:catalog_application_change", obj.application_id)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("sample/", view(self.sample), name="catalog_version_sample"),
            path(
                "<int:pk>/duplicate/",
                view(require_POST(self.duplicate)),
                name="catalog_version_duplicate",
            ),
            *self.form_urls("read", version_testing.read_again),
            *super().get_urls(),
        ]

    def sample(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (chosen := request.GET.get("application", "")).isdecimal():
            raise BadRequest
        application = get_object_or_404(Application, pk=chosen)
        return JsonResponse(version_testing.sample_inputs(application, request.GET.getlist("name")))

    @transaction.atomic
    def duplicate(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        copy = get_object_or_404(Version, pk=pk)
        copy.name = _free_copy_name(copy)
        copy.pk, copy._state.adding = None, True
        if not may_change_prices(request.user):
            for name in (*PRICE_FIELDS, *TOKEN_PATH_FIELDS):
                setattr(copy, name, Version._meta.get_field(name).get_default())  # type: ignore[union-attr]
        save_logged(copy, request.user)
        messages.success(request, _("This is the copy. Change what differs, and save it."))
        return redirect("admin:catalog_version_change", copy.pk)


def _free_copy_name(version: Version) -> str:
    taken = set(version.application.versions.values_list("name", flat=True))
    names = (f"{version.name[:190]} ({number})" for number in range(2, len(taken) + 3))
    return next(name for name in names if name not in taken)
