"""Real processes, killed and frozen, against a server that counts calls."""

import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest
from django.db import transaction
from django.db.models import Sum
from django_q.models import OrmQ
from django_q.tasks import async_task

from catalog.models import Job, Worker
from reports.models import Revision
from runs.models import Case, Output, Run, Scoring, Shift
from tests import factories
from tests.loopback import serving
from tests.processes import wait_until
from tests.runs.endpoints import calls_to, service

ROWS = 1200
CONCURRENCY = 8
DELAY = 0.03
# Those in flight and those that can end in one second, at the version and at the judge.
REPEATS_PER_CRASH = 2 * CONCURRENCY * (1 + 1 / DELAY)


@pytest.fixture
def server():
    with serving(service(delay=DELAY)) as started:
        yield started


@pytest.fixture(autouse=True)
def short_lease(site):
    site.env["EVALSITE_LEASE_SECONDS"] = "4"


def judged_criteria(server, rows=ROWS):
    criteria = factories.criteria()
    judge = {"kind": "answer_accuracy", "model": factories.model(server.url)}
    factories.task(criteria, factories.questions(rows), "exact_match", judge)
    factories.http_version(criteria, f"{server.url}/app", concurrency=CONCURRENCY)
    return criteria


def wait_for_progress(outputs=100):
    before = Output.objects.count()
    wait_until(lambda: Output.objects.count() >= before + outputs)


def pool_of(command):
    """The cluster's processes, in the order that django-q2 starts them: its workers first."""
    sentinel = max(psutil.Process(command.pid).children(), key=lambda each: len(each.children()))
    return sorted(sentinel.children(), key=lambda each: (each.create_time(), each.pid))


def is_calling(process, server):
    port = int(server.url.rpartition(":")[2])
    return any(each.raddr and each.raddr.port == port for each in process.net_connections())


def busy_process(command, server):
    return wait_until(lambda: next((p for p in pool_of(command) if is_calling(p, server)), None))


def assert_whole(run, server, crashes, rows=ROWS):
    wait_until(lambda: Revision.objects.exists(), seconds=200)
    wait_until(lambda: not Job.objects.filter(state__in=Job.UNFINISHED).exists())
    assert Run.objects.get(pk=run.pk).state == "completed"
    assert Output.objects.filter(error="").count() == rows
    assert Case.objects.filter(score=1).count() == Case.objects.count() == 2 * rows
    assert Scoring.objects.aggregate(n=Sum("scored"))["n"] == 2 * rows
    assert Revision.objects.count() == 1
    assert 0 <= len(calls_to(server)) - 2 * rows <= crashes * REPEATS_PER_CRASH


def test_killing_a_busy_worker(site, server):
    run, command = factories.start(judged_criteria(server)), site.serve()
    wait_for_progress()
    busy_process(command, server).kill()
    assert_whole(run, server, crashes=1)


def test_killing_an_idle_worker(site, server):
    command = site.serve()
    wait_until(lambda: Worker.objects.exists() and len(pool_of(command)) == 7)
    for process in pool_of(command)[:5]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert_whole(factories.start(judged_criteria(server, 300)), server, crashes=0, rows=300)


def test_killing_the_whole_site_repeats_only_calls_of_its_last_second(site, server):
    run, command = factories.start(judged_criteria(server)), site.serve()
    wait_for_progress(400)
    site.kill(command)
    killed_at, made = time.monotonic(), list(server.calls)
    site.serve()
    assert_whole(run, server, crashes=1)
    times_made = Counter(str(call.body) for call in server.calls)
    repeated = [call.time for call in made if times_made[str(call.body)] > 1]
    assert min(repeated, default=killed_at) >= made[-1].time - 1 - DELAY


def test_killing_only_the_command_leaves_no_orphan(site, server):
    factories.start(judged_criteria(server))
    command = site.serve()
    wait_for_progress()
    family = psutil.Process(command.pid).children(recursive=True)
    command.kill()

    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    assert len(family) == 9
    wait_until(lambda: all(map(has_ended, family)))


def test_one_process_frozen_past_its_lease(site, server):
    run, command = factories.start(judged_criteria(server)), site.serve()
    wait_for_progress()
    busy_process(command, server).suspend()
    assert_whole(run, server, crashes=1)


def test_a_frozen_machine_that_wakes_stores_nothing_twice(site, server):
    run, frozen = factories.start(judged_criteria(server, 2000)), site.start("worker")
    wait_for_progress()
    first = Worker.objects.get()
    # Our lock keeps it from freezing inside a transaction, which on SQLite would stop everyone.
    with transaction.atomic():
        os.killpg(frozen.pid, signal.SIGSTOP)
    site.start("worker")
    wait_until(lambda: not Worker.objects.filter(pk=first.pk).exists())
    wait_for_progress()
    os.killpg(frozen.pid, signal.SIGCONT)
    assert_whole(run, server, crashes=1, rows=2000)
    wait_until(lambda: Worker.objects.alive().count() == 2)


def test_a_job_delivered_twice(site, server):
    run = factories.start(judged_criteria(server))
    site.serve()
    wait_for_progress()
    worker = Worker.objects.get()
    for shift in Shift.objects.all():
        async_task("runs.jobs.work_shift", shift.pk, cluster=worker.queue)
    assert_whole(run, server, crashes=0)
    for job in Job.objects.all():
        async_task("catalog.background.perform", job.pk, worker.pk, cluster=worker.queue)
    wait_until(lambda: not OrmQ.objects.exists())
    assert_whole(run, server, crashes=0)


def test_a_row_that_kills_its_worker_becomes_an_error_and_spares_the_rest(site):
    async def kill_the_caller(request, body):
        if body["query"] == "question 7":
            port = request.transport.get_extra_info("peername")[1]
            for process in pool_of(command):
                if any(each.laddr.port == port for each in process.net_connections()):
                    process.kill()

    criteria = factories.criteria()
    factories.task(criteria, factories.questions(12), "exact_match")
    with serving(service(override=kill_the_caller)) as server:
        factories.http_version(criteria, f"{server.url}/app")
        command = site.start("worker")
        factories.start(criteria)
        wait_until(lambda: Run.objects.get().state == "completed", seconds=200)
    assert Scoring.objects.values_list("scored", "errors").get() == (11, 1)
    assert Output.objects.get(error__contains="died").row.values["query"] == "question 7"


def test_limits_hold_across_workers_and_runs_and_a_small_run_does_not_wait(site, server):
    criteria = judged_criteria(server, 2500)
    large = factories.start(criteria)
    for _machine in range(2):
        site.start("worker")
    wait_until(lambda: Shift.objects.filter(slices__isnull=False).values("worker").distinct()[1:])
    small = factories.start(criteria, sample_size=20)
    wait_until(lambda: Run.objects.get(pk=small.pk).state == "completed")
    assert Run.objects.get(pk=large.pk).state == "running"
    wait_until(lambda: Run.objects.get(pk=large.pk).state == "completed")
    assert len(calls_to(server)) == 2 * 2520
    assert CONCURRENCY < server.peak_in_flight <= 2 * CONCURRENCY


def test_identical_requests_are_made_once_across_workers(site, server):
    criteria = judged_criteria(server, 1)
    judge = {"kind": "answer_accuracy", "model": factories.model(server.url, model="other")}
    factories.task(criteria, factories.questions(50) * 20, judge)
    factories.start(criteria)
    for _machine in range(2):
        site.start("worker")
    wait_until(lambda: Run.objects.get().state == "completed")
    assert len(calls_to(server, "/completions")) == 51


def test_a_rate_limit_holds_across_workers(site, server):
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(600), "exact_match")
    factories.http_version(criteria, f"{server.url}/app", rate_limit=100 * 60)
    factories.start(criteria)
    for _machine in range(2):
        site.start("worker")
    wait_until(lambda: Run.objects.get().state == "completed")
    assert server.calls[-1].time - server.calls[0].time >= 5.5


def kill_at_random(site, server, rows, kills):
    chance = random.Random(1)
    run, command = factories.start(judged_criteria(server, rows)), site.serve()
    for _kill in range(kills):
        wait_for_progress(chance.randint(1, rows // (2 * kills)))
        time.sleep(chance.uniform(0, 0.2))
        assert Run.objects.get().state == "running"
        if chance.random() < 0.3:
            site.kill(command)
            command = site.serve()
        else:
            with suppress(psutil.NoSuchProcess, IndexError):
                chance.choice(pool_of(command)).kill()
    assert_whole(run, server, crashes=kills, rows=rows)
    print(f"{kills} kills repeated {len(calls_to(server)) - 2 * rows} of {2 * rows} calls")


def test_a_few_random_kills(site, server):
    kill_at_random(site, server, rows=2500, kills=3)


@pytest.mark.soak
@pytest.mark.timeout(3600)
def test_fifty_random_kills(site):
    with serving(service(delay=0.1)) as slower:
        kill_at_random(site, slower, rows=20_000, kills=50)
