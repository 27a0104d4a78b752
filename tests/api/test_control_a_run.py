from decimal import Decimal

from aiohttp import web

from runs.models import Run
from tests import factories
from tests.api.calling import all_items, error_of, send
from tests.loopback import serving
from tests.processes import work
from tests.runs.endpoints import service

PRICED = {
    "input_price": Decimal("2.5"),
    "output_price": 10,
    "input_tokens_path": "usage.prompt_tokens",
    "output_tokens_path": "usage.completion_tokens",
}


def test_a_run_is_started_stopped_resumed_and_retried(as_operator, as_reviewer):
    refused = {"question 1"}

    async def refuse(request, body):
        return web.Response(status=400) if body["query"] in refused else None

    criteria = factories.criteria()
    factories.task(criteria, factories.questions(4), "exact_match")
    with serving(service(override=refuse)) as server:
        version = factories.http_version(criteria, f"{server.url}/app", **PRICED)
        started = send(as_operator, "/api/runs", criteria_id=criteria.pk, version_ids=[version.pk])
        assert (started.status_code, started.json()["created_by"]) == (201, str(as_operator.user))
        run = f"/api/runs/{started.json()['id']}"
        for too_early in ("usage", "report"):
            error_of(as_reviewer.get(f"{run}/{too_early}"), 409)
        error_of(as_operator.post(f"{run}/resume"), 409)
        assert as_operator.post(f"{run}/stop").json()["state"] == "stopped"
        error_of(send(as_operator, f"{run}/spending-cap"), 422)
        assert (
            send(as_operator, f"{run}/spending-cap", spending_cap=5).json()["spending_cap"] == "5"
        )
        assert as_operator.post(f"{run}/resume").json()["is_active"]
        work()
        watched = as_reviewer.get(run).json()
        assert (watched["state"], watched["percent"], watched["errors"]) == ("completed", 100, 1)
        assert watched["fetches"][0]["metrics"][0]["scored"] == 3
        refused.clear()
        as_operator.post(f"{run}/retry")
        work()
    assert [each["errors"] for each in all_items(as_reviewer, "/api/runs?state=completed")] == [0]
    (used,) = as_reviewer.get(f"{run}/usage").json()["versions"]
    assert (used["cost"]["amount"], used["tokens"]["amount"]) == ("0.014", "4400")
    assert used["per_row"]["cost"]["amount"] == "0.0035"


def test_a_launch_that_cannot_be_what_was_asked_is_refused(as_operator):
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(1), "exact_match")
    version = factories.http_version(criteria, "http://127.0.0.1:1/")

    def refusal(**fields):
        fields = {"criteria_id": criteria.pk, "version_ids": [version.pk]} | fields
        return error_of(send(as_operator, "/api/runs", **fields), 422)["message"]

    assert "version_ids has 999999" in refusal(version_ids=[version.pk, 999999])
    assert "needs every price" in refusal(spending_cap="1.5")
    assert "No task" in refusal(metric_ids=[])
    assert not Run.objects.exists()
