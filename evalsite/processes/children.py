"""Forked processes that never outlive the command that started them."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from time import monotonic

import psutil
from django.conf import settings
from django.db import connections


@cache
def _end_descendants_with_this_process() -> None:
    """Only this process can write to the pipe, so it closes even after `kill -9`."""
    reader, writer = os.pipe()
    unclosed = [writer]

    def watch() -> None:
        os.read(reader, 1)
        os._exit(1)

    def after_fork() -> None:
        while unclosed:
            os.close(unclosed.pop())
        threading.Thread(target=watch, daemon=True).start()

    os.register_at_fork(after_in_child=after_fork)


class Child:
    """A forked process and its descendants, which live and die as one group."""

    def __init__(self, target: Callable[[], object], size: int = 1) -> None:
        _end_descendants_with_this_process()
        connections.close_all()
        self._process = multiprocessing.get_context("fork").Process(target=_run, args=[target])
        self._process.start()
        self._size = size
        self._members = {psutil.Process(self._process.pid)}
        self._frozen_since: dict[psutil.Process, float] = {}

    def _find_members(self) -> None:
        with suppress(psutil.Error):
            self._members.update(psutil.Process(self._process.pid).children())

    def is_whole(self) -> bool:
        if len(self._members) < self._size:
            self._find_members()
        return all([self._is_well(member) for member in self._members])  # noqa: C419

    def _is_well(self, member: psutil.Process) -> bool:
        try:
            status = member.status()
            if status != psutil.STATUS_STOPPED:
                self._frozen_since.pop(member, None)
            elif monotonic() - self._frozen_since.setdefault(member, monotonic()) > (
                settings.LEASE_SECONDS
            ):
                member.kill()  # It may hold the database's write lock.
        except psutil.Error:
            return False
        return status != psutil.STATUS_ZOMBIE

    def kill(self) -> None:
        if self._process.is_alive():
            # Stopped first, so that it cannot replace the ones that we kill.
            os.kill(self._process.pid or 0, signal.SIGSTOP)
            self._find_members()
        descendants = [each for each in self._members if each.pid != self._process.pid]
        for member in descendants:
            with suppress(psutil.Error):
                member.kill()
        self._process.kill()
        self._process.join()


def _run(target: Callable[[], object]) -> None:
    # Ctrl-C reaches the whole process group, and the parent decides what happens then.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    target()
