from decimal import Decimal
from fractions import Fraction

import pytest
from aiohttp import web
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog import direct_calls
from catalog.clients.tokens import suggest_token_paths
from catalog.models import PaidCall
from catalog.models.pricing import TOKEN_PATH_FIELDS
from runs import control
from tests import factories
from tests.loopback import chat_completion, serving
from tests.processes import work
from tests.runs.endpoints import calls_to, service
from tests.usage.scenes import (
    PATHS,
    PRICED,
    PRICES,
    application,
    cost_of,
    criteria_with,
    finished,
    openai_usage,
    tokens_of,
)
from usage.figures import Gap
from usage.rows import Measure
from usage.totals import run_usage, version_cost

pytestmark = pytest.mark.django_db(transaction=True)
WON = {
    "input_price": Decimal("4321.123457"),
    "output_price": Decimal("99999999.999999"),
    "cached_price": Decimal("0.000001"),
}


@pytest.mark.parametrize(("currency", "prices"), [("USD", PRICES), ("KRW", WON)])
def test_totals_equal_an_independent_sum_to_the_last_digit(server, settings, currency, prices):
    settings.CURRENCY = currency
    run = finished(criteria_with(server, {"v1": PATHS | prices, "v2": PATHS | prices}))
    usage, expected = run_usage(run), cost_of(range(20), prices)
    first = usage.versions[0]
    assert first.cost.amount == version_cost(first.version) == expected
    assert usage.version_totals["cost"].amount == 2 * expected
    assert usage.version_totals["cost"].currency == currency
    assert first.per_row(Measure.COST).amount == expected / 20
    assert first.tokens.amount == sum(sum(tokens_of(n)[:2]) for n in range(20))
    assert (first.correct_rows, first.cost_per_correct.amount) == (16, expected / 16)


@pytest.mark.parametrize(
    "usage",
    [
        {
            "usage": {
                "prompt_tokens": 1000,
                "completion_tokens": 300,
                "prompt_tokens_details": {"cached_tokens": 600},
                "completion_tokens_details": {"reasoning_tokens": 200},
                "total_tokens": 1300,
            }
        },
        {"usage": {"input_tokens": 400, "cache_read_input_tokens": 600, "output_tokens": 300}},
        {
            "usageMetadata": {
                "promptTokenCount": 1000,
                "cachedContentTokenCount": 600,
                "candidatesTokenCount": 100,
                "thoughtsTokenCount": 200,
            }
        },
    ],
    ids=["OpenAI", "Anthropic", "Gemini"],
)
def test_cached_and_reasoning_tokens_count_once_by_the_suggested_paths(usage):
    paths = dict(zip(TOKEN_PATH_FIELDS, vars(suggest_token_paths(usage)).values(), strict=True))
    prices = {"input_price": 10, "cached_price": 1, "output_price": 100}
    with serving(application(lambda number: usage)) as server:
        [version] = run_usage(finished(criteria_with(server, {"v1": paths | prices}, 1))).versions
    assert version.tokens.amount == 1300
    assert version.cost.amount == Fraction(400 * 10 + 600 * 1 + 300 * 100, 10**6)


def test_each_kind_of_unknown_is_named_and_left_out_of_the_total(server):
    misfit = PRICED | {"input_tokens_path": "no.such.key"}
    versions = {"priced": PRICED, "bare": {}, "prices": PRICES, "paths": PATHS, "misfit": misfit}
    criteria = criteria_with(server, versions, 3)
    factories.uploaded_version(criteria.tasks.get(), "uploaded", ["a", "b", "c"])
    usage = run_usage(finished(criteria))
    assert {each.name: each.cost.gap for each in usage.versions} == {
        "priced": None,
        "bare": Gap.SETUP,
        "prices": Gap.SETUP,
        "paths": Gap.PRICES,
        "misfit": Gap.MISFIT,
        "uploaded": Gap.NO_RECORD,
    }
    assert [version_cost(each.version) for each in usage.versions[1:]] == [None] * 5
    totals = usage.version_totals
    assert (totals["cost"].amount, totals["cost"].excludes) == (cost_of(range(3)), 5)
    assert (totals["tokens"].excludes, totals["time"].excludes) == (4, 1)


def test_a_free_version_costs_zero_which_is_not_unknown(server):
    run = finished(criteria_with(server, {"v1": PATHS | {"input_price": 0, "output_price": 0}}, 2))
    [version] = run_usage(run).versions
    assert (version.cost.amount, version.cost.gap, version.per_row(Measure.COST).amount) == (
        0,
        None,
        0,
    )


def test_rows_without_usage_are_counted_and_make_the_sum_partial():
    with serving(application(lambda number: openai_usage(number) if number > 2 else {})) as server:
        usage = run_usage(finished(criteria_with(server, {"v1": PRICED}, 11)))
    [version] = usage.versions
    assert (version.rows, version.rows_without_tokens) == (11, 3)
    assert version.cost.amount == cost_of(range(3, 11))
    assert version.per_row(Measure.COST).amount == cost_of(range(3, 11)) / 8
    assert version.cost.is_partial and usage.version_totals["cost"].is_partial
    assert version_cost(version.version) is None


def test_a_reply_that_gave_no_output_is_paid_for_and_so_is_its_retry():
    asked = []

    def unusable_once(number):
        asked.append(number)
        return openai_usage(number) | (
            {"answer": None} if asked.count(3) == number - 2 == 1 else {}
        )

    with serving(application(unusable_once)) as server:
        run = finished(criteria_with(server, {"v1": PRICED}, 5))
        assert run_usage(run).versions[0].cost.amount == cost_of(range(5))
        control.retry(run)
        work()
    run.refresh_from_db()
    [version] = run_usage(run).versions
    assert version.cost.amount == cost_of([*range(5), 3])
    assert (version.rows, version.tally.calls, version.tally.unusable) == (5, 6, 1)
    assert version.largest_outliers(Measure.TOKENS)[0].amount == 2 * sum(tokens_of(3)[:2])


def test_a_judges_usage_has_its_retries_and_the_calls_made_for_the_report():
    unreadable = iter([True, True])

    async def stumble(request, body):
        if "messages" in body and next(unreadable, False):
            return web.json_response(chat_completion("?"))
        return None

    with serving(service(override=stumble)) as server:
        judge = factories.model(server.url, input_price=2, output_price=8)
        metric = {"kind": "answer_accuracy", "model": judge}
        run = finished(criteria_with(server, {"v1": {}}, 4, [metric]))
        embedder = factories.model(server.url, kind="embedding", input_price=3)
        charge = direct_calls.Charge(PaidCall.Purpose.CLUSTER_NAMING, run_id=run.pk)
        direct_calls.embed(embedder, ["a question"], charge)
        chats = sum("messages" in call.body for call in server.calls)
        assert chats > len(calls_to(server, "/chat/completions")), "No cluster was to be named."
    usage = run_usage(run)
    assert [each.name for each in usage.models] == [judge.name, embedder.name]
    assert (usage.models[0].tally.calls, usage.models[0].tally.unusable) == (chats, 2)
    assert usage.model_totals["cost"].amount == Fraction(chats * (10 * 2 + 5 * 8) + 5 * 3, 10**6)


def test_correct_answers_follow_the_pass_score_that_the_report_fixed(server):
    criteria = criteria_with(server, {"v1": PRICED}, 10, ["exact_match", "token_f1"])
    run = factories.start(criteria)
    criteria.tasks.get().metrics.update(pass_score=0)
    work()
    run.refresh_from_db()
    assert run_usage(run).versions[0].correct_rows == 10


def test_a_finished_runs_usage_is_read_without_its_calls_outputs_or_cases(server):
    run = finished(criteria_with(server, {"v1": PRICED}))
    with CaptureQueriesContext(connection) as queries:
        assert run_usage(run).versions[0].distribution(Measure.COST).outliers == 1
    large_tables = ('"runs_call"', '"runs_output"', '"runs_case"')
    assert [q["sql"] for q in queries if any(name in q["sql"] for name in large_tables)] == []
