from decimal import Decimal

import pytest
from aiohttp import web
from django.db.models import ProtectedError

from catalog.models import Metric, Version
from runs import control
from runs.choices import Choices, RunError
from runs.export import case_table, scorings_of
from runs.launch import start_run
from runs.models import Case, CaseDetail, Output, Scoring
from runs.spending import known_spending
from tests import factories
from tests.loopback import serving
from tests.processes import wait_until, work
from tests.runs.endpoints import calls_to, service, times_asked

pytestmark = pytest.mark.django_db(transaction=True)

# Each call to the version costs 0.01.
PRICED = {
    "input_price": 5,
    "output_price": 50,
    "input_tokens_path": "usage.prompt_tokens",
    "output_tokens_path": "usage.completion_tokens",
}


def set_up(server, rows, **version):
    criteria = factories.criteria()
    judge = {"kind": "answer_accuracy", "model": factories.model(server.url)}
    factories.task(criteria, factories.questions(rows), "exact_match", judge)
    factories.http_version(criteria, f"{server.url}/app", **version)
    return criteria


def state_of(run):
    run.refresh_from_db()
    return run.state


def test_stop_keeps_what_is_done_and_resume_repeats_no_call(site):
    with serving(service(delay=0.05)) as server:
        run = factories.start(set_up(server, 600))
        site.start("worker")
        wait_until(lambda: Output.objects.count() > 50)
        control.stop(run)
        wait_until(lambda: not control.is_being_worked(run))
        assert state_of(run) == "stopped"
        assert Output.objects.count() == len(calls_to(server, "/app")) < 600
        control.resume(run)
        wait_until(lambda: state_of(run) == "completed")
    assert Case.objects.count() == len(calls_to(server)) == 1200


def test_retry_calls_only_what_errored():
    is_broken = [True]

    async def flaky(request, body):
        fails = body.get("query") == "question 1" or "answer 2" in str(body.get("messages"))
        return web.Response(status=400) if fails and is_broken[0] else None

    with serving(service(override=flaky)) as server:
        run = factories.start(set_up(server, 5))
        work()
        assert [(s.scored, s.errors) for s in Scoring.objects.all()] == [(4, 1), (3, 2)]
        is_broken[0] = False
        server.calls.clear()
        control.retry(run)
        assert run.state == "updating"
        work()
    assert times_asked(server) == {"question 1": 1}
    assert len(calls_to(server, "/completions")) == 2
    assert [(s.scored, s.errors) for s in Scoring.objects.all()] == [(5, 0), (5, 0)]
    assert not CaseDetail.objects.exclude(error="").exists()
    with pytest.raises(RunError, match="no errors"):
        control.retry(run)


def test_evaluate_scores_stored_outputs_with_the_metrics_present_settings():
    with serving(service()) as server:
        criteria = set_up(server, 300)
        run = factories.start(criteria, outputs_only=True)
        work()
        assert (Output.objects.count(), Case.objects.count()) == (300, 0)
        task = criteria.tasks.get()
        added = Metric.objects.create(task=task, kind="contains", options={"value": "answer 29"})
        control.evaluate(run, [added.pk])
        control.evaluate(run)
        work()
    assert set(times_asked(server).values()) == {1}
    assert Case.objects.count() == 900
    assert Case.objects.filter(scoring__metric__source=added, score=1).count() == 11
    assert not run.covers_part_of_criteria()


def test_a_run_of_some_metrics_covers_part_of_its_criteria():
    with serving(service()) as server:
        criteria = set_up(server, 1)
    first = Metric.objects.first()
    run = start_run(criteria, Choices([Version.objects.get().pk], [first.task_id], [first.pk]))
    assert run.covers_part_of_criteria()
    assert [metric.kind for metric, _problem in control.left_out_metrics(run.tasks.get())] == [
        "answer_accuracy"
    ]
    newer = Metric.objects.create(task=first.task, kind="contains")
    control.evaluate(run, [newer.pk])
    assert run.covers_part_of_criteria()
    control.evaluate(run)
    assert not run.covers_part_of_criteria()


def test_an_object_scored_later_is_spelt_as_it_arrived():
    async def answer_with_an_object(request, body):
        return web.json_response({"answer": {"verdict": "yes", "id": 1}})

    with serving(service(override=answer_with_an_object)) as server:
        criteria = factories.criteria()
        task = factories.task(criteria, factories.questions(1), "exact_match")
        factories.http_version(criteria, f"{server.url}/app")
        run = factories.start(criteria, outputs_only=True)
        work()
    Metric.objects.create(task=task, kind="regex", options={"pattern": "verdict.*id"})
    control.evaluate(run)
    work()
    assert Case.objects.get(scoring__metric__kind="regex").score == 1


def test_the_spending_cap_is_passed_by_no_more_than_the_calls_in_flight(site):
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(1000), "exact_match")
    with serving(service()) as server:
        factories.http_version(criteria, f"{server.url}/app", concurrency=4, **PRICED)
        run = factories.start(criteria, spending_cap=Decimal(3))
        site.start("worker")
        wait_until(lambda: state_of(run) == "paused" and not control.is_being_worked(run))
        assert "spending cap" in run.pause_reason
        assert 300 <= len(calls_to(server)) <= 304
        assert known_spending(run) == Decimal("0.01") * len(calls_to(server))
        control.set_spending_cap(run, None)
        control.resume(run)
        wait_until(lambda: state_of(run) == "completed")
    assert len(calls_to(server)) == 1000


def test_a_spending_cap_needs_every_price_and_every_token_count():
    with serving(service()) as server:
        criteria = set_up(server, 100, **PRICED | {"input_tokens_path": "nowhere"})
        with pytest.raises(RunError, match="needs every price"):
            factories.start(criteria, spending_cap=Decimal(3))
        Metric.objects.filter(kind="answer_accuracy").delete()
        run = factories.start(criteria, spending_cap=Decimal(3))
        work()
    assert state_of(run) == "paused"
    assert "did not report its tokens" in run.pause_reason


def test_no_edit_or_deletion_in_the_catalog_changes_a_result():
    def exported():
        header, lines = case_table(scorings_of(run))
        return [header, *lines]

    with serving(service()) as server:
        criteria = set_up(server, 3)
        run = factories.start(criteria)
        benchmark_set = criteria.tasks.get().benchmark_set
        Version.objects.update(name="renamed", body='{"query": "other"}', outputs={"response": "x"})
        Metric.objects.update(kind="contains", options={"value": "never"})
        benchmark_set.current_rows().update(removed_in=2)
        criteria.delete()
        benchmark_set.delete()
        with pytest.raises(ProtectedError):
            Version.objects.get().delete()
        work()
    before = exported()
    assert [line[2:5] for line in before[1:3]] == [
        ["v1", "exact_match", 1],
        ["v1", "answer_accuracy", 1],
    ]
    run.models.get().source.delete()
    criteria.application.delete()
    assert exported() == before
    assert len(before) == 7
