"""Loading a suite."""

from typing import Any

from django.http import HttpRequest
from ninja import File, Form, Schema, UploadedFile

from catalog.api.access import staff_with
from catalog.api.reading import router
from catalog.api.summaries import gettext_lazy as _
from catalog.suite import IMPORT_PERMISSIONS
from catalog.suite.load import SuiteChange
from catalog.suite.uploaded import load_uploaded_suite


class SuiteReply(Schema):
    # A preview stores nothing, and so has no ids.
    criteria_id: int | None = None
    version_ids: list[int] = []
    changes: list[SuiteChange]
    notes: list[str]


@router.post(
    "/suites",
    response=SuiteReply,
    auth=staff_with(*IMPORT_PERMISSIONS),
    summary=_("Load a suite from a zip, or preview its changes"),
)
def load(request: HttpRequest, file: File[UploadedFile], preview: Form[bool] = False) -> Any:
    loaded = load_uploaded_suite(file, request.user, confirmed=not preview)
    ids = {"criteria_id": loaded.criteria.pk, "version_ids": [each.pk for each in loaded.versions]}
    return {"changes": loaded.changes, "notes": loaded.notes} | ({} if preview else ids)
