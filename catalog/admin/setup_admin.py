"""The look and the deletion rules of applications, versions and evaluation models."""

from typing import Any

from django.contrib.admin.widgets import RelatedFieldWidgetWrapper
from django.db import models, router
from django.db.models.deletion import Collector
from django.http import HttpRequest
from django.utils.text import capfirst
from unfold.admin import ModelAdmin


class SetUpAdmin(ModelAdmin):
    actions = None
    delete_confirmation_template = "admin/catalog/setup_delete.html"

    class Media:
        css = {"all": ["catalog/setup.css"]}

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and isinstance(field.widget, RelatedFieldWidgetWrapper):
            field.widget = field.widget.widget
        return field

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Counts in place of Django's list, which loads and checks every object."""
        collector = Collector(router.db_for_write(self.model), origin=objs)
        try:
            collector.collect(objs)
        except models.ProtectedError as error:
            return [], {}, set(), sorted(error.protected_objects, key=lambda run: run.pk)
        counts = {model: len(found) for model, found in collector.data.items()}
        for unloaded in collector.fast_deletes:
            counts[unloaded.model] = counts.get(unloaded.model, 0) + unloaded.count()
        named = {
            capfirst(model._meta.verbose_name_plural): count
            for model, count in counts.items()
            if count and model is not self.model and model._meta.default_permissions
        }
        return [], named, set(), []
