"""Runs on a served site: their speed, a rate limit, Stop, and the time to recover from a kill."""

import time
from contextlib import contextmanager

import psutil
from django.db.models import Sum

from benchmarks.harness import compare, scratch_site, seconds, show
from catalog.models import Job, Worker
from catalog.suite import load_suite
from runs import control
from runs.models import Output, Run, Scoring
from tests import factories
from tests.processes import wait_until


@contextmanager
def suite_against(site, rows, *options):
    with compare().standin(list(options)) as url:
        compare().write_rows(site.folder / "rows.jsonl", rows)
        (site.folder / "suite.toml").write_text(compare().SUITE.format(url=url))
        yield url, site.folder / "suite.toml"


def finish(run):
    def has_ended():
        time.sleep(0.1)
        active = Run.objects.filter(pk=run.pk).active().exists()
        return not active and not Job.objects.filter(state__in=Job.UNFINISHED).exists()

    wait_until(has_ended, seconds=1800)


def launch(suite):
    return factories.start(load_suite(suite, trusted=True).criteria)


def _served_against_command():
    with scratch_site() as site, suite_against(site, 5000) as (_url, suite):
        command = seconds(lambda: site.command("evaluate", suite))
    with scratch_site() as site, suite_against(site, 5000) as (_url, suite):
        site.serve()
        wait_until(Worker.objects.exists)
        served = seconds(lambda: finish(launch(suite)))
    show("5,000 rows from the command line", f"{command:.1f} s")
    show("on a served site's workers", f"{served:.1f} s, {served / command:.2f}x")


def _rate_limited():
    with scratch_site() as site, suite_against(site, 1000, "--rate-limit", "100") as (url, suite):
        site.command("evaluate", suite)
        seen, errors = compare().stats(url), Scoring.objects.aggregate(n=Sum("errors"))["n"]
    # The server's bucket starts full, and that first hundred is not a rate.
    rate = (seen["statuses"]["200"] - 100) / seen["active_seconds"]
    show("against 100 calls a second", f"{rate:.1f} a second, {errors} errors")


def _until_outputs_come():
    before = Output.objects.count()
    wait_until(lambda: Output.objects.count() > before)


def _stop_and_kills():
    with (
        scratch_site() as site,
        suite_against(site, 20_000, "--latency-ms", "200") as (_url, suite),
    ):
        run, command = launch(suite), site.serve()
        _until_outputs_come()
        control.stop(run)
        halted = seconds(lambda: wait_until(lambda: not control.is_being_worked(run)))
        show("from Stop to the last result", f"{halted:.1f} s")
        control.resume(run)
        _until_outputs_come()
        for sentinel in psutil.Process(command.pid).children():
            for process in sentinel.children():
                process.kill()
        show("from killing the workers to new results", f"{seconds(_until_outputs_come):.1f} s")
        site.kill(command)
        restart = seconds(lambda: (site.serve(), _until_outputs_come()))
        show("from restarting a killed site to new results", f"{restart:.1f} s")


def measure():
    _served_against_command()
    _rate_limited()
    _stop_and_kills()
