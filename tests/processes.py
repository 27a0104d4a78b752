"""Running the site's work: in real processes, or in this one."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import quote

from django.db import connection

from catalog import background
from catalog.models import Job, Worker
from runs import jobs
from runs.engine import leases
from runs.models import Shift
from tests.factories import PASSWORD


def work():
    """Finish all runs and jobs here and now. The test needs `transactional_db`."""
    worker = Worker.objects.create(host="tests", pid=os.getpid(), run_processes=1)
    while True:
        if leases.open_fetches(worker).exists():
            jobs.work(Shift.objects.create(worker=worker).pk)
        elif job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
            Job.objects.filter(pk=job.pk).update(state=Job.State.SENT, worker=worker)
            background.perform(job.pk, worker.pk)
        else:
            worker.delete()
            return


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def log_in(page, user):
    page.goto("/login/")
    page.fill("[name=username]", user.username)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")


def database_url():
    db = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"sqlite:///{db['NAME']}"
    login = f"{db['USER']}:{quote(db['PASSWORD'])}"
    return f"postgres://{login}@{quote(db['HOST'], safe='')}:{db['PORT'] or 5432}/{db['NAME']}"


class Site:
    def __init__(self, folder):
        self.folder = folder
        self.env = os.environ | {"DATABASE_URL": database_url(), "EVALSITE_RUN_PROCESSES": "2"}
        self.started = []
        self.url = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.started:
            self.kill(process)
            print(process.log.read_text())

    def start(self, *arguments):
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "evalsite", *map(str, arguments)],
                env=self.env,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        process.log = log
        self.started.append(process)
        return process

    def wait_for_output(self, process, pattern):
        def found():
            match = re.search(pattern, process.log.read_text())
            assert match or process.poll() is None, process.log.read_text()
            return match

        return wait_until(found)

    def serve(self):
        process = self.start("serve", "--port", 0)
        self.url = self.wait_for_output(process, r"http://[\d.:]+")[0]
        return process

    def command(self, *arguments):
        return subprocess.run(
            [sys.executable, "-m", "evalsite", *map(str, arguments)],
            env=self.env,
            capture_output=True,
            text=True,
            timeout=240,
        )

    def kill(self, process):
        """`kill -9` of the command and all that it started."""
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
