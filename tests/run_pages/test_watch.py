from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from catalog.models import Metric, Worker
from runs.choices import Choices
from runs.launch import start_run
from runs.models import Fetch, Run, Scoring, Shift, Slice
from runs.progress import progress_of
from tests import factories
from tests.processes import work
from tests.run_pages.pages import LIST, bank_run, everything, set_up, text_of


def progress(run):
    return progress_of([Run.objects.get(pk=run.pk)])[0]


def a_worker(**fields):
    return Worker.objects.create(host="here", pid=1, run_processes=1, **fields)


def test_the_list_is_for_staff_and_only_operators_get_its_buttons(
    reviewer, pricing_administrator, operator, server
):
    run = factories.start(set_up(server))
    assert reviewer.get(LIST).status_code == 403
    buttons = {"Stop", "Rename", "again"}
    assert buttons <= set(text_of(operator.get(LIST, {"open": run.pk})).split())
    assert not buttons & set(text_of(pricing_administrator.get(LIST, {"open": run.pk})).split())


def test_the_newest_run_is_first_and_a_link_to_a_run_opens_its_page(operator, server):
    criteria = set_up(server)
    runs = [factories.start(criteria) for _number in range(21)]
    assert list(operator.get(LIST).context["page"]) == runs[:0:-1]
    (line,) = operator.get(f"{LIST}{runs[0].pk}/change/", follow=True).context["lines"]
    assert line.progress.run == runs[0]
    assert line.tasks
    assert list(operator.get(LIST, {"q": runs[-1].name.upper()}).context["page"]) == runs[-1:]


@pytest.mark.parametrize(
    ("state", "is_held", "fetched", "errors", "expected"),
    [
        ("queued", False, 0, 0, "Waiting"),
        ("running", True, 0, 0, "Fetching"),
        ("running", False, 4, 1, "Fetching"),
        ("running", True, 10, 0, "Fetched"),
        ("completed", False, 9, 1, "Partial fetch"),
        ("completed", False, 0, 10, "Fetch error"),
        ("stopped", True, 4, 0, "Partial fetch"),
        ("stopped", False, 0, 0, "Waiting"),
    ],
)
def test_a_fetch_has_its_state(db, server, state, is_held, fetched, errors, expected):
    run = factories.start(set_up(server, 10))
    Run.objects.update(state=state)
    Fetch.objects.update(fetched=fetched, errors=errors)
    Slice.objects.update(shift=Shift.objects.create() if is_held else None)
    assert progress(run).fetches[0].state.label == expected


@pytest.mark.parametrize(
    ("state", "scored", "errors", "expected"),
    [
        ("updating", 0, 0, "Waiting"),
        ("running", 3, 0, "Evaluating 3/10"),
        ("completed", 10, 0, "0.28"),
        ("completed", 3, 7, "0.92 7 errors left out"),
        ("completed", 0, 10, "Error"),
        ("stopped", 3, 0, "0.92 3/10"),
    ],
)
def test_a_metric_has_its_state(operator, server, state, scored, errors, expected):
    run = factories.start(set_up(server, 10))
    Run.objects.update(state=state)
    Fetch.objects.update(fetched=10)
    Scoring.objects.update(scored=scored, errors=errors, score_sum=2.75)
    page = text_of(operator.get(LIST, {"open": run.pk}, headers={"HX-Request": "true"}))
    assert page.endswith(f"v1 Fetched {expected} ")


def test_time_left_goes_by_the_pace_since_the_run_was_last_set_going(operator, server):
    run = factories.start(set_up(server, 100))
    a_worker()
    assert progress(run).seconds_left is None
    Fetch.objects.update(fetched=40)
    Scoring.objects.update(scored=40)
    Run.objects.update(continued_at=timezone.now() - timedelta(minutes=5), done_before=60)
    assert "40% about 30 min left" in text_of(operator.get(LIST))


def test_a_trial_a_partial_run_and_a_pause_say_so(operator, server):
    criteria = set_up(server, metrics=["exact_match", "contains"])
    versions, tasks, metrics = everything(criteria).values()
    start_run(criteria, Choices(versions, tasks, metrics[:1], sample_size=2))
    Run.objects.update(state="paused", pause_reason="The key was rejected.")
    page = text_of(operator.get(LIST))
    for words in ("Trial Covers part of the Criteria", "Paused", "The key was rejected."):
        assert words in page


def test_a_run_with_no_worker_says_what_to_do(operator, server):
    run = factories.start(set_up(server))
    a_worker(seen_at=timezone.now() - timedelta(hours=1))
    commands = a_worker(only_run_id=run.pk + 1)
    assert "No worker is alive for this run. Restart evalsite serve" in text_of(operator.get(LIST))
    commands.only_run_id = run.pk
    commands.save()
    assert "for this run" not in text_of(operator.get(LIST))
    a_worker()
    assert "1 worker alive" in text_of(operator.get(LIST))


def test_the_workers_can_be_seen_but_not_changed(operator, reviewer):
    worker = a_worker()
    a_worker(seen_at=timezone.now() - timedelta(hours=1), only_run_id=7)
    page = text_of(operator.get("/admin/catalog/worker/"))
    assert "Alive All runs" in page
    assert "Not responding Only run 7" in page
    assert reviewer.get("/admin/catalog/worker/").status_code == 403
    assert operator.post(f"/admin/catalog/worker/{worker.pk}/delete/").status_code == 403


@pytest.mark.django_db(transaction=True)
def test_a_completed_run_shows_its_verdicts_and_links_to_its_report(operator):
    run = bank_run()
    response = operator.get(LIST)
    assert "Fail v1 Pass v2" in text_of(response)
    assert f'href="/reports/{run.pk}/"' in response.text


@pytest.mark.django_db(transaction=True)
def test_the_list_takes_the_same_queries_for_more_runs_and_reads_no_case(operator, server):
    def queries_after(runs):
        for _run in range(runs):
            criteria = set_up(server)
            factories.http_version(criteria, server.url, "v2")
            task = factories.task(criteria, factories.questions(2), "contains", "token_f1")
            factories.start(criteria)
            Metric.objects.create(task=task, kind="tone", model=factories.model(server.url))
        work()
        opened = {"open": [run.pk for run in Run.objects.all()]}
        with CaptureQueriesContext(connection) as queries:
            assert "Evaluate all" in text_of(operator.get(LIST, opened))
        return [query["sql"] for query in queries]

    few, many = queries_after(1), queries_after(3)
    assert len(few) == len(many) < 25
    assert not [sql for sql in many if "runs_case" in sql or "runs_output" in sql]
