"""What the pages of benchmark sets, rows and output files share."""

from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, StreamingHttpResponse
from django.template.response import TemplateResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from catalog.keys import Role
from catalog.models import BenchmarkSet
from catalog.tabular import csv_chunks, jsonl_chunks, write_xlsx

ROLE_LABELS = {
    Role.ID: pgettext_lazy("column role", "Id"),
    Role.INPUT: pgettext_lazy("column role", "Input"),
    Role.REFERENCE: pgettext_lazy("column role", "Reference"),
    Role.OUTPUT: pgettext_lazy("column role", "Output"),
    Role.METADATA: pgettext_lazy("column role", "Metadata"),
}
ROLES_HELP = _(
    "Inputs are sent to a version. References are what metrics compare its output with. "
    "Metadata only groups the results, and never affects a score."
)
FORMATS = {"csv": "CSV", "xlsx": "XLSX", "jsonl": "JSON Lines"}
_STREAMS = {
    "csv": (csv_chunks, "text/csv; charset=utf-8"),
    "jsonl": (jsonl_chunks, "application/jsonl; charset=utf-8"),
}


def require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(f"catalog.{permission}"):
        raise PermissionDenied


def number(text: str | None) -> int:
    """An id from a URL, or one that nothing has."""
    return int(text) if text and text.isdecimal() and len(text) < 19 else 0


def page(request: HttpRequest, template: str, title: Any, **context: Any) -> TemplateResponse:
    common = {"title": title, "opts": BenchmarkSet._meta, "formats": FORMATS}
    context = admin.site.each_context(request) | common | {"roles_help": ROLES_HELP} | context
    return TemplateResponse(request, f"admin/catalog/{template}.html", context)


def download(
    name: str, suffix: str, header: Sequence[str], rows: Iterable[Iterable[object]]
) -> StreamingHttpResponse:
    filename = f"{name.replace('/', ' ')}.{suffix}"
    if suffix == "xlsx":
        file = TemporaryFile()  # noqa: SIM115 - the response closes it
        write_xlsx(file, [(name, header, rows)])
        file.seek(0)
        return FileResponse(file, as_attachment=True, filename=filename)
    if suffix not in _STREAMS:
        raise Http404
    chunks, content_type = _STREAMS[suffix]
    headers = {"Content-Disposition": content_disposition_header(True, filename)}
    return StreamingHttpResponse(chunks(header, rows), content_type, headers=headers)
