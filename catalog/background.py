"""Queueing, running and recovering jobs.

A job function takes its `Job` and then ids. It may be started again after a crash, so it checks
what is already done.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from time import sleep
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django_q.tasks import async_task

from catalog.models import Job, Worker

MAX_CRASHES = 5
logger = logging.getLogger(__name__)


class JobError(Exception):
    """A failure whose message is for the user."""


class JobInterrupted(Exception):
    """The job was stopped, or given to another worker."""


def enqueue(
    function: Callable[..., None], *arguments: Any, lane: Job.Lane, run_id: int | None = None
) -> Job:
    """Queue a job, as part of the caller's transaction. One that is already waiting is reused."""
    call = {"function": f"{function.__module__}.{function.__name__}", "arguments": [*arguments]}
    waiting = Job.objects.filter(state=Job.State.QUEUED, **call)
    language = translation.get_language() or settings.LANGUAGE_CODE
    # The update locks it, so that no worker starts it before the caller's changes are visible.
    if waiting.update(language=language) and (job := waiting.first()):
        return job
    return Job.objects.create(lane=lane, run_id=run_id, language=language, **call)


def _still_mine(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, worker=job.worker_id, state=Job.State.RUNNING)


def report_progress(job: Job, share: float) -> None:
    """Inside a transaction, this also proves that no other worker has taken the job over."""
    if not _still_mine(job).update(progress=share):
        raise JobInterrupted


def stop(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED).update(state=Job.State.STOPPED)


def perform(job_id: int, worker_id: int) -> None:
    try:
        _perform(job_id, worker_id)
    except (OperationalError, InterfaceError):
        logger.exception("Job %s met a database error, and will be tried again", job_id)
        while not _handed_back(job_id, worker_id):
            sleep(1)


def _handed_back(job_id: int, worker_id: int) -> bool:
    connection.close()
    try:
        take_back(Job.objects.filter(pk=job_id, worker=worker_id), crashed=True)
    except (OperationalError, InterfaceError):
        return False
    return True


def _perform(job_id: int, worker_id: int) -> None:
    sent = Job.objects.filter(pk=job_id, worker=worker_id, state=Job.State.SENT)
    if not sent.update(state=Job.State.RUNNING):
        # Delivered twice, or stopped before it began; in which case its lane is free again.
        Job.objects.filter(pk=job_id, worker=worker_id, state=Job.State.STOPPED).update(worker=None)
        return
    job = Job.objects.get(pk=job_id)
    with translation.override(job.language):
        try:
            with suppress(JobInterrupted):
                import_string(job.function)(job, *job.arguments)
        except (OperationalError, InterfaceError):
            raise
        except JobError as error:
            _still_mine(job).update(state=Job.State.FAILED, error=str(error))
        except Exception:
            logger.exception("%s%s failed", job.function, job.arguments)
            error_text = _("An unexpected error occurred. The site's log has the details.")
            _still_mine(job).update(state=Job.State.FAILED, error=error_text)
        else:
            _still_mine(job).update(state=Job.State.DONE, progress=1)
    Job.objects.filter(pk=job_id, worker=worker_id).update(worker=None)


def dispatch(worker: Worker) -> None:
    """Hand the oldest job of each free lane to `worker`'s django-q2 queue."""
    queued = Job.objects.filter(state=Job.State.QUEUED, lane__in=worker.lanes)
    if worker.only_run_id:
        queued = queued.filter(run_id=worker.only_run_id)
    free = queued.exclude(lane__in=worker.jobs.values("lane"))
    for job_id in dict(free.order_by("-pk").values_list("lane", "pk")).values():
        with transaction.atomic():
            if queued.filter(pk=job_id).update(state=Job.State.SENT, worker=worker):
                async_task(f"{__name__}.perform", job_id, worker.pk, cluster=worker.queue)


@transaction.atomic
def take_back(jobs: QuerySet[Job], *, crashed: bool) -> None:
    held = jobs.filter(state__in=Job.UNFINISHED)
    held.filter(state=Job.State.RUNNING).update(crashes=F("crashes") + int(crashed))
    for job in held.filter(crashes__gte=MAX_CRASHES):
        with translation.override(job.language):
            error = _("It was cut short each time, perhaps for lack of memory or disk space.")
        held.filter(pk=job.pk).update(state=Job.State.FAILED, error=error)
    held.update(state=Job.State.QUEUED)
    jobs.update(worker=None)
