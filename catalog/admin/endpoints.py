"""What the pages of versions and evaluation models share."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from catalog.admin.endpoint_forms import KEY_FIELDS, LIMIT_FIELDS
from catalog.admin.setup_admin import SetUpAdmin
from catalog.changes import save_logged
from catalog.clients.errors import CallError
from catalog.metrics import ScoreError
from catalog.models.pricing import PRICE_FIELDS, may_change_prices
from catalog.secrets import SecretError

LIMITS = (_("Call limits"), {"fields": [LIMIT_FIELDS], "classes": ["collapse"]})
BASE_URLS = {
    "OpenAI": "https://api.openai.com/v1",
    "Azure OpenAI": "https://RESOURCE.openai.azure.com/openai/v1",
    "CLOVA Studio": "https://clovastudio.stream.ntruss.com/v1/openai",
    "vLLM": "http://localhost:8000/v1",
    "Ollama": "http://localhost:11434/v1",
    "llama.cpp": "http://localhost:8080/v1",
}


def readiness_badge(problem: str) -> str:
    if not problem:
        return format_html('<span class="es-badge es-good">{}</span>', _("Can be run"))
    return format_html('<span class="es-badge es-warning">{}</span> {}', _("Not ready"), problem)


class EndpointAdmin(SetUpAdmin):
    """Operators edit the connection, pricing administrators the prices, and neither the other."""

    form: Any
    change_form_template = "admin/catalog/endpoint/change_form.html"
    compressed_fields = False
    radio_fields = {"kind": admin.HORIZONTAL}
    # What somebody who may not edit the connection sees of it.
    summary_fields: list[Any]
    pricing_rows: list[tuple[str, ...]] = [PRICE_FIELDS]

    class Media:
        css = {"all": ["catalog/reply_tree.css"]}
        js = ["catalog/reply_tree.js", "catalog/pairs.js", "catalog/endpoint_form.js"]

    def problem(self, endpoint: Any) -> str:
        raise NotImplementedError

    def test(self, request: HttpRequest, endpoint: Any) -> HttpResponse:
        raise NotImplementedError

    @admin.display(description=_("state"))
    def readiness(self, endpoint: Any) -> str:
        return readiness_badge(self.problem(endpoint))

    def may_connect(self, request: HttpRequest, obj: Any) -> bool:
        return super().has_change_permission(request) if obj else self.has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) or may_change_prices(request.user)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        endpoint = super().get_object(request, object_id, from_field)
        for name in PRICE_FIELDS:
            if (price := getattr(endpoint, name, None)) is not None:
                setattr(endpoint, name, Decimal(f"{price.normalize():f}"))  # 2.5, not 2.500000
        return endpoint

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        pricing: dict[str, Any] = {
            "fields": self.pricing_rows,
            "classes": ["endpoint-prices"],
        }
        heading = _("Prices (%(currency)s)") % {"currency": settings.CURRENCY}
        if not self.may_connect(request, obj):
            return [(None, {"fields": self.summary_fields}), (heading, pricing)]
        if not may_change_prices(request.user):
            pricing["description"] = _("Only a pricing administrator can change these.")
            pricing["classes"].append("collapse")
        return [*(self.fieldsets or ()), (heading, pricing)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        rows = [] if self.may_connect(request, obj) else self.summary_fields
        if not may_change_prices(request.user):
            rows = [*rows, *self.pricing_rows]
        return [name for row in rows for name in row]

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any
    ) -> Any:
        if not self.may_connect(request, obj):
            kwargs["form"] = forms.ModelForm
        return super().get_form(request, obj, change, **kwargs)

    @method_decorator(sensitive_post_parameters())
    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        return super().changeform_view(request, *args, **kwargs)

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        form, original = context["adminform"].form, context["original"]
        hidden = {} if getattr(form, "has_api_key", False) else {KEY_FIELDS[1]: ()}
        context |= {
            "kinds_of": self.form.KINDS_OF | hidden,
            "base_urls": BASE_URLS,
            "may_connect": self.may_connect(request, original),
            "problem": original and not form.is_bound and self.problem(original),
        }
        return super().render_change_form(request, context, *args, **kw)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        save_logged(obj, request.user)
        if problem := self.problem(obj):
            message = _("“%(name)s” cannot be run yet. %(problem)s")
            messages.warning(request, message % {"name": obj.name, "problem": problem})

    def get_urls(self) -> list[URLPattern]:
        return [*self.form_urls("test", self.test), *super().get_urls()]

    def form_urls(self, name: str, answer: Callable[..., HttpResponse]) -> list[URLPattern]:
        """Addresses beside the add and change pages, which `answer` for the form as it stands."""

        @sensitive_post_parameters()
        @require_POST
        def view(request: HttpRequest, pk: int | None = None) -> HttpResponse:
            return self._answer_unsaved(request, pk, answer)

        url_name = f"catalog_{self.opts.model_name}_{name}"
        routes = (f"add/{name}/", f"<int:pk>/change/{name}/")
        return [path(route, self.admin_site.admin_view(view), name=url_name) for route in routes]

    def _answer_unsaved(
        self, request: HttpRequest, pk: int | None, answer: Callable[..., HttpResponse]
    ) -> HttpResponse:
        if not (self.has_change_permission(request) if pk else self.has_add_permission(request)):
            raise PermissionDenied
        saved = get_object_or_404(self.model, pk=pk) if pk else None
        form = self.get_form(request, saved, change=bool(pk))(request.POST, instance=saved)
        # The name plays no part in a call, so it may still be blank or taken.
        problems = [
            f"{form[name].label}: {error}"
            for name, errors in form.errors.items()
            if name not in ("name", NON_FIELD_ERRORS)
            for error in errors
        ]
        if not problems:
            try:
                return answer(request, form.instance)
            except (CallError, ScoreError, SecretError) as error:
                problems = [str(error)]
        return render(request, "admin/catalog/endpoint/problems.html", {"problems": problems})
