"""A Criteria's schedule: its settings, and what it did each time."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from catalog.admin.criteria.pages import TreePageAdmin, posted
from catalog.changes import save_logged
from catalog.models import Criteria
from evalsite.admin.schedule_form import ScheduleForm
from reports import webhook
from runs import schedules
from runs.models import RunSchedule

SHOWN_FIRINGS = 30
MAY_EDIT = ("runs.change_runschedule", "runs.add_run")


@admin.register(RunSchedule)
class RunScheduleAdmin(TreePageAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view
        return [
            path("<int:criteria_id>/", view(self.edit_view), name="runs_runschedule_edit"),
            path("<int:criteria_id>/test/", view(self.test_view), name="runs_runschedule_test"),
        ]

    def edit_view(self, request: HttpRequest, criteria_id: int) -> HttpResponse:
        may_edit = request.user.has_perms(MAY_EDIT)
        if not (may_edit if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        criteria = get_object_or_404(Criteria, pk=criteria_id)
        stored = RunSchedule.objects.filter(criteria=criteria)
        form = ScheduleForm(posted(request), stored.first() or RunSchedule(criteria=criteria))
        if form.is_valid():
            _save(request, form)
            messages.success(request, _("The schedule has been saved."))
            return redirect(request.path)
        context = {"title": _("Schedule"), "form": form, "read_only": not may_edit}
        return self.page(request, "schedule", criteria, **context, **_record(stored.first()))

    @method_decorator(require_POST)
    def test_view(self, request: HttpRequest, criteria_id: int) -> HttpResponse:
        if not request.user.has_perms(MAY_EDIT):
            raise PermissionDenied
        schedule = get_object_or_404(RunSchedule, criteria__pk=criteria_id)
        text = _("This is a test. The verdicts of “%(name)s” will come here.") % {"name": schedule}
        if error := webhook.post(schedule, [text], tries=1):
            messages.error(request, error)
        else:
            messages.success(request, _("The webhook accepted the test message."))
        return redirect("admin:runs_runschedule_edit", criteria_id)


@transaction.atomic
def _save(request: HttpRequest, form: ScheduleForm) -> None:
    schedule = form.save(commit=False)
    schedule.site_url = request.build_absolute_uri("/").rstrip("/")
    save_logged(schedule, request.user)
    form.save_m2m()
    schedules.set_timer(schedule)


def _record(schedule: RunSchedule | None) -> dict[str, Any]:
    if not schedule:
        return {}
    firings = schedule.firings.select_related("run").prefetch_related("deliveries__job")
    return {"schedule": schedule, "firings": firings[:SHOWN_FIRINGS]}
