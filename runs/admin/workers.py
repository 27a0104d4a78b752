from typing import Any

from django.contrib import admin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from catalog.models import Worker


@admin.register(Worker)
class WorkerAdmin(ModelAdmin):
    list_display = ["host", "pid", "state", "serves", "run_processes", "started_at", "seen_at"]
    list_display_links = None
    fields = ["host", "pid", "run_processes", "started_at", "seen_at"]
    ordering = ["-seen_at"]
    actions = None
    list_before_template = "admin/runs/workers_note.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Worker]:
        alive = Worker.objects.alive().filter(pk=OuterRef("pk"))
        return super().get_queryset(request).annotate(is_alive=Exists(alive))

    @admin.display(description=_("state"))
    def state(self, worker: Any) -> str:
        tone, words = ("error", _("Not responding"))
        if worker.is_alive:
            tone, words = ("good", _("Alive"))
        elif worker.is_stopping:
            tone, words = ("warning", _("Shutting down"))
        return format_html('<span class="es-badge es-{}">{}</span>', tone, words)

    @admin.display(description=_("serves"))
    def serves(self, worker: Worker) -> Any:
        if worker.only_run_id is None:
            return _("All runs")
        return _("Only run %(number)s") % {"number": worker.only_run_id}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
