"""Editing one limit in place."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from catalog.admin.criteria.pages import by_id_or_404
from catalog.admin.criteria.tree import limit_fields, plain
from catalog.admin.requests import require
from catalog.changes import save_logged
from catalog.models import Metric


@require_POST
@transaction.atomic
def save_limit(request: HttpRequest, object_id: str, name: str, model: Any) -> JsonResponse:
    """A refusal is an ordinary answer, which the page shows beside the field."""
    require(request, f"change_{model._meta.model_name}")
    instance = by_id_or_404(model.objects.select_for_update(), object_id)
    if name not in (limit_fields(instance) if model is Metric else ["max_error_rate"]):
        raise Http404
    model_field, text = model._meta.get_field(name), request.POST.get("value", "").strip()
    try:
        value = model_field.formfield().clean(text.removesuffix("%") if "rate" in name else text)
        model_field.run_validators(value)
    except ValidationError as error:
        return JsonResponse({"error": _("Not saved: %(reason)s") % {"reason": error.messages[0]}})
    setattr(instance, name, value)
    save_logged(instance, request.user)
    return JsonResponse({"value": plain(getattr(instance, name))})
