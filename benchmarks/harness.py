"""A scratch site, and the stand-in application and judge of ../shared/bench."""

import sys
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import connection

from tests.processes import Site

BENCH = Path(__file__).resolve().parents[2] / "shared" / "bench"


def compare():
    if not BENCH.is_dir():
        sys.exit(f"The benchmarks need the stand-in server in {BENCH}.")
    sys.path.append(str(BENCH))
    return import_module("compare")


@contextmanager
def scratch_site():
    name = connection.settings_dict["NAME"]
    connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    try:
        with TemporaryDirectory() as folder, Site(Path(folder)) as site:
            del site.env["EVALSITE_RUN_PROCESSES"]
            yield site
            # A site prints its logs as it ends, and they matter only after a failure.
            while site.started:
                site.kill(site.started.pop())
    finally:
        connection.creation.destroy_test_db(name, verbosity=0)


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def show(name, figure):
    print(f"  {name:52}{figure}", flush=True)
