from decimal import Decimal

import pytest
from aiohttp import web

from catalog.models import Metric
from runs.models import Case, Run
from tests import factories
from tests.loopback import serving
from tests.processes import work
from tests.run_pages.pages import LIST, PRICED, last_message, set_up, text_of
from tests.runs.endpoints import service, times_asked

pytestmark = pytest.mark.django_db(transaction=True)
ACTIONS = ["stop", "resume", "retry", "evaluate", "rename"]


def press(client, run, action, **fields):
    response = client.post(f"{LIST}{run.pk}/{action}/", fields)
    run.refresh_from_db()
    return response


def test_every_action_needs_the_permission_and_a_post(
    reviewer, pricing_administrator, operator, server
):
    run = factories.start(set_up(server))
    before = Run.objects.values().get()
    for action in ACTIONS:
        assert press(reviewer, run, action, name="x").status_code == 403
        assert press(pricing_administrator, run, action, name="x").status_code == 403
        assert operator.get(f"{LIST}{run.pk}/{action}/").status_code == 405
    assert Run.objects.values().get() == before


def test_stop_and_resume_come_back_to_the_list_as_it_was(operator, server):
    run = factories.start(set_up(server))
    assert operator.post(f"{LIST}{run.pk}/stop/?q=a&open=1&open=2").url.endswith(
        f"{LIST}?q=a&open=1&open=2"
    )
    assert Run.objects.get().state == "stopped"
    press(operator, run, "resume")
    assert (run.state, run.continued_by) == ("queued", operator.user.username)


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        ("stop", "Only a run in progress"),
        ("resume", "Only a stopped or paused run"),
        ("retry", "no errors"),
        ("evaluate", "no metric left"),
        ("rename", "A run needs a name."),
    ],
)
def test_an_action_that_does_not_apply_says_why(operator, server, action, reason):
    run = factories.start(set_up(server))
    work()
    assert reason in last_message(press(operator, run, action, name=" "))
    assert (run.state, run.name) == ("completed", f"Run#{run.pk}")


def test_rename_changes_only_the_name(operator, server):
    run = factories.start(set_up(server))
    assert "100% 최종" in last_message(press(operator, run, "rename", name="100% 최종"))
    assert (run.name, run.state) == ("100% 최종", "queued")


def test_resume_can_raise_or_remove_the_spending_cap(operator, server):
    criteria = set_up(server, 60, concurrency=1, **PRICED)
    run = factories.start(criteria, spending_cap=Decimal("0.05"))
    work()
    assert 'name="spending_cap" min="0" step="any" value="0.05"' in operator.get(LIST).text
    for cap, reason in [("0.05", "Raise its"), ("0.01", "Raise its"), ("-1", "Spending cap:")]:
        assert reason in last_message(press(operator, run, "resume", spending_cap=cap))
        assert (run.state, run.spending_cap) == ("paused", Decimal("0.05"))
    press(operator, run, "resume", spending_cap="0.3")
    assert (run.state, run.spending_cap) == ("queued", Decimal("0.3"))
    work()
    press(operator, run, "resume", spending_cap="")
    work()
    assert (run.spending_cap, Case.objects.count()) == (None, 60)


def test_retry_is_offered_for_errors_and_redoes_them(operator):
    broken = {"question 1"}

    async def refuse(request, body):
        return web.Response(status=400) if body["query"] in broken else None

    with serving(service(override=refuse)) as server:
        run = factories.start(set_up(server))
        work()
        assert f'id="retry-{run.pk}"' in operator.get(LIST).text
        broken.clear()
        press(operator, run, "retry")
        work()
    assert times_asked(server) == {"question 0": 1, "question 1": 2, "question 2": 1}
    assert f'id="retry-{run.pk}"' not in operator.get(LIST).text


def test_evaluate_scores_one_left_out_metric_and_evaluate_all_the_rest(operator, server):
    criteria = set_up(server, metrics=["exact_match", "contains", "token_f1", "tone"])
    run = factories.start(criteria, outputs_only=True)
    work()
    page = text_of(operator.get(LIST, {"open": run.pk}))
    assert "Fetched Evaluate Evaluate Evaluate It needs an evaluation model." in page
    press(operator, run, "evaluate", metric=Metric.objects.get(kind="contains").pk)
    work()
    assert Case.objects.count() == 3
    press(operator, run, "evaluate")
    work()
    assert (Case.objects.count(), len(server.calls)) == (9, 3)
    assert "Evaluate all" not in text_of(operator.get(LIST, {"open": run.pk}))
