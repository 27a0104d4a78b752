import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pytest
from django.db import connection

from tests.commands.test_evaluate import write_suite
from tests.loopback import serving
from tests.processes import wait_until
from tests.runs.endpoints import service

BINARIES = sorted(Path("/usr/lib/postgresql").glob("*/bin"))

pytestmark = pytest.mark.skipif(
    connection.vendor != "postgresql" or not BINARIES, reason="needs PostgreSQL's programs"
)


@pytest.fixture
def postgres():
    """A server of this test's own, which will not run as root."""
    user = "postgres" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [BINARIES[-1] / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def start():
            run("pg_ctl", "start", "-o", f"-p {port} -k {folder} -h 127.0.0.1", "-l", "log")

        def crash():
            run("pg_ctl", "stop", "-m", "immediate")

        run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-sync")
        start()
        yield f"postgres://postgres@127.0.0.1:{port}/postgres", crash, start
        crash()


def test_a_run_outlives_a_crash_of_postgresql(site, postgres, tmp_path):
    site.env["DATABASE_URL"], crash, start = postgres
    with serving(service(delay=0.03)) as server:
        command = site.start("evaluate", write_suite(tmp_path, server.url, 1500), "--json")
        wait_until(lambda: len(server.calls) > 600)
        crash()
        time.sleep(3)
        start()
        assert command.wait(200) == 1
    printed = command.log.read_text()
    result = json.loads(printed[printed.rindex('{\n  "run"') :])
    assert [m["scored"] for v in result["versions"].values() for m in v["metrics"]] == [1500] * 4
    with psycopg.connect(site.env["DATABASE_URL"]) as database:
        assert database.execute("SELECT count(*) FROM runs_case").fetchone() == (6000,)
        assert database.execute("SELECT count(*) FROM reports_revision").fetchone() == (1,)
    assert len(server.calls) - len({str(call.body) for call in server.calls}) <= 16 * (1 + 1 / 0.03)
