from decimal import Decimal

import pytest
from django.utils import timezone

from catalog.models import EvaluationModel, Metric, PaidCall, Version
from runs.choices import Choices, select
from runs.estimates import estimate
from runs.models import Call
from runs.spending import known_spending
from tests import factories
from tests.processes import work
from tests.run_pages.pages import PRICED, everything, launch_url, set_up, text_of

pytestmark = pytest.mark.django_db(transaction=True)


def estimate_for(criteria):
    choices = Choices.everything(criteria, everything(criteria)["versions"])
    return estimate(select(criteria, choices))


def confirmation(client, criteria):
    return text_of(client.post(launch_url(criteria), everything(criteria) | {"step": "confirm"}))


def with_model(server, kind, rows=40, **model):
    metric = {"kind": kind, "model": factories.model(server.url, **model)}
    return set_up(server, rows, [metric], **PRICED)


def try_out(criteria, rows=4):
    factories.start(criteria, sample_size=rows)
    work()


def test_with_no_earlier_call_the_estimate_is_unknown_and_says_why(operator, server):
    page = confirmation(operator, set_up(server, **PRICED))
    assert "Estimated cost Unknown Estimated time Unknown" in page
    assert "It has not been called yet." in page


def test_a_trial_foretells_the_cost_of_the_whole_run(server):
    criteria = with_model(server, "answer_accuracy", input_price=100, output_price=200)
    try_out(criteria)
    foretold = estimate_for(criteria)
    run = factories.start(criteria)
    work()
    assert foretold.cost_is_whole
    assert foretold.cost == known_spending(run) == 40 * Decimal("0.012")


def test_an_embedding_call_is_shared_among_the_cases_that_it_served(server):
    criteria = with_model(server, "embedding_similarity", input_price=1000)
    EvaluationModel.objects.update(kind="embedding")
    run = factories.start(criteria)
    work()
    assert Call.objects.exclude(model=None).count() < 40
    assert estimate_for(criteria).cost == pytest.approx(known_spending(run))


def test_the_estimate_takes_the_prices_and_limits_of_today(server):
    criteria = set_up(server, 40, **PRICED)
    try_out(criteria)
    Call.objects.update(latency_ms=2000)
    Version.objects.update(input_price=10, output_price=100, concurrency=4)
    assert (estimate_for(criteria).cost, estimate_for(criteria).seconds) == (Decimal("0.8"), 20)
    Version.objects.update(rate_limit=10)
    assert estimate_for(criteria).seconds == 240
    Version.objects.update(rate_limit=None, concurrency=1000)
    assert estimate_for(criteria).seconds == 2


def test_each_task_is_measured_by_its_own_calls(server):
    criteria = set_up(server, 10, **PRICED)
    long_task = factories.task(criteria, factories.questions(10), "exact_match")
    try_out(criteria)
    Call.objects.filter(fetch__task__source=long_task).update(input_tokens=19_000)
    assert estimate_for(criteria).cost == 10 * Decimal("0.01") + 10 * Decimal("0.1")


def test_a_missing_price_makes_the_total_a_lower_bound(operator, server):
    criteria = with_model(server, "answer_accuracy")
    try_out(criteria)
    page = confirmation(operator, criteria)
    assert "Estimated cost $0.40 or more" in page
    assert "It has no prices." in page


def test_calls_without_tokens_are_not_taken_for_free(operator, server):
    criteria = set_up(server, input_price=5, output_price=5)
    try_out(criteria)
    page = confirmation(operator, criteria)
    assert "Estimated cost Unknown" in page
    assert "recorded no tokens" in page


def test_a_preview_counts_but_the_test_of_a_model_does_not(server):
    criteria = with_model(server, "answer_accuracy", input_price=1, output_price=0)
    PaidCall.objects.create(
        purpose="test",
        model_name=Metric.objects.get().model.name,
        created_at=timezone.now(),
        latency_ms=800,
        input_tokens=1000,
        output_tokens=1,
    )
    assert estimate_for(criteria).cost is None
    PaidCall.objects.update(purpose="preview")
    assert (estimate_for(criteria).cost, estimate_for(criteria).seconds) == (Decimal("0.04"), 4)


def test_a_run_that_calls_nothing_says_so(operator):
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(1), "exact_match")
    factories.uploaded_version(task, "v1", ["answer 0"])
    assert "calls no version and no evaluation model" in confirmation(operator, criteria)
