import pytest
from aiohttp import web
from django.db import connection

from catalog.models import Criteria, Job, Metric
from reports import jobs
from reports.build import queue_build
from reports.models import Report, Revision
from reports.result import result_of
from reports.signals import revision_ready
from runs import control
from runs.models import Run
from tests import factories
from tests.loopback import serving
from tests.processes import work
from tests.reports import scenes
from tests.runs.endpoints import service

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def refused():
    return {"question 0", "question 1"}


@pytest.fixture
def flaky(refused):
    """A Criteria of ten rows, whose version refuses those in `refused`."""

    async def refuse(request, body):
        return web.Response(status=400) if body["query"] in refused else None

    with serving(service(override=refuse)) as server:
        criteria = factories.criteria()
        factories.task(criteria, factories.questions(10), "exact_match")
        factories.http_version(criteria, f"{server.url}/app")
        yield criteria


def without_building(criteria, monkeypatch):
    """The run completes, and its report's job stays queued."""
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "freeze_limits", lambda run: 1 / 0)
        run = scenes.finish(criteria)
    Job.objects.filter(pk=run.report.job_id).update(state=Job.State.QUEUED)
    return Run.objects.get()


def history():
    return [
        (each.number, each.verdicts[0]["verdict"], each.results.first().counts.scored)
        for each in Revision.objects.all()
    ]


def test_a_retry_makes_a_revision_and_the_last_stays_readable(flaky, refused, reviewer):
    run = scenes.finish(flaky)
    refused.clear()
    control.retry(run, factories.user(username="minji"))
    meanwhile = scenes.text_of(reviewer.get(f"/reports/{run.pk}/"))
    assert "Updating" in meanwhile
    assert "v1 is inconclusive: 1 General Performance metric has too many errors." in meanwhile
    work()
    assert history() == [(1, "inconclusive", 8), (2, "pass", 10)]
    assert "minji" in scenes.text_of(reviewer.get(f"/reports/{run.pk}/revisions/"))
    older = reviewer.get(f"/reports/{run.pk}/?revision=1")
    assert "0/8" in scenes.text_of(older)
    assert b"/cases/" not in older.content
    assert "No case lists" in scenes.text_of(reviewer.get(scenes.cases_url(run, revision=1)))


def test_each_completion_gets_its_own_counts_however_late_it_is_built(flaky, refused, monkeypatch):
    run = without_building(flaky, monkeypatch)
    assert run.report.state == "building"
    refused.clear()
    control.retry(run)
    work()
    assert history() == [(1, "inconclusive", 8), (2, "pass", 10)]


def test_case_lists_stay_those_of_the_revision_until_the_next(
    flaky, refused, reviewer, monkeypatch
):
    run = scenes.finish(flaky)
    refused.clear()
    control.retry(run)
    monkeypatch.setattr(jobs, "tally", lambda *arguments: 1 / 0)
    work()
    assert "could not be built" in scenes.text_of(reviewer.get(f"/reports/{run.pk}/"))
    assert scenes.listed(reviewer, scenes.cases_url(run, outcome="correct")) == [*range(3, 11)]


def test_building_twice_at_once_stores_and_announces_one_revision(flaky, monkeypatch):
    run = without_building(flaky, monkeypatch)
    announced, tally = [], jobs.tally

    def listen(revision, **signal):
        announced.append((revision.number, connection.in_atomic_block))

    def overtaken(*arguments):
        monkeypatch.setattr(jobs, "tally", tally)
        queue_build(run.report)
        work()
        return tally(*arguments)

    monkeypatch.setattr(jobs, "tally", overtaken)
    revision_ready.connect(listen)
    work()
    assert announced == [(1, True)]
    assert len(history()) == 1


def test_a_failed_report_stores_nothing_and_offers_retry(reviewer):
    def crash(**signal):
        revision_ready.disconnect(crash)
        raise MemoryError

    revision_ready.connect(crash)
    run = scenes.finished_run({"v1": "++"})
    assert (run.report.state, history()) == ("failed", [])
    assert "Report failed" in scenes.text_of(reviewer.get("/", follow=True))
    assert "Building" in scenes.text_of(reviewer.post(f"/reports/{run.pk}/retry/", follow=True))
    poll = f"/reports/{run.pk}/state/?seen=building-None"
    assert "HX-Refresh" not in reviewer.get(poll)
    work()
    assert reviewer.get(poll)["HX-Refresh"] == "true"
    assert history() == [(1, "pass", 2)]


def test_limits_are_read_when_the_first_report_is_built():
    criteria = factories.criteria()
    scenes.add_task(criteria, {"v1": "+-"})
    run = factories.start(criteria)
    Metric.objects.update(max_failure_rate=50)
    work()
    assert result_of(run).versions["v1"].verdict == "pass"


def test_loosening_a_limit_changes_no_report_and_no_later_revision(reviewer):
    run = scenes.finished_run({"v1": "+-"})
    pages = [f"/reports/{run.pk}/{page}" for page in ("", "criteria/", "area/general/")]
    before = [scenes.text_of(reviewer.get(page)) for page in pages]
    Metric.objects.update(max_failure_rate=100, pass_score=0)
    Criteria.objects.update(max_error_rate=100)
    assert [scenes.text_of(reviewer.get(page)) for page in pages] == before
    Metric.objects.create(task=run.criteria.tasks.get(), kind="contains", max_failure_rate=100)
    control.evaluate(run)
    work()
    assert history() == [(1, "fail", 2), (2, "fail", 2)]
    assert [each.results.count() for each in Revision.objects.all()] == [1, 2]


def test_stopped_and_outputs_only_runs_have_no_report(flaky, reviewer):
    stopped = factories.start(flaky)
    control.stop(stopped)
    collected = scenes.finish(flaky, outputs_only=True)
    assert not Report.objects.exists()
    assert "can resume" in scenes.text_of(reviewer.get(f"/reports/{stopped.pk}/"))
    assert "Nothing was scored" in scenes.text_of(reviewer.get(f"/reports/{collected.pk}/"))
