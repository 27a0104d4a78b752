"""The ledger's page."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin

from catalog.tabular import csv_chunks
from usage import ledger
from usage.charts import share
from usage.ledger import Book
from usage.ledger_filters import LedgerFilters, month_label
from usage.models import Ledger, LedgerEntry
from usage.tallies import next_month

ENTRIES_PER_PAGE = 50


def _link(request: HttpRequest, **filters: str) -> str:
    query = request.GET.copy()
    query.pop("page", None)
    for key, value in filters.items():
        query[key] = value
    return f"?{query.urlencode()}"


def _months(request: HttpRequest, book: Book) -> list[dict[str, Any]]:
    """From the first month with calls to the last, those between included."""
    by_month = {month: part for (month,), part in book.by("month").items()}
    most = max(part.total().cost.amount or 0 for part in by_month.values())
    month, columns = min(by_month), []
    while month <= max(by_month):
        part = by_month.get(month, Book(book.currency, []))
        versions = part.total(lambda entry: entry.version_name).cost
        models = part.total(lambda entry: entry.model_name).cost
        columns.append(
            {
                "name": month_label(month),
                "link": _link(request, period=f"{month:%Y-%m}"),
                "usage": part.total(),
                "versions": share(versions.amount, most),
                "models": share(models.amount, most),
            }
        )
        month = next_month(month)
    return columns


def _lines(request: HttpRequest, book: Book, *fields: str) -> list[dict[str, Any]]:
    purposes = dict(LedgerEntry.PURPOSES) if fields == ("purpose",) else {}
    lines: list[dict[str, Any]] = [
        {
            "name": purposes.get(key[0]) or " › ".join(filter(None, key)) or _("No application"),
            "link": all(key) and _link(request, **dict(zip(fields, key, strict=True))),
            "usage": part.total(),
        }
        for key, part in book.by(*fields).items()
        if key[-1] or fields == ("application_name",)
    ]
    return sorted(lines, key=lambda line: -(line["usage"].cost.amount or 0))


def _sections(request: HttpRequest, entries: list[LedgerEntry]) -> Iterator[dict[str, Any]]:
    for book in ledger.books(entries):
        months = _months(request, book)
        yield {
            "currency": book.currency,
            "total": book.total(),
            "versions": book.total(lambda entry: entry.version_name),
            "models": book.total(lambda entry: entry.model_name),
            "months": months,
            "tables": [
                (_("Application"), _lines(request, book, "application_name")),
                (_("Evaluation model"), _lines(request, book, "model_name")),
                (_("Purpose"), _lines(request, book, "purpose")),
                (_("Version"), _lines(request, book, "application_name", "version_name")),
            ],
        }


@admin.register(Ledger)
class LedgerAdmin(ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("", guarded(self.page), name="usage_ledger_changelist"),
            path("export/", guarded(self.export), name="usage_ledger_export"),
        ]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("catalog.view_paidcall")

    def _read(self, request: HttpRequest) -> tuple[LedgerFilters, list[LedgerEntry], list[Any]]:
        if not self.has_view_permission(request):
            raise PermissionDenied
        behind, filters = ledger.catch_up(), LedgerFilters(request.GET, label_suffix="")
        return filters, filters.entries(), behind

    def page(self, request: HttpRequest) -> HttpResponse:
        filters, entries, behind = self._read(request)
        page = Paginator(entries, ENTRIES_PER_PAGE).get_page(request.GET.get("page"))
        context = self.admin_site.each_context(request) | {
            "title": _("Usage ledger"),
            "filters": filters,
            "behind": behind,
            "sections": list(_sections(request, entries)),
            "page": page,
            "entries": [(entry, ledger.usage_of([entry], entry.currency)) for entry in page],
        }
        return render(request, "admin/usage/ledger.html", context)

    def export(self, request: HttpRequest) -> StreamingHttpResponse:
        _filters, entries, _behind = self._read(request)
        return StreamingHttpResponse(
            csv_chunks(ledger.CSV_HEADER, ledger.csv_lines(entries)),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": 'attachment; filename="usage-ledger.csv"'},
        )
