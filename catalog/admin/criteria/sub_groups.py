from typing import Any

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from catalog.admin.criteria.pages import BranchAdmin, by_id, posted, refuse_taken_name
from catalog.admin.requests import require
from catalog.models import Area, Criteria, SubGroup


class SubGroupForm(forms.ModelForm[SubGroup]):
    class Meta:
        model = SubGroup
        fields = ["name", "area"]

    def clean(self) -> None:
        area = self.cleaned_data.get("area")
        refuse_taken_name(self, self.instance.criteria.sub_groups.filter(area=area))

    @transaction.atomic
    def save(self, commit: bool = True) -> SubGroup:
        sub_group = super().save()
        sub_group.tasks.update(area=sub_group.area)
        return sub_group


@admin.register(SubGroup)
class SubGroupAdmin(BranchAdmin):
    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_subgroup")
        if not (criteria := by_id(Criteria.objects.all(), request.GET.get("criteria"))):
            return self.start_from_a_tree(request)
        sub_group = SubGroup(criteria=criteria, area=request.GET.get("area") or Area.GENERAL)
        return self._edit(request, sub_group, _("Add sub group"))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        sub_group = self.editable(request, object_id)
        return self._edit(request, sub_group, sub_group.name)

    def _edit(self, request: HttpRequest, sub_group: SubGroup, title: str) -> HttpResponse:
        form = SubGroupForm(posted(request), instance=sub_group)
        if form.is_valid():
            return self.saved(request, form.save(), sub_group.criteria_id)
        context = self.form_context(request, sub_group)
        return self.page(request, "form", sub_group.criteria, title=title, form=form, **context)
