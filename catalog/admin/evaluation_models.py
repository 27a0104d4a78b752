from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from catalog.admin.endpoint_forms import KEY_FIELDS, LIMIT_FIELDS, EvaluationModelForm
from catalog.admin.endpoints import EndpointAdmin
from catalog.admin.model_testing import call_model
from catalog.models import EvaluationModel
from catalog.recommended import add_template_judges
from catalog.secrets import SecretError


@admin.register(EvaluationModel)
class EvaluationModelAdmin(EndpointAdmin):
    form = EvaluationModelForm
    list_display = ["name", "kind", "model_name", "url", "readiness"]
    search_fields = ["name", "model", "url"]
    empty_hint = _("Register an OpenAI-compatible model to judge answers or to compare texts.")
    fieldsets = [
        (None, {"fields": ["name", "kind"]}),
        (_("Connection"), {"fields": ["url", "model", *KEY_FIELDS, "parameters"]}),
        (
            _("Limits and options"),
            {"fields": [LIMIT_FIELDS, "json_mode", "rule_based"], "classes": ["collapse"]},
        ),
    ]
    summary_fields = [("name", "kind"), ("url", "model")]

    @admin.display(description=_("model"), ordering="model")
    def model_name(self, endpoint: EvaluationModel) -> str:
        return endpoint.model

    def problem(self, endpoint: EvaluationModel) -> str:
        if endpoint.kind != EvaluationModel.Kind.LOCAL and not endpoint.url:
            return str(_("It has no URL."))
        try:
            endpoint.secrets_for(endpoint.url)
        except SecretError as error:
            return str(error)
        return ""

    def test(self, request: HttpRequest, endpoint: EvaluationModel) -> HttpResponse:
        return call_model(request, endpoint)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change and (added := add_template_judges(obj, request.user)):
            message = _("Judge metrics added to the recommended tasks: %(count)s.")
            messages.info(request, message % {"count": len(added)})
