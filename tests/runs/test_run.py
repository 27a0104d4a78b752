import time

import pytest
from aiohttp import web

from catalog import background
from catalog.direct_calls import Charge, fetch_outputs
from catalog.models import EndpointLoad, Job, PaidCall, Row, Worker
from runs.choices import RunError
from runs.models import Call, Case, CaseDetail, Output, Run, Scoring
from tests import factories
from tests.loopback import chat_completion, serving
from tests.processes import work
from tests.runs.endpoints import calls_to, service

pytestmark = pytest.mark.django_db(transaction=True)


def judged_task(criteria, server, rows):
    judge = {"kind": "answer_accuracy", "model": factories.model(server.url)}
    return factories.task(criteria, rows, "exact_match", judge)


def test_every_row_is_fetched_and_scored_once():
    criteria = factories.criteria()
    with serving(service()) as server:
        judged_task(criteria, server, factories.questions(600))
        factories.http_version(criteria, f"{server.url}/app")
        run = factories.start(criteria)
        work()
    run.refresh_from_db()
    assert (run.state, run.name) == ("completed", f"Run#{run.pk}")
    assert [(s.scored, s.errors, s.mean) for s in Scoring.objects.all()] == [(600, 0, 1)] * 2
    assert (Output.objects.count(), Case.objects.count()) == (600, 1200)
    assert len(calls_to(server)) == Call.objects.count() == 1200


def test_identical_judge_requests_are_made_and_charged_once():
    criteria = factories.criteria()
    with serving(service()) as server:
        judged_task(criteria, server, factories.questions(3) * 200)
        for name in ("v1", "v2"):
            factories.http_version(criteria, f"{server.url}/app", name)
        factories.start(criteria)
        work()
    assert len(calls_to(server, "/completions")) == Call.objects.exclude(model=None).count() == 3
    assert Case.objects.filter(score=1).count() == 2400


def test_one_model_is_never_served_anothers_reply():
    criteria = factories.criteria()
    with serving(service()) as server:
        judges = [
            {
                "kind": "answer_accuracy",
                "name": name,
                "model": factories.model(server.url, **fields),
            }
            for name, fields in {
                "plain": {},
                "other": {"model": "other"},
                "warm": {"parameters": {"temperature": 1}},
            }.items()
        ]
        task = factories.task(criteria, factories.questions(1), *judges)
        factories.uploaded_version(task, "v1", ["a"])
        factories.start(criteria)
        work()
    assert len(calls_to(server)) == 3


def test_a_failed_fetch_gives_errored_cases_and_no_judge_call():
    async def refuse(request, body):
        return web.Response(status=400, text="bad \x00 question") if "query" in body else None

    criteria = factories.criteria()
    with serving(service(override=refuse)) as server:
        judged_task(criteria, server, factories.questions(3))
        factories.http_version(criteria, f"{server.url}/app")
        factories.start(criteria)
        work()
    assert len(calls_to(server)) == len(calls_to(server, "/app")) == 3
    assert list(Case.objects.values_list("score", flat=True)) == [None] * 6
    assert "HTTP 400" in Output.objects.first().error
    assert "bad \ufffd question" in Output.objects.first().error


@pytest.mark.parametrize(
    "reply",
    [
        chat_completion('{"reason": "x", "label": '),
        chat_completion('{"score": NaN}'),
        chat_completion("{}", finish_reason="length"),
        {},
    ],
)
def test_an_unreadable_verdict_is_asked_for_once_more_and_is_then_an_error(reply):
    async def garble(request, body):
        return web.json_response(reply)

    criteria = factories.criteria()
    with serving(service(override=garble)) as server:
        factories.uploaded_version(judged_task(criteria, server, factories.questions(1)), "v1", "a")
        factories.start(criteria)
        work()
    assert len(calls_to(server)) == Call.objects.filter(outcome="unusable").count() == 2
    assert Case.objects.get(scoring__metric__kind="answer_accuracy").score is None
    detail = CaseDetail.objects.get(scoring__metric__kind="answer_accuracy")
    assert detail.error
    assert detail.raw_reply


def test_embeddings_are_batched_and_each_distinct_text_is_sent_once():
    async def refuse_long(request, body):
        return web.Response(status=400) if "too long" in body["input"] else None

    criteria = factories.criteria()
    with serving(service()) as server, serving(service(override=refuse_long)) as strict:
        for endpoint, last in ((server, "same"), (strict, "too long")):
            model = factories.model(endpoint.url, kind="embedding")
            metric = {"kind": "embedding_similarity", "model": model}
            task = factories.task(criteria, factories.questions(100), metric)
            factories.uploaded_version(task, "v1", ["same"] * 99 + [last])
        factories.start(criteria)
        work()
    sent = [text for call in server.calls for text in call.body["input"]]
    assert len(sent) == len(set(sent)) == 101
    assert len(calls_to(server)) < 20
    assert [(s.scored, s.errors) for s in Scoring.objects.all()] == [(100, 0), (99, 1)]


def test_missing_and_detached_uploaded_outputs_are_errors():
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(3), "exact_match")
    factories.uploaded_version(task, "v1", ["answer 0", None, "answer 2"])
    Row.objects.filter(key="3").update(inputs_hash=0)
    factories.start(criteria)
    work()
    assert list(Case.objects.order_by("row").values_list("score", flat=True)) == [1, None, None]
    _fine, missing, detached = Output.objects.order_by("row").values_list("error", flat=True)
    assert "no row with this id" in missing
    assert "inputs changed" in detached


def test_a_trial_takes_the_same_sample_each_time():
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(1000), "exact_match")
    factories.uploaded_version(task, "v1", ["a"] * 1000)
    trials = [factories.start(criteria, sample_size=300) for _trial in range(2)]
    work()
    first, second = (set(Output.objects.filter(fetch__run=t).values_list("row")) for t in trials)
    assert len(first) == 300
    assert first == second
    assert trials[0].is_trial


@pytest.mark.parametrize(
    ("metric", "version", "cause"),
    [
        ("answer_accuracy", {}, "needs an evaluation model"),
        ("precision_at_k", {}, "needs “retrieved_context”"),
        ("exact_match", {"outputs": {}}, "no output path"),
        ("exact_match", {"body": '{"q": "{{expected_response}}"}'}, "no input column"),
    ],
)
def test_what_cannot_run_is_refused_and_nothing_is_stored(metric, version, cause):
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(1), metric)
    factories.http_version(criteria, "http://127.0.0.1:1/app", **version)
    with pytest.raises(RunError, match=cause):
        factories.start(criteria)
    assert not Run.objects.exists()


def test_a_job_stopped_before_it_began_frees_its_lane():
    worker = Worker.objects.create(host="tests", pid=1, run_processes=1)
    job = background.enqueue(print, lane=Job.Lane.values[0])
    Job.objects.update(state=Job.State.SENT, worker=worker)
    background.stop(job)
    background.perform(job.pk, worker.pk)
    assert Job.objects.values_list("state", "worker").get() == ("stopped", None)


def test_a_finished_run_holds_none_of_an_endpoints_slots():
    criteria = factories.criteria()
    with serving(service()) as server:
        judge = {"kind": "answer_accuracy", "model": factories.model(server.url)}
        factories.task(criteria, factories.questions(30), judge)
        factories.http_version(criteria, f"{server.url}/app")
        factories.start(criteria)
        work()
    assert list(EndpointLoad.objects.values_list("shares", flat=True)) == [{}, {}]


def test_calls_outside_a_run_keep_to_the_rate_limit():
    with serving(service()) as server:
        version = factories.http_version(factories.criteria(), f"{server.url}/app", rate_limit=600)
        started = time.monotonic()
        fetch_outputs(version, factories.questions(5), Charge(PaidCall.Purpose.GENERATION))
    assert server.calls[-1].time >= started + 0.39
