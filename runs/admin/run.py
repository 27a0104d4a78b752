from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from runs.admin import actions, launching, listing
from runs.deletion import why_not_deletable
from runs.models import Run


@admin.register(Run)
class RunAdmin(ModelAdmin):
    """A run has no form: it is launched, and then controlled from the list."""

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[Any, ...]:
        """A sentence for each run, rather than a list of all its cases."""
        going = _("“%(run)s”, with its results, report, review marks and sign-offs")
        reasons = list(filter(None, map(why_not_deletable, objs)))
        return [going % {"run": run} for run in objs], {_("runs"): len(objs)}, set(), reasons

    def get_urls(self) -> list[URLPattern]:
        for_staff = self.admin_site.admin_view
        buttons = [
            path(
                f"<int:run_id>/{action.__name__}/",
                for_staff(actions.perform),
                {"action": action},
                name=f"runs_run_{action.__name__}",
            )
            for action in actions.ACTIONS
        ]
        launch = path("launch/", for_staff(launching.launch), name="runs_run_launch")
        return [launch, *buttons, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        context = listing.list_context(request)
        if "HX-Request" in request.headers:
            return render(request, "admin/runs/run/lines.html", context)
        context |= self.admin_site.each_context(request) | {"title": _("Runs")}
        return render(request, "admin/runs/run/list.html", context)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:runs_run_launch")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        """A link to a run opens it in the list."""
        if not (run := self.get_object(request, object_id)):
            raise Http404
        query = {"page": listing.page_of(run), "open": run.pk}
        return redirect(reverse("admin:runs_run_changelist", query=query, fragment=f"run-{run.pk}"))
