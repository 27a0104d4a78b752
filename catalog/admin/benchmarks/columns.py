"""A set's name, description and columns."""

from typing import Any
from urllib.parse import quote

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from catalog import background, jobs, keys
from catalog.admin.benchmarks.pages import ROLE_LABELS, page
from catalog.admin.requests import require
from catalog.imports import ImportRefused, edits
from catalog.imports.needs import Needs
from catalog.imports.roles import KEPT, Roles
from catalog.imports.uploads import name_taken
from catalog.keys import Role
from catalog.mapping import find
from catalog.models import BenchmarkSet, Job
from catalog.tabular import column_key

# A larger set is rewritten in the background.
SMALL_SET_ROWS = 5000
REMOVE = "remove"
_ROLE_CHOICES = [(str(role), ROLE_LABELS[role]) for role in KEPT]


class SettingsForm(forms.Form):
    name = forms.CharField(
        label=_("Name"), max_length=255, widget=widgets.UnfoldAdminTextInputWidget
    )
    description = forms.CharField(
        label=_("Description"),
        required=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 3}),
    )
    new_column = forms.CharField(
        label=_("New column"),
        max_length=200,
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
    )
    new_role = forms.ChoiceField(
        label=_("Role of the new column"),
        choices=_ROLE_CHOICES,
        initial=Role.METADATA,
        widget=widgets.UnfoldAdminSelectWidget,
    )

    def __init__(self, benchmark_set: BenchmarkSet, data: Any) -> None:
        initial = {"name": benchmark_set.name, "description": benchmark_set.description}
        super().__init__(data, initial=initial)
        self.set = benchmark_set
        self.stored = {name: role for name, role in benchmark_set.roles.items() if role in KEPT}
        self.field_of = {name: f"role:{quote(name, safe='')}" for name in self.stored}
        for name, role in self.stored.items():
            self.fields[self.field_of[name]] = forms.ChoiceField(
                label=name,
                choices=[*_ROLE_CHOICES, (REMOVE, _("Remove the column"))],
                initial=role,
                widget=widgets.UnfoldAdminSelectWidget,
            )

    def role_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.field_of.values()]

    def roles(self) -> Roles:
        data = self.cleaned_data
        chosen = {name: data[field] for name, field in self.field_of.items()}
        chosen |= {data["new_column"]: data["new_role"]} if data["new_column"] else {}
        return {name: Role(role) for name, role in chosen.items() if role != REMOVE}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.set.application.benchmark_sets.filter(name=name).exclude(pk=self.set.pk).exists():
            raise forms.ValidationError(str(name_taken(name)))
        return name

    def clean_new_column(self) -> str:
        name = column_key(self.cleaned_data["new_column"])
        if name and (taken := find(name, [keys.ID, *self.stored])):
            message = gettext("The set already has the column “%(column)s”.")
            raise forms.ValidationError(message % {"column": taken})
        return name

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            if not self.roles():
                raise forms.ValidationError(_("A set needs at least one column."))
            lacks = Needs(self.set).lacks(self.roles())
            if reasons := [lack.message for lack in lacks if lack.breaks_a_task]:
                raise forms.ValidationError(reasons)
        return self.cleaned_data


def change_settings(request: HttpRequest, set_id: int) -> HttpResponse:
    require(request, "change_benchmarkset")
    benchmark_set = get_object_or_404(BenchmarkSet, pk=set_id)
    form = SettingsForm(benchmark_set, request.POST or None)
    if form.is_valid():
        try:
            if form.roles() != form.stored:
                _change_columns(benchmark_set, form.roles())
        except ImportRefused as refusal:
            form.add_error(None, str(refusal))
        else:
            texts = {field: form.cleaned_data[field] for field in ("name", "description")}
            BenchmarkSet.objects.filter(pk=set_id).update(**texts)
            messages.success(request, gettext("The settings were saved."))
            return redirect("admin:catalog_benchmarkset_change", set_id)
    return page(request, "benchmarkset/settings", _("Settings"), original=benchmark_set, form=form)


def _change_columns(benchmark_set: BenchmarkSet, roles: Roles) -> None:
    if benchmark_set.row_count <= SMALL_SET_ROWS:
        edits.change_columns(benchmark_set, roles)
    else:
        columns = [[name, str(role)] for name, role in roles.items()]
        background.enqueue(jobs.change_columns, benchmark_set.pk, columns, lane=Job.Lane.FILES)


def column_job(benchmark_set: BenchmarkSet) -> Job | None:
    """The change of columns that is under way, or that failed since the set last changed."""
    function = f"{jobs.__name__}.{jobs.change_columns.__name__}"
    job = Job.objects.filter(function=function, arguments__0=benchmark_set.pk).order_by("pk").last()
    if job and job.state == Job.State.FAILED:
        return job if job.created_at > benchmark_set.updated_at else None
    return job if job and job.is_unfinished else None
