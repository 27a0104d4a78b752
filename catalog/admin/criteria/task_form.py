from functools import cached_property
from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.criteria.pages import by_id, free_name, refuse_taken_name
from catalog.admin.criteria.tree import TaskNode, versions_for
from catalog.changes import save_logged
from catalog.metrics import KINDS
from catalog.models import Area, EvaluationModel, Metric, Task
from catalog.recommended import next_position, recommended_metrics


class SubGroupSelect(forms.Select):
    """Says which area each sub group is in, so that the page can offer only the chosen one's."""

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        if value:
            option["attrs"]["data-area"] = value.instance.area
        return option


class TaskForm(forms.ModelForm[Task]):
    class Meta:
        model = Task
        fields = ["benchmark_set", "name", "area", "sub_group", "module", "description"]
        widgets = {"description": forms.Textarea({"rows": 2}), "sub_group": SubGroupSelect}
        help_texts = {"name": _("Blank takes the benchmark set's name.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.criteria = self.instance.criteria
        self.own = {
            "benchmark_set": self.criteria.application.benchmark_sets.all(),
            "module": self.criteria.application.modules.all(),
            "sub_group": self.criteria.sub_groups.all(),
        }
        for name, choices in self.own.items():
            self.fields[name].queryset = choices  # type: ignore[attr-defined]
        self.fields["name"].required = False
        self.fields["sub_group"].empty_label = gettext("No sub group")  # type: ignore[attr-defined]
        if not self.instance.pk:
            for name in ("benchmark_set", "area", "module"):
                self.fields[name].widget.attrs["data-refreshes"] = "recommended"

    def clean(self) -> None:
        data = self.cleaned_data
        if not data.get("name") and "benchmark_set" in data and "name" not in self.errors:
            data["name"] = free_name(data["benchmark_set"].name, self.criteria.tasks)
        refuse_taken_name(self, self.criteria.tasks)
        data["sub_group" if data.get("area") == Area.MODULE else "module"] = None
        if data.get("area") == Area.MODULE and not data.get("module"):
            self.add_error("module", gettext("Choose the module that this task evaluates."))
        if data.get("sub_group") and data["sub_group"].area != data.get("area"):
            self.add_error("sub_group", gettext("This sub group is in another area."))

    def _chosen(self, name: str) -> Any:
        return by_id(self.own[name], str(self[name].value()))

    @cached_property
    def recommended(self) -> list[Metric] | None:
        """For the choices as they stand, valid or not. None until there is a benchmark set."""
        if not (benchmark_set := self._chosen("benchmark_set")):
            return None
        area = self["area"].value()
        module = self._chosen("module") if area == Area.MODULE else None
        node = TaskNode(
            Task(benchmark_set=benchmark_set, module=module), versions_for(self.criteria)
        )
        return recommended_metrics(
            self.criteria.application,
            node.columns,
            area,
            module.name if module else "",
            list(EvaluationModel.objects.all()),
            node.output_keys,
        )

    @property
    def offers(self) -> list[dict[str, Any]]:
        keeps_ticks = self.is_bound and "_refresh" not in self.data
        return [
            {
                "metric": metric,
                "description": gettext(KINDS[metric.kind].description),
                "ticked": not keeps_ticks or metric.kind in self._ticked(),
            }
            for metric in self.recommended or []
        ]

    def _ticked(self) -> list[str]:
        return self.data.getlist("metrics")  # type: ignore[attr-defined]

    @transaction.atomic
    def save_as(self, user: Any) -> Task:
        if self.instance.pk:
            return self.save()
        self.instance.position = next_position(self.criteria.tasks)
        task = self.save()
        for position, metric in enumerate(self.recommended or []):
            if metric.kind in self._ticked():
                metric.task, metric.position = task, position
                save_logged(metric, user)
        return task
