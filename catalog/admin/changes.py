from typing import Any

from django.apps import apps
from django.contrib import admin
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Q
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from catalog.changes import SECRET_FIELDS
from catalog.models import Change

SHORT_VALUE = 80


def kind_label(model: str) -> str:
    try:
        return capfirst(str(apps.get_model(model)._meta.verbose_name))
    except LookupError:
        return model


def _field(model: str, name: str) -> Any:
    """None for one that a later release has dropped."""
    try:
        return apps.get_model(model)._meta.get_field(name)
    except (LookupError, FieldDoesNotExist):
        return None


def field_label(model: str, name: str) -> str:
    if name in SECRET_FIELDS:
        return str(_("Secrets"))
    return capfirst(str(field.verbose_name)) if (field := _field(model, name)) else name


def _logged_fields() -> list[tuple[str, str]]:
    return list(Change.objects.order_by().values_list("model", "field").distinct())


def _value(change: Change, stored: str) -> str:
    field = _field(change.model, change.field)
    text = str(dict(field.flatchoices).get(stored, stored)) if field else stored
    if len(text) <= SHORT_VALUE:
        return format_html('<span class="setup-value">{}</span>', text or "—")
    start = Truncator(text).chars(SHORT_VALUE)
    return format_html(
        '<details class="setup-value"><summary>{}</summary>{}</details>', start, text
    )


class KindFilter(admin.SimpleListFilter):
    title = _("kind")
    parameter_name = "model"

    def label(self, model: str, field: str) -> tuple[str, str]:
        return model, kind_label(model)

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        labels = dict(self.label(*logged) for logged in _logged_fields())
        return sorted(labels.items(), key=lambda choice: choice[1])

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(**{self.parameter_name: self.value()}) if self.value() else queryset


class FieldFilter(KindFilter):
    title = _("field")
    parameter_name = "field"

    def label(self, model: str, field: str) -> tuple[str, str]:
        return field, field_label(model, field)


@admin.register(Change)
class ChangeAdmin(ModelAdmin):
    list_display = ["created_at", "who", "what", "field_name", "value_before", "value_after"]
    list_display_links = None
    fields = list_display
    list_filter = [KindFilter, FieldFilter, "username", "created_at"]
    search_fields = ["username", "object_name", "field", "before", "after"]
    actions = None
    empty_hint = _("Changes to limits, prices and connections appear here.")

    class Media:
        css = {"all": ["catalog/setup.css"]}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        """Fields are also found by the names that the list shows."""
        found, may_repeat = super().get_search_results(request, queryset, search_term)
        if term := search_term.strip().casefold():
            named = [
                Q(model=model, field=field)
                for model, field in _logged_fields()
                if term in field_label(model, field).casefold()
            ]
            found = found | queryset.filter(Q(*named, _connector=Q.OR)) if named else found
        return found, may_repeat

    @admin.display(description=_("who"), ordering="username")
    def who(self, change: Change) -> Any:
        return change.username or _("Command line")

    @admin.display(description=_("what"), ordering="object_name")
    def what(self, change: Change) -> str:
        kind = kind_label(change.model)
        return format_html('<span class="es-badge">{}</span> {}', kind, change.object_name)

    @admin.display(description=_("field"))
    def field_name(self, change: Change) -> str:
        return field_label(change.model, change.field)

    @admin.display(description=_("before"))
    def value_before(self, change: Change) -> str:
        return _value(change, change.before)

    @admin.display(description=_("after"))
    def value_after(self, change: Change) -> str:
        return _value(change, change.after)
