"""A set's page of rows, and the form for one row."""

import re
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from unfold import widgets

from catalog import keys
from catalog.admin.benchmarks.columns import column_job
from catalog.admin.benchmarks.pages import ROLE_LABELS, page
from catalog.admin.requests import require
from catalog.imports import ImportRefused, edits
from catalog.imports.roles import KEPT
from catalog.imports.search import search_rows
from catalog.imports.source import MAX_ID_LENGTH
from catalog.imports.tables import cells_of
from catalog.keys import Role
from catalog.models import BenchmarkSet, Job, Row
from catalog.tabular import MAX_CELL_CHARACTERS
from catalog.text import storable

ROWS_PER_PAGE = 50


def show_set(request: HttpRequest, benchmark_set: BenchmarkSet) -> HttpResponse:
    text = storable(request.GET.get("q", "")).strip()[:200]
    paginator = Paginator(search_rows(benchmark_set, text), ROWS_PER_PAGE)
    if not text:
        paginator.count = benchmark_set.row_count
    shown = paginator.get_page(request.GET.get("page"))
    rows = list(shown)
    roles = benchmark_set.roles
    default = benchmark_set.application.criteria.filter(is_default=True).first()
    criteria = {"criteria": default.pk} if default else {}
    return page(
        request,
        "benchmarkset/rows",
        benchmark_set.name,
        original=benchmark_set,
        columns=[(name, ROLE_LABELS[roles[name]]) for name in benchmark_set.columns_with(*KEPT)],
        rows=list(zip(rows, cells_of(benchmark_set, rows), strict=True)),
        shown=shown,
        pages=list(paginator.get_elided_page_range(shown.number, on_each_side=2, on_ends=1)),
        text=text,
        tasks=benchmark_set.tasks.select_related("criteria"),
        output_files=benchmark_set.output_files.filter(is_current=True)
        .exclude(version=None)
        .select_related("version"),
        task_query=urlencode(criteria | {"benchmark_set": benchmark_set.pk}),
        imports=benchmark_set.uploads.filter(job__state__in=Job.UNFINISHED),
        column_job=column_job(benchmark_set),
    )


def _line_feeds(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


class RowForm(forms.Form):
    """Fields are numbered, since a column may have any name."""

    def __init__(self, benchmark_set: BenchmarkSet, cells: list[str] | None, data: Any) -> None:
        super().__init__(data)
        self.columns = benchmark_set.columns_with(*KEPT)
        self.cells = cells or [""] * len(self.columns)
        if cells is None:
            self.fields[keys.ID] = forms.CharField(
                label=keys.ID,
                max_length=MAX_ID_LENGTH,
                required=False,
                help_text=_("Blank takes the next number."),
                widget=widgets.UnfoldAdminTextInputWidget,
            )
        for at, (name, cell) in enumerate(zip(self.columns, self.cells, strict=True)):
            role = benchmark_set.roles[name]
            lines = max(cell.count("\n") + 1 + len(cell) // 80, 1 if role == Role.METADATA else 3)
            self.fields[f"cell_{at}"] = forms.CharField(
                label=f"{name} · {ROLE_LABELS[role]}",
                initial=cell,
                max_length=MAX_CELL_CHARACTERS,
                required=False,
                strip=False,
                widget=widgets.UnfoldAdminTextareaWidget({"rows": min(lines, 16)}),
            )
        self.fields["columns"] = forms.CharField(initial=self.layout, widget=forms.HiddenInput)

    @property
    def layout(self) -> str:
        return sha256(repr(self.columns).encode()).hexdigest()

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("columns") != self.layout:
            raise forms.ValidationError(
                _("The set's columns have changed meanwhile; open the form again.")
            )
        if not any(
            self.cleaned_data.get(f"cell_{at}", "").strip() for at in range(len(self.cells))
        ):
            raise forms.ValidationError(_("Fill in at least one column."))
        return self.cleaned_data

    def changes(self) -> dict[str, str]:
        """Browsers rewrite every line break, which must not count as a change."""
        typed = (_line_feeds(self.cleaned_data[f"cell_{at}"]) for at in range(len(self.cells)))
        return {
            name: new
            for name, old, new in zip(self.columns, self.cells, typed, strict=True)
            if new != _line_feeds(old)
        }


def add_row(request: HttpRequest, set_id: int) -> HttpResponse:
    require(request, "add_row")
    benchmark_set = get_object_or_404(BenchmarkSet, pk=set_id)
    form = RowForm(benchmark_set, None, request.POST or None)
    if form.is_valid():
        try:
            edits.append_rows(benchmark_set, [form.changes() | {keys.ID: form.cleaned_data["id"]}])
        except ImportRefused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The row was added."))
            last_page = {"page": (benchmark_set.row_count - 1) // ROWS_PER_PAGE + 1}
            again = "another" in request.POST
            return redirect(request.path if again else _set_url(benchmark_set, last_page))
    return _row_page(request, _("Add a row"), benchmark_set, form, None)


def change_row(request: HttpRequest, set_id: int, row_id: int) -> HttpResponse:
    action = "delete" if "delete" in request.POST else "change"
    require(request, f"{action}_row" if request.method == "POST" else "view_row")
    benchmark_set = get_object_or_404(BenchmarkSet, pk=set_id)
    row = get_object_or_404(Row, pk=row_id, benchmark_set=set_id)
    _key, *cells = next(cells_of(benchmark_set, [row]))
    form = RowForm(benchmark_set, cells, request.POST or None)
    if form.is_valid() or action == "delete":
        try:
            if action == "delete":
                edits.delete_row(benchmark_set, row)
                messages.success(request, _("The row “%(id)s” was deleted.") % {"id": row.key})
            else:
                edits.edit_row(benchmark_set, row, form.changes())
                messages.success(request, _("The row “%(id)s” was saved.") % {"id": row.key})
            return redirect(_set_url(benchmark_set, request.GET))
        except ImportRefused as refusal:
            form.add_error(None, str(refusal))
    return _row_page(request, _("Row %(id)s") % {"id": row.key}, benchmark_set, form, row)


def _row_page(
    request: HttpRequest, title: str, benchmark_set: BenchmarkSet, form: RowForm, row: Row | None
) -> HttpResponse:
    if not request.user.has_perm("catalog.change_row"):
        for field in form.fields.values():
            field.widget.attrs["readonly"] = True
    back = _set_url(benchmark_set, request.GET)
    return page(
        request, "benchmarkset/row", title, original=benchmark_set, form=form, row=row, back=back
    )


def _set_url(benchmark_set: BenchmarkSet, query: Any) -> str:
    return reverse("admin:catalog_benchmarkset_change", args=[benchmark_set.pk], query=query)
