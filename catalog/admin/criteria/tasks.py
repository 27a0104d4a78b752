from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from catalog.admin.criteria.pages import BranchAdmin, by_id, posted
from catalog.admin.criteria.task_form import TaskForm
from catalog.admin.requests import require
from catalog.models import BenchmarkSet, Criteria, Task

_PRESET = ("benchmark_set", "area", "sub_group", "module")


def _criteria_meant(request: HttpRequest) -> Criteria | None:
    if criteria := by_id(Criteria.objects.all(), request.GET.get("criteria")):
        return criteria
    benchmark_set = by_id(BenchmarkSet.objects.all(), request.GET.get("benchmark_set"))
    return benchmark_set and benchmark_set.application.criteria.filter(is_default=True).first()


@admin.register(Task)
class TaskAdmin(BranchAdmin):
    metrics_lookup = "task"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        require(request, "add_task", "add_metric")
        if not (criteria := _criteria_meant(request)):
            return self.start_from_a_tree(request)
        unused = criteria.application.benchmark_sets.exclude(tasks__criteria=criteria)
        initial: dict[str, Any] = {
            "benchmark_set": unused.values_list("pk", flat=True).order_by("pk").last()
        }
        initial |= {name: request.GET[name] for name in _PRESET if request.GET.get(name)}
        form = TaskForm(posted(request), instance=Task(criteria=criteria), initial=initial)
        return self._edit(request, form, _("Add task"))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        task = self.editable(request, object_id)
        return self._edit(request, TaskForm(posted(request), instance=task), task.name)

    def _edit(self, request: HttpRequest, form: TaskForm, title: str) -> HttpResponse:
        is_new = not form.instance.pk
        if "_refresh" in request.POST or not form.is_valid():
            context = self.form_context(request, form.instance)
            return self.page(request, "task", form.criteria, title=title, form=form, **context)
        task = form.save_as(request.user)
        to_the_tree = self.saved(request, task, task.criteria_id)
        if is_new and not task.metrics.exists():
            return redirect(reverse("admin:catalog_metric_add", query={"task": task.pk}))
        return to_the_tree
