"""Starting, stopping and continuing a generation."""

from collections.abc import Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from catalog import background, jobs, keys
from catalog.generation.errors import GenerationError
from catalog.generation.rounds import METADATA_COLUMNS
from catalog.imports import uploads
from catalog.keys import Role
from catalog.models import Application, BenchmarkSet, Generation, Upload
from catalog.text import storable

COLUMNS = [
    [keys.QUERY, Role.INPUT],
    [keys.EXPECTED_RESPONSE, Role.REFERENCE],
    [keys.REFERENCE_CONTEXT, Role.REFERENCE],
    *([name, Role.METADATA] for name in METADATA_COLUMNS),
]


@transaction.atomic
def create(generation: Generation, application: Application, name: str) -> None:
    """Save it with its empty set. It starts when documents are added."""
    generation.benchmark_set = application.benchmark_sets.create(
        name=name, origin=BenchmarkSet.Origin.GENERATED, columns=COLUMNS
    )
    generation.save()


def add_documents(generation: Generation, files: Sequence[UploadedFile]) -> None:
    _check_takes_documents(generation)
    application = generation.benchmark_set.application
    received = [
        uploads.receive(
            Upload(file_name=storable(file.name or ""), application=application), file.chunks()
        )
        for file in files
    ]
    with transaction.atomic():
        _lock(generation)
        _check_takes_documents(generation)
        for upload in received:
            generation.documents.create(name=upload.file_name, upload=upload)
        _go_on(generation)


def _check_takes_documents(generation: Generation) -> None:
    if not generation.takes_documents:
        raise GenerationError(
            _(
                "Documents can be added only while questions are still wanted and none are being "
                "written."
            )
        )


@transaction.atomic
def stop(generation: Generation) -> None:
    _lock(generation)
    if not (generation.job and generation.job.is_unfinished):
        raise GenerationError(_("Only a generation in progress can be stopped."))
    background.stop(generation.job)


@transaction.atomic
def resume(generation: Generation) -> None:
    _lock(generation)
    if not generation.can_resume:
        raise GenerationError(_("Only a stopped or failed generation can be resumed."))
    _go_on(generation)


def _go_on(generation: Generation) -> None:
    """With a clean slate, or whatever made it give up would do so again at once."""
    generation.passages.filter(failures__gt=0).update(failures=0)
    generation.failed_in_a_row = generation.barren_in_a_row = 0
    generation.last_error = ""
    generation.save()
    jobs.queue_generation(generation)


def _lock(generation: Generation) -> None:
    generation.refresh_from_db(from_queryset=Generation.objects.select_for_update())
