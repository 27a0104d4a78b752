"""What the pages of benchmark sets, rows and output files share."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from catalog import keys
from catalog.keys import Role
from catalog.models import BenchmarkSet

ROLE_LABELS = {
    Role.ID: pgettext_lazy("column role", "Id"),
    Role.INPUT: pgettext_lazy("column role", "Input"),
    Role.REFERENCE: pgettext_lazy("column role", "Reference"),
    Role.OUTPUT: pgettext_lazy("column role", "Output"),
    Role.METADATA: pgettext_lazy("column role", "Metadata"),
}
# The standard keys that a column with a header of its own can be read as.
KEY_LABELS = {
    keys.QUERY: _("Question"),
    keys.EXPECTED_RESPONSE: _("Right answer"),
    keys.REFERENCE_CONTEXT: _("Reference context"),
    keys.RESPONSE: _("Answer"),
    keys.RETRIEVED_CONTEXT: _("Retrieved context"),
    keys.ID: ROLE_LABELS[Role.ID],
}
ROLES_HELP = _(
    "Inputs are sent to a version. References are what metrics compare its output with. "
    "Metadata only groups the results, and never affects a score."
)
FORMATS = {"csv": "CSV", "xlsx": "XLSX", "jsonl": "JSON Lines"}


def page(request: HttpRequest, template: str, title: Any, **context: Any) -> TemplateResponse:
    common = {"title": title, "opts": BenchmarkSet._meta, "formats": FORMATS}
    context = admin.site.each_context(request) | common | {"roles_help": ROLES_HELP} | context
    return TemplateResponse(request, f"admin/catalog/{template}.html", context)
