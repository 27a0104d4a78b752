import asyncio
import time
from collections import Counter
from itertools import pairwise

import pytest
from aiohttp import web

from catalog.clients.model import ModelClient
from catalog.models import Metric
from runs import control
from runs.models import Case, CaseDetail, Fetch, Output, RunMetric, Scoring
from tests import factories
from tests.loopback import serving
from tests.processes import work
from tests.runs.endpoints import calls_to, service, times_asked

pytestmark = pytest.mark.django_db(transaction=True)


def run_against(server, rows, *metrics, **version):
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(rows), "exact_match", *metrics)
    factories.http_version(criteria, f"{server.url}/app", **version)
    run = factories.start(criteria)
    work()
    run.refresh_from_db()
    return run


def failing(status, when=lambda body: True, **response):
    async def override(request, body):
        return web.Response(status=status, **response) if when(body) else None

    return service(override=override)


def test_a_failing_row_is_tried_four_times_and_holds_up_no_other():
    with serving(failing(503, lambda body: body["query"] == "question 0", text="busy")) as server:
        run = run_against(server, 50, concurrency=1)
    assert run.state == "completed"
    assert Counter(times_asked(server).values()) == {1: 49, 4: 1}
    assert server.calls[-1].body["query"] == "question 0"
    error = Output.objects.exclude(error="").get().error
    assert "503" in error
    assert "busy" in error


def test_a_row_that_hangs_ends_at_its_deadline():
    async def hang(request, body):
        if body["query"] == "question 4":
            await asyncio.sleep(3600)

    with serving(service(override=hang)) as server:
        run = run_against(server, 5, timeout=0.5)
    assert run.state == "completed"
    assert Fetch.objects.values_list("fetched", "errors").get() == (4, 1)


def test_a_rate_limit_slows_the_run_without_using_up_tries():
    refusals = Counter()

    def is_refused(body):
        refusals[body["query"]] += 1
        return body["query"] == "question 20" and refusals[body["query"]] <= 6

    handler = failing(429, is_refused, headers={"Retry-After": "0.3"})
    with serving(handler) as server:
        run_against(server, 40)
    assert Fetch.objects.values_list("fetched", "errors").get() == (40, 0)
    times = [call.time for call in server.calls if call.body["query"] == "question 20"]
    assert len(times) == 7
    assert all(later - earlier >= 0.3 for earlier, later in pairwise(times))


def test_an_endpoint_that_only_says_429_is_tried_four_times():
    with serving(failing(429, headers={"Retry-After": "0.1"})) as server:
        run_against(server, 3)
    assert set(times_asked(server).values()) == {4}
    assert "429" in Output.objects.first().error


@pytest.mark.parametrize(
    ("status", "text", "reason"),
    [(401, "no", "rejected the key"), (429, '{"code": "insufficient_quota"}', "quota")],
)
def test_a_rejected_key_or_spent_quota_pauses_the_run_and_loses_no_row(status, text, reason):
    is_broken = [True]
    with serving(failing(status, lambda body: is_broken[0], text=text)) as server:
        run = run_against(server, 500, concurrency=4)
        assert run.state == "paused"
        assert reason in run.pause_reason
        assert len(server.calls) <= 8
        assert not Output.objects.exists()
        is_broken[0] = False
        control.resume(run)
        work()
    assert Case.objects.filter(score=1).count() == 500


def test_an_endpoint_that_stays_down_pauses_the_run():
    with serving(failing(502)) as server:
        run = run_against(server, 5000)
    assert run.state == "paused"
    assert "seems to be down" in run.pause_reason
    assert max(times_asked(server).values()) == 4


def test_many_bad_rows_among_good_ones_do_not_pause_the_run_or_its_retry():
    with serving(failing(500, lambda body: body["query"].endswith("3"))) as server:
        run = run_against(server, 400)
        assert run.state == "completed"
        control.retry(run)
        work()
    run.refresh_from_db()
    assert run.state == "completed"
    assert Scoring.objects.values_list("scored", "errors").get() == (360, 40)


def test_a_judge_outage_is_an_error_and_never_a_wrong_answer():
    with serving(failing(500, lambda body: "messages" in body)) as server:
        judge = {"kind": "answer_accuracy", "model": factories.model(server.url)}
        run_against(server, 3, judge)
    assert len(calls_to(server, "/completions")) == 12
    assert [(s.scored, s.errors, s.mean) for s in Scoring.objects.all()] == [
        (3, 0, 1),
        (0, 3, None),
    ]


def test_a_slow_version_holds_up_no_other():
    async def wait_for_the_other(request, body):
        deadline = time.monotonic() + 60
        while len(quick.calls) < 1500 and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    criteria = factories.criteria()
    factories.task(criteria, factories.questions(1500), "exact_match")
    with serving(service()) as quick, serving(service(override=wait_for_the_other)) as slow:
        factories.http_version(criteria, f"{slow.url}/app", "slow", concurrency=4)
        factories.http_version(criteria, f"{quick.url}/app", "quick")
        factories.start(criteria)
        work()
    assert quick.calls[-1].time < slow.calls[4].time


def test_a_secret_goes_only_to_the_host_that_it_was_saved_for():
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(2), "exact_match")
    with serving(service()) as first, serving(service()) as second:
        version = factories.http_version(criteria, f"{first.url}/app")
        run = factories.start(criteria)
        version.url = f"{second.url}/app"
        version.set_secrets({"Authorization": "Bearer for-the-second-host"})
        version.save()
        work()
    run.refresh_from_db()
    assert run.state == "paused"
    assert "is not sent to" in run.pause_reason
    assert first.calls == second.calls == []


@pytest.mark.parametrize(
    ("status", "text"), [(400, "Insufficient funds"), (401, "not your account"), (402, "pay")]
)
def test_rows_that_are_turned_away_among_answered_ones_are_errors(status, text):
    with serving(failing(status, lambda body: body["query"] == "question 3", text=text)) as server:
        run = run_against(server, 60, concurrency=2)
    assert run.state == "completed"
    assert Fetch.objects.values_list("fetched", "errors").get() == (59, 1)


def test_a_last_row_that_is_turned_away_pauses_the_run_only_once():
    with serving(failing(401, lambda body: body["query"] == "question 4")) as server:
        run = run_against(server, 5, concurrency=1)
        assert run.state == "paused"
        control.resume(run)
        work()
    run.refresh_from_db()
    assert run.state == "completed"
    assert Fetch.objects.values_list("fetched", "errors").get() == (4, 1)


def test_an_endpoint_that_goes_down_midway_pauses_the_run():
    with serving(failing(502, lambda body: len(server.calls) > 100)) as server:
        run = run_against(server, 400)
    assert run.state == "paused"
    assert "seems to be down" in run.pause_reason


def test_a_judge_that_is_down_pauses_a_run_that_adds_its_metric():
    with serving(failing(502, lambda body: "messages" in body)) as server:
        run = run_against(server, 100)
        Metric.objects.create(
            task=run.tasks.get().source, kind="answer_accuracy", model=factories.model(server.url)
        )
        control.evaluate(run)
        work()
    run.refresh_from_db()
    assert run.state == "paused"


def test_a_retry_after_its_judge_was_deleted_ends():
    is_broken = [True]
    handler = failing(400, lambda body: is_broken[0] and body.get("query") == "question 1")
    with serving(handler) as server:
        judge = factories.model(server.url)
        run = run_against(server, 3, {"kind": "answer_accuracy", "model": judge})
        Metric.objects.filter(model=judge).delete()
        judge.delete()
        is_broken[0] = False
        control.retry(run)
        work()
    run.refresh_from_db()
    assert run.state == "completed"
    assert [(s.scored, s.errors) for s in Scoring.objects.all()] == [(3, 0), (2, 1)]
    assert "has been deleted" in CaseDetail.objects.exclude(error="").get().error


def test_a_fault_in_asking_a_judge_is_an_error_and_not_a_crash(monkeypatch):
    monkeypatch.delattr(ModelClient, "chat")
    with serving(service()) as server:
        run = run_against(server, 3, {"kind": "similarity", "model": factories.model(server.url)})
    assert run.state == "completed"
    assert CaseDetail.objects.filter(error__contains="AttributeError").count() == 3


def test_a_metric_that_this_worker_cannot_build_pauses_the_run():
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(2), "exact_match")
    with serving(service()) as server:
        factories.http_version(criteria, f"{server.url}/app")
        run = factories.start(criteria)
        RunMetric.objects.update(kind="from_a_newer_release")
        work()
    run.refresh_from_db()
    assert (run.state, Case.objects.count()) == ("paused", 0)
