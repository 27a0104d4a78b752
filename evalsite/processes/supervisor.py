"""The loop that keeps a command's workers and servers running."""

import logging
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic, sleep
from types import TracebackType

from django.db import InterfaceError, OperationalError, connection

from evalsite.processes.children import Child
from evalsite.processes.cluster import Cluster

ROUND_SECONDS = 0.1
HURRIED_SECONDS = 0.02
RESTART_SECONDS = 1
LOCK_WAIT_MS = 2000

logger = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, cluster: Cluster, servers: Sequence[Callable[[], object]] = ()) -> None:
        self.cluster = cluster
        self.is_interrupted = False
        self._servers = {server: Child(server) for server in servers}
        self._restarted_at = monotonic()
        self._database_is_away = False

    def __enter__(self) -> "Supervisor":
        self._handlers = {
            number: signal.signal(number, self._interrupt)
            for number in (signal.SIGINT, signal.SIGTERM)
        }
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        with suppress(OperationalError, InterfaceError):
            self.cluster.stop()
        self.cluster.kill()
        for child in self._servers.values():
            child.kill()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _interrupt(self, *_signal: object) -> None:
        self.is_interrupted = True

    def run(
        self, until: Callable[[], bool] = lambda: False, hurry: Callable[[], bool] = lambda: False
    ) -> None:
        """Until that holds, or Ctrl-C or SIGTERM comes."""
        try:
            while not self.is_interrupted and not self._round(until):
                sleep(HURRIED_SECONDS if hurry() else ROUND_SECONDS)
        finally:
            connection.close()

    def _round(self, until: Callable[[], bool]) -> bool:
        self._tend_servers()
        self.cluster.is_whole()  # Ends frozen processes, even when they hold the database.
        try:
            _shorten_lock_wait()
            self.cluster.tend()
            is_done = until()
        except (OperationalError, InterfaceError) as error:
            if not self._database_is_away and connection.vendor != "sqlite":
                logger.warning("Waiting for the database: %s", error)
            self._database_is_away = True
            self.cluster.be_patient()
            connection.close()
            return False
        self._database_is_away = False
        return is_done

    def _tend_servers(self) -> None:
        for server, child in self._servers.items():
            if not child.is_whole() and monotonic() - self._restarted_at > RESTART_SECONDS:
                logger.warning("A server process was lost; starting it again")
                child.kill()
                self._servers[server], self._restarted_at = Child(server), monotonic()


def _shorten_lock_wait() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_MS}")
