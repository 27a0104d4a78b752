"""Starting the import of an upload: here and now if it is small, and otherwise as a job."""

from django.db import transaction

from catalog import background, jobs
from catalog.imports import uploads
from catalog.imports.errors import ImportRefused
from catalog.imports.preview import Preview, preview
from catalog.models import Job, Upload


def start_import(upload: Upload) -> Preview:
    found = preview(upload)
    if found.refusal:
        raise ImportRefused(found.refusal)
    with transaction.atomic():
        upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())
        if upload.job_id or upload.rows_imported is not None:
            return found
        uploads.create_set(upload)
        if uploads.is_large(upload):
            upload.job = background.enqueue(jobs.import_upload, str(upload.pk), lane=Job.Lane.FILES)
            upload.save(update_fields=["job"])
            return found
    try:
        uploads.import_upload(upload)
    except ImportRefused:
        uploads.remove_empty_set(upload)
        raise
    return found
