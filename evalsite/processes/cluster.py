"""This command's django-q2 cluster: starting it, feeding it, and taking back lost work."""

import gc
import logging
import multiprocessing
import os
import socket
import sys
import uuid
from collections.abc import Sequence
from importlib import import_module
from time import monotonic, sleep

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django_q.brokers import get_broker
from django_q.cluster import Sentinel
from django_q.conf import Conf

from catalog import background
from catalog.models import Job, Worker
from catalog.models.jobs import lease_start
from evalsite.processes.children import Child
from runs.engine import leases

LANES_WITHOUT_FILES = (Job.Lane.REPORTS, Job.Lane.ANALYSIS)
HEARTBEAT_SECONDS = 1
DRAIN_SECONDS = 2.5
# django-q2's own: the sentinel, the pusher and the monitor.
HELPER_PROCESSES = 3

logger = logging.getLogger(__name__)


@transaction.atomic
def _retire(workers: QuerySet[Worker], *, crashed: bool) -> None:
    for worker in workers.select_for_update(no_key=True):
        leases.end_shifts(worker.shifts.all(), crashed=crashed)
        background.take_back(worker.jobs.all(), crashed=crashed)
        get_broker(worker.queue).purge_queue()
        worker.delete()


class Cluster:
    def __init__(
        self, lanes: Sequence[Job.Lane], only_run_id: int | None = None, calls_models: bool = True
    ) -> None:
        if calls_models:
            # It takes a second: once here, not in each process while its calls are being timed.
            import_module("catalog.clients.sdk")
        self.lanes, self.only_run_id = lanes, only_run_id
        self._child: Child | None = None
        self._worker = Worker()
        self._beaten_at = 0.0
        self._reaping_from = 0.0

    def is_whole(self) -> bool:
        return self._child is not None and self._child.is_whole()

    def tend(self) -> None:
        """Called several times a second."""
        if not self.is_whole() or not self._beat():
            self._restart()
        leases.start_shifts(self._worker)
        background.dispatch(self._worker)

    def be_patient(self) -> None:
        """The database was out of reach, so nobody could renew a lease. Give them time to."""
        self._reaping_from = monotonic() + settings.LEASE_SECONDS / 2

    def stop(self, *, crashed: bool = False) -> None:
        if not self._child:
            return
        me = Worker.objects.filter(pk=self._worker.pk)
        me.update(is_stopping=True)
        deadline = monotonic() + DRAIN_SECONDS
        while self._worker.shifts.filter(slices__isnull=False).exists() and monotonic() < deadline:
            sleep(0.05)
        self._child.kill()
        _retire(me, crashed=crashed)
        self._child = None

    def kill(self) -> None:
        if self._child:
            self._child.kill()

    def _beat(self) -> bool:
        """False if others have taken this worker for dead."""
        if monotonic() - self._beaten_at < HEARTBEAT_SECONDS:
            return True
        me = Worker.objects.filter(pk=self._worker.pk, is_stopping=False)
        if not me.update(seen_at=Now()):
            return False
        self._beaten_at = monotonic()
        if monotonic() >= self._reaping_from:
            if (dead := Worker.objects.filter(seen_at__lt=lease_start())).exists():
                _retire(dead, crashed=True)
            leases.reap()
        return True

    def _restart(self) -> None:
        if self._child:
            # django-q2 stalls when an idle process is killed, so the whole group starts again.
            logger.warning("A worker process was lost; starting the workers again")
        self.stop(crashed=True)
        self._worker = Worker.objects.create(
            host=socket.gethostname(),
            pid=os.getpid(),
            run_processes=settings.RUN_PROCESSES,
            lanes=list(self.lanes),
            only_run_id=self.only_run_id,
        )
        size = settings.RUN_PROCESSES + len(self.lanes)
        Conf.SCHEDULER = self.only_run_id is None  # A command's own workers fire no schedule.
        self._child = Child(lambda: _guard(self._worker.queue, size), size + HELPER_PROCESSES)


def _guard(queue: str, processes: int) -> None:
    gc.freeze()
    # A shift's database thread holds locks while it waits its turn, so turns must be short.
    sys.setswitchinterval(0.001)
    Conf.WORKERS = processes
    stop, started = multiprocessing.Event(), multiprocessing.Event()
    Sentinel(stop, started, uuid.uuid4(), get_broker(queue))
