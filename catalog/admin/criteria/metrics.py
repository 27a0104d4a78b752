from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.criteria.limits import save_limit
from catalog.admin.criteria.metric_form import MetricForms
from catalog.admin.criteria.metric_preview import PreviewForm, preview_context
from catalog.admin.criteria.pages import BranchAdmin, by_id, free_name, posted
from catalog.admin.requests import require
from catalog.changes import save_logged
from catalog.metrics import KINDS, Family, Kind
from catalog.models import EvaluationModel, Metric, Task
from catalog.models.criteria import DEFAULT_MAX_FAILURE_RATES
from catalog.recommended import first_of_kinds, next_position

FAMILIES = {
    Family.JUDGE: (_("LLM judge"), _("A model reads each case and gives a label and a reason.")),
    Family.CUSTOM: (_("Custom"), _("A model judges by a criterion that you write.")),
    Family.RULE: (_("Rule-based"), _("Instant and free, and needs no model.")),
    Family.EMBEDDING: (_("Embedding"), _("Compares meaning by a model's vectors.")),
    Family.STATISTICAL: (_("Statistical"), _("For labels: one value over the whole set.")),
}


def _families() -> list[dict[str, Any]]:
    registered = set(EvaluationModel.objects.values_list("kind", flat=True))

    def card(kind: Kind) -> dict[str, Any]:
        return {
            "kind": kind,
            "lacks_model": kind.model_kinds and registered.isdisjoint(kind.model_kinds),
        }

    return [
        {
            "title": title,
            "about": about,
            "cards": [card(kind) for kind in KINDS.values() if kind.family == family],
        }
        for family, (title, about) in FAMILIES.items()
    ]


def _new_metric(task: Task, kind: Kind) -> Metric:
    return Metric(
        task=task,
        kind=kind.name,
        name=free_name(gettext(kind.label), task.metrics),
        model=first_of_kinds(EvaluationModel.objects.all(), kind.model_kinds),
        max_failure_rate=DEFAULT_MAX_FAILURE_RATES[task.area],
        position=next_position(task.metrics),
    )


@admin.register(Metric)
class MetricAdmin(BranchAdmin):
    metrics_lookup = "pk"

    def get_urls(self) -> list[Any]:
        view = self.admin_site.admin_view(save_limit)
        limit = path("<object_id>/limit/<name>/", view, {"model": Metric}, "catalog_metric_limit")
        return [limit, *super().get_urls()]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_metric")
        if not (task := by_id(Task.objects.all(), request.GET.get("task"))):
            return self.start_from_a_tree(request)
        title = gettext("Add metric")
        if kind := KINDS.get(request.GET.get("kind", "")):
            return self._edit(request, _new_metric(task, kind), title)
        return self.page(
            request, "kinds", task.criteria, title=title, task=task, families=_families()
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        metric = self.editable(request, object_id)
        return self._edit(request, metric, metric.name)

    def _edit(self, request: HttpRequest, metric: Metric, title: str) -> HttpResponse:
        task, previews = metric.task, "_preview" in request.POST
        forms = MetricForms(metric, posted(request))
        if not previews and "_refresh" not in request.POST and forms.is_valid():
            save_logged(metric, request.user)
            return self.saved(request, metric, task.criteria_id)
        preview_form = PreviewForm(forms, request.POST if previews else None)
        context = self.form_context(request, metric)
        if previews:
            context |= preview_context(forms, preview_form)
        elif metric.pk and request.method == "GET":
            context["problem"] = forms.node.metric_problem(metric)
        context |= {"task": task, "kind": KINDS[metric.kind], "preview_form": preview_form}
        return self.page(request, "metric", task.criteria, title=title, forms=forms, **context)
