"""Export and import. The browser sends the file again to confirm, so no upload waits here."""

from tempfile import TemporaryFile
from typing import Any

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from catalog.admin.criteria.pages import TreePageAdmin, by_id_or_404, posted, tree_url
from catalog.admin.requests import require
from catalog.models import Criteria
from catalog.suite import (
    EXPORT_PERMISSIONS,
    IMPORT_PERMISSIONS,
    LoadedSuite,
    SuiteError,
    export_suite,
)
from catalog.suite.uploaded import load_uploaded_suite


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("Suite"),
        help_text=_("A zip with suite.toml and its files, as Export makes it, or a .toml alone."),
        widget=forms.FileInput({"accept": ".zip,.toml", "data-presses": "preview"}),
    )


def export_view(request: HttpRequest, object_id: str) -> FileResponse:
    require(request, *EXPORT_PERMISSIONS)
    criteria = by_id_or_404(Criteria.objects.all(), object_id)
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    export_suite(criteria, file)
    file.seek(0)
    name = " ".join(f"{criteria.application} - {criteria}.zip".split())
    return FileResponse(file, as_attachment=True, filename=name)


def import_view(request: HttpRequest, model_admin: TreePageAdmin) -> HttpResponse:
    require(request, *IMPORT_PERMISSIONS)
    form, confirmed = ImportForm(posted(request), request.FILES or None), "_save" in request.POST
    context: dict[str, Any] = {"title": gettext("Import a suite"), "form": form}
    if form.is_valid():
        try:
            context["loaded"] = load_uploaded_suite(
                form.cleaned_data["file"], request.user, confirmed
            )
        except SuiteError as error:
            context["error"] = str(error)
    if confirmed and "loaded" in context:
        return _imported(request, context["loaded"])
    return model_admin.page(request, "import", None, **context)


def _imported(request: HttpRequest, loaded: LoadedSuite) -> HttpResponse:
    count = len(loaded.changes)
    message = ngettext(
        "The suite has been imported, with %(count)s change.",
        "The suite has been imported, with %(count)s changes.",
        count,
    )
    messages.success(request, message % {"count": count})
    for note in loaded.notes:
        messages.warning(request, note)
    return redirect(tree_url(loaded.criteria.pk))
