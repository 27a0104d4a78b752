"""The admin's sidebar."""

from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _


class Entry(NamedTuple):
    title: Any
    icon: str
    url_name: str
    permission: str = ""
    # Other models whose pages belong under this entry.
    models: tuple[str, ...] = ()


SECTIONS = [
    [
        Entry(_("Dashboard"), "home", "admin:index"),
        Entry(_("Runs"), "play_circle", "admin:runs_run_changelist", "runs.view_run"),
        Entry(
            _("Quick evaluation"),
            "bolt",
            "admin:runs_quickevaluation_changelist",
            "runs.view_quickevaluation",
        ),
        Entry(
            _("Criteria"),
            "account_tree",
            "admin:catalog_criteria_changelist",
            "catalog.view_criteria",
            ("task", "metric", "subgroup"),
        ),
        Entry(
            _("Benchmarks"),
            "table_rows",
            "admin:catalog_benchmarkset_changelist",
            "catalog.view_benchmarkset",
            ("row",),
        ),
        Entry(
            _("Applications"),
            "deployed_code",
            "admin:catalog_application_changelist",
            "catalog.view_application",
            ("version", "outputfile"),
        ),
        Entry(
            _("Models"),
            "neurology",
            "admin:catalog_evaluationmodel_changelist",
            "catalog.view_evaluationmodel",
        ),
        Entry(_("Usage"), "payments", "admin:usage_ledger_changelist", "catalog.view_paidcall"),
    ],
    [
        Entry(_("Reports"), "lab_profile", "reports:dashboard", "reports.view_report"),
        Entry(_("Change log"), "history", "admin:catalog_change_changelist", "catalog.view_change"),
        Entry(_("API tokens"), "key", "admin:catalog_apitoken_changelist"),
        Entry(_("Users"), "group", "admin:auth_user_changelist", "auth.view_user"),
    ],
]


def _is_current(request: HttpRequest, entry: Entry, link: str) -> bool:
    if not entry.url_name.endswith("_changelist"):
        return request.path == link
    related = (f"{reverse('admin:index')}catalog/{model}/" for model in entry.models)
    return request.path.startswith((link, *related))


def _item(request: HttpRequest, entry: Entry) -> dict[str, Any] | None:
    if entry.permission and not request.user.has_perm(entry.permission):
        return None
    link = reverse(entry.url_name)
    active = _is_current(request, entry, link)
    return {"title": entry.title, "icon": entry.icon, "link": link, "active": active}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {
            "separator": section is not SECTIONS[0],
            "items": [item for entry in section if (item := _item(request, entry))],
        }
        for section in SECTIONS
    ]
