import pytest
from aiohttp import web

from catalog.clients import policy
from catalog.models import Change
from reports import webhook
from runs import control, schedules
from runs.models import Delivery, Run, RunSchedule
from tests import factories
from tests.loopback import answering, serving
from tests.processes import work
from tests.reports.scenes import text_of
from tests.runs.endpoints import service
from tests.schedules.pages import come_due, criteria_with, page_url, save, scheduled

pytestmark = pytest.mark.django_db(transaction=True)
SECRET = "T0/Xy7secretpart"


def run_once(operator, criteria, hook):
    come_due(scheduled(operator, criteria, webhook=f"{hook.url}/{SECRET}"))
    work()
    return Run.objects.get()


def test_the_verdict_comes_once_with_a_link_and_mentions_nobody(operator):
    with serving(answering({})) as hook:
        run = run_once(operator, criteria_with({"<!channel> @all & co": "-"}), hook)
        webhook.deliver(None, Delivery.objects.get().pk)
        factories.start(run.criteria)
        work()
    (call,) = hook.calls
    _title, verdict, link = call.body["text"].splitlines()
    assert verdict.startswith("&lt;!channel&gt; @\u200ball &amp; co fails")
    assert (call.path, link) == (f"/{SECRET}", f"http://testserver/reports/{run.pk}/")


def test_a_run_that_scores_nothing_is_told_too(operator):
    with serving(answering({})) as hook:
        run_once(operator, criteria_with({"v1": "!"}), hook)
    assert "v1 is inconclusive" in hook.calls[0].body["text"]


def test_a_pause_is_told_once_and_the_verdict_after_it(operator):
    is_rejecting = True

    async def reject(request, body):
        return web.Response(status=401) if is_rejecting else None

    criteria = factories.criteria()
    factories.task(criteria, factories.questions(2), "exact_match")
    with serving(answering({})) as hook, serving(service(override=reject)) as app:
        factories.http_version(criteria, f"{app.url}/app")
        run = run_once(operator, criteria, hook)
        control.resume(run)
        work()
        is_rejecting = False
        control.resume(run)
        work()
    paused, verdict = (call.body["text"] for call in hook.calls)
    assert "rejected the key" in paused
    assert "v1 passes" in verdict


def test_a_failed_delivery_is_shown_harms_no_run_and_gives_no_secret_away(
    operator, monkeypatch, caplog
):
    monkeypatch.setattr(policy, "FIRST_WAIT_SECONDS", 0.001)
    with serving(answering({"error": f"no hook at /{SECRET}"}, 503)) as hook:
        run = run_once(operator, criteria_with({"v1": "+"}), hook)
        assert len(hook.calls) == 4
        tested = operator.post(f"{page_url(run.criteria)}test/", follow=True)
    assert (run.state, run.report.state) == ("completed", "ready")
    assert "did not reach the webhook: The endpoint failed with HTTP 503" in text_of(tested)
    refused = save(operator, run.criteria, webhook=f"{hook.url}/{SECRET}", time="")
    stored = [list(model.objects.values()) for model in (RunSchedule, Delivery, Change)]
    assert "secretpart" not in f"{tested.text} {refused.text} {stored} {caplog.text}"


def test_a_blank_keeps_the_webhook_and_a_tick_removes_it(operator):
    criteria, url = criteria_with({"v1": "+"}), f"http://127.0.0.1:1/{SECRET}"
    scheduled(operator, criteria, webhook=url)
    assert scheduled(operator, criteria).webhook == url
    assert scheduled(operator, criteria, removes_webhook="on").webhook == ""
    logged = Change.objects.filter(field="encrypted_webhook").order_by("pk")
    assert list(logged.values_list("before", "after")) == [("", "••••••"), ("••••••", "")]


def test_a_schedule_that_can_no_longer_start_says_so_once(operator):
    criteria = criteria_with({"v1": "+"})
    with serving(answering({})) as hook:
        schedule = scheduled(operator, criteria, webhook=hook.url)
        criteria.tasks.all().delete()
        for hour in (1, 2):
            schedules.come_due(schedule.pk, f"2030-01-01T0{hour}:00:00+00:00")
            work()
    (call,) = hook.calls
    assert "did not start" in call.body["text"]
    assert call.body["text"].endswith(page_url(criteria))
