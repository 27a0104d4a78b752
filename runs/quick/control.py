"""What a user does to a quick evaluation. Each raises `RunError` when it does not apply."""

from typing import Any
from uuid import uuid4

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.translation import gettext as _

from catalog import background
from catalog.generation import control as generating
from catalog.generation.errors import GenerationError
from catalog.imports.uploads import remove_old_uploads
from catalog.models import Application, Generation, Job, Upload, Version
from runs import control, jobs
from runs.choices import RunError
from runs.models import QuickEvaluation
from runs.quick import answers, scoring
from runs.quick.stages import standings

REFUSALS = (RunError, GenerationError)


@transaction.atomic
def create(quick: QuickEvaluation, language: str, generation: Generation | None = None) -> None:
    """`language` is that of the judge's reasons."""
    application = Application.objects.create(
        name=uuid4().hex, type=Application.Type.RAG, language=language, is_hidden=True
    )
    if generation:
        generating.create(generation, application, quick.name)
        quick.benchmark_set = generation.benchmark_set
    else:
        quick.benchmark_set = application.benchmark_sets.create(name=quick.name)
    quick.save()


def _locked(quick: QuickEvaluation) -> QuickEvaluation:
    return QuickEvaluation.objects.select_for_update().get(pk=quick.pk)


def _check_takes_answers(quick: QuickEvaluation) -> None:
    if not standings([quick])[0].takes_answers:
        raise RunError(_("This quick evaluation is not waiting for answers."))


def upload(quick: QuickEvaluation, file: UploadedFile, user: Any, sheet: str = "") -> None:
    """Also raises `ImportRefused`."""
    _check_takes_answers(quick)
    received = answers.receive(quick, file, sheet, user.pk)
    try:
        with transaction.atomic():
            quick = _locked(quick)
            _check_takes_answers(quick)
            _queue_reading(quick, received)
    except RunError:
        answers.discard(received)
        raise


def _queue_reading(quick: QuickEvaluation, received: Upload) -> None:
    quick.job = received.job = background.enqueue(
        jobs.evaluate_upload, quick.pk, str(received.pk), lane=Job.Lane.FILES
    )
    received.save(update_fields=["job"])
    quick.save(update_fields=["job"])


@transaction.atomic
def send(quick: QuickEvaluation, version: Version, user: Any) -> None:
    quick = _locked(quick)
    _check_takes_answers(quick)
    scoring.start(quick, quick.benchmark_set, version, user)


@transaction.atomic
def stop(quick: QuickEvaluation) -> None:
    quick = _locked(quick)
    if quick.run:
        control.stop(quick.run)
    elif quick.job and quick.job.is_unfinished:
        background.stop(quick.job)
    elif quick.generation:
        generating.stop(quick.generation)
    else:
        raise RunError(_("Only a run in progress can be stopped."))


@transaction.atomic
def resume(quick: QuickEvaluation, user: Any) -> None:
    quick = _locked(quick)
    [standing] = standings([quick])
    if quick.run:
        control.resume(quick.run, user)
    elif standing.stopped_upload and standing.can_resume:
        _queue_reading(quick, standing.stopped_upload)
    elif quick.generation and standing.can_resume:
        generating.resume(quick.generation)
        quick.job = None  # What was wrong with an earlier file no longer applies.
        quick.save(update_fields=["job"])
    else:
        raise RunError(_("Only a stopped or paused run can be resumed."))


def retry(quick: QuickEvaluation, user: Any) -> None:
    if not quick.run:
        raise RunError(_("This run has no errors that a retry could mend."))
    control.retry(quick.run, user)


@transaction.atomic
def delete(quick: QuickEvaluation) -> None:
    if quick.run:
        quick.run.delete()
    quick.benchmark_set.application.delete()
    transaction.on_commit(remove_old_uploads)
