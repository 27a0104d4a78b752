"""What the pages of a Criteria share. Each is entered from the tree, and returns to it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from catalog.admin.requests import number, require
from catalog.models import Criteria, Metric
from catalog.suite.load import log_removal


def by_id(found: QuerySet[Any], text: str | None) -> Any:
    """The object whose id a URL or a form gives, if it is one of `found`."""
    return found.filter(pk=number(text)).first()


def by_id_or_404(found: QuerySet[Any], text: str | None) -> Any:
    if (instance := by_id(found, text)) is None:
        raise Http404
    return instance


def tree_url(criteria_id: int, shown: Model | None = None) -> str:
    anchor = f"#{shown._meta.model_name}-{shown.pk}" if shown else ""
    return reverse("admin:catalog_criteria_change", args=[criteria_id]) + anchor


def free_name(wanted: str, siblings: Any) -> str:
    taken, name, count = set(siblings.values_list("name", flat=True)), wanted[:190], 1
    while name in taken:
        count += 1
        name = f"{wanted[:190]} ({count})"
    return name


def refuse_taken_name(form: forms.ModelForm[Any], siblings: Any) -> None:
    if siblings.exclude(pk=form.instance.pk).filter(name=form.cleaned_data.get("name")).exists():
        form.add_error("name", _("This name is already in use here. Choose another."))


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


class TreePageAdmin(ModelAdmin):
    """Adds and edits on a page of its own, outside the admin's one transaction for a request."""

    # The lookup from a metric to an object of this model, for those that take metrics with them.
    metrics_lookup = ""

    def page(
        self, request: HttpRequest, template: str, criteria: Criteria | None, **context: Any
    ) -> HttpResponse:
        shared = {"opts": Criteria._meta, "original": criteria, "criteria": criteria}
        context = self.admin_site.each_context(request) | shared | context
        return TemplateResponse(request, f"admin/catalog/criteria/{template}.html", context)

    def editable(self, request: HttpRequest, object_id: str) -> Any:
        """Whoever may only view gets the same page, with its controls disabled."""
        action = "change" if request.method == "POST" else "view"
        require(request, f"{action}_{self.opts.model_name}")
        return by_id_or_404(self.get_queryset(request), object_id)

    def form_context(self, request: HttpRequest, instance: Model) -> dict[str, Any]:
        may_delete = instance.pk and self.has_delete_permission(request, instance)
        delete = f"admin:catalog_{self.opts.model_name}_delete"
        return {
            "read_only": bool(instance.pk) and not self.has_change_permission(request, instance),
            "delete_url": may_delete and reverse(delete, args=[instance.pk]),
        }

    def saved(self, request: HttpRequest, instance: Model, criteria_id: int) -> HttpResponse:
        messages.success(request, _("“%(name)s” has been saved.") % {"name": instance})
        return redirect(tree_url(criteria_id, instance))

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        if self.metrics_lookup:
            for metric in Metric.objects.filter(**{self.metrics_lookup: obj.pk}):
                log_removal(metric, request.user)
        super().delete_model(request, obj)


class BranchAdmin(TreePageAdmin):
    """For what hangs in the tree, which is its only list."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("admin:catalog_criteria_changelist")

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> Any:
        require(request, f"delete_{self.opts.model_name}")
        instance = by_id_or_404(self.get_queryset(request), object_id)
        tree = tree_url(getattr(instance, "task", instance).criteria_id)
        response = super().delete_view(request, object_id, extra_context)
        return redirect(tree) if response.status_code == 302 else response

    def start_from_a_tree(self, request: HttpRequest) -> HttpResponse:
        messages.info(request, _("Open the Criteria that you want to add to."))
        return redirect("admin:catalog_criteria_changelist")
