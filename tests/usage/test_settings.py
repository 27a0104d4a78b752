import json
from decimal import Decimal

import pytest
from django.urls import reverse

from catalog import direct_calls
from catalog.models import Change, Job, PaidCall, Version
from runs import control
from runs.models import Call, Case
from tests import factories
from tests.loopback import serving
from tests.processes import work
from tests.usage.scenes import (
    PATHS,
    PRICED,
    PRICES,
    application,
    cost_of,
    criteria_with,
    finished,
    openai_usage,
    save_settings,
    settings_data,
)
from usage import recounting
from usage.figures import Gap
from usage.totals import run_usage, version_cost

pytestmark = pytest.mark.django_db(transaction=True)


def cost(run):
    run.refresh_from_db()
    return run_usage(run).versions[0].cost


def verdicts(run):
    results = run.report.latest.results.values()
    return run.report.revisions.count(), list(results), list(Case.objects.values())


def test_saving_recomputes_this_run_with_no_call_and_applies_to_the_next_only(
    server, pricing_administrator
):
    criteria = criteria_with(server, {"v1": {}})
    earlier, run = finished(criteria), finished(criteria)
    calls, before = len(server.calls), verdicts(run)

    response = save_settings(pricing_administrator, run, run.versions.get(), **PRICED)
    work()

    assert response.url == reverse("reports:usage", args=[run.pk])
    assert cost(run).amount == version_cost(run.versions.get()) == cost_of(range(20))
    assert (len(server.calls), verdicts(run)) == (calls, before)
    assert cost(earlier).gap == Gap.SETUP
    assert cost(finished(criteria)).amount == cost_of(range(20))


def test_each_change_is_logged_for_the_run_and_for_the_version(server, pricing_administrator):
    run = finished(criteria_with(server, {"v1": PRICED}, 2))
    save_settings(pricing_administrator, run, run.versions.get(), input_price="2.5")
    who = pricing_administrator.user.username
    assert set(Change.objects.values_list("model", "username", "field", "before", "after")) == {
        ("runs.runversion", who, "input_price", "0.15", "2.5"),
        ("catalog.version", who, "input_price", "0.15", "2.5"),
    }


@pytest.mark.parametrize(
    ("field", "typed", "message"),
    [
        ("input_price", "-1", "greater than or equal to 0"),
        ("input_price", "NaN", "Enter a number"),
        ("output_price", "1,5", "Enter a number"),
        ("output_price", "0.0000001", "6 decimal places"),
        ("output_price", "", "Give this price too"),
        ("input_tokens_path", "usage..[", "is not a path"),
        ("output_tokens_path", "", "Give both token paths"),
    ],
)
def test_a_bad_value_is_refused_beside_its_field_and_nothing_is_saved(
    server, pricing_administrator, field, typed, message
):
    run = finished(criteria_with(server, {"v1": {}, "v2": {}}, 1))
    first, second = run.versions.all()
    data = settings_data(first, **PRICED) | settings_data(second, **PRICED | {field: typed})
    response = pricing_administrator.post(reverse("usage:settings", args=[run.pk]), data)
    shown = response.context["first"]
    assert shown.called == second and list(shown.errors) == [field]
    assert message in shown.errors[field][0] and message in response.text
    assert not Change.objects.exists()


def test_saving_is_refused_while_the_run_is_active(server, pricing_administrator):
    criteria = criteria_with(server, {"v1": {}}, 2)
    run = finished(criteria)
    criteria.tasks.get().metrics.create(kind="token_f1")
    control.evaluate(run)
    response = save_settings(pricing_administrator, run, run.versions.get(), **PRICED)
    assert "once the run has ended or stopped" in response.text
    assert not Change.objects.exists()


def test_a_capped_run_keeps_its_prices(server, pricing_administrator):
    run = finished(criteria_with(server, {"v1": PRICED}, 2), spending_cap=Decimal(5))
    response = save_settings(
        pricing_administrator, run, run.versions.get(), **dict.fromkeys(PRICES)
    )
    assert "A spending cap needs every price" in response.text
    assert cost(run).amount == cost_of(range(2))


def test_mending_an_old_runs_paths_leaves_the_versions_newer_prices(server, pricing_administrator):
    run = finished(criteria_with(server, {"v1": PRICES}, 2))
    Version.objects.update(input_price=9)
    save_settings(pricing_administrator, run, run.versions.get(), **PATHS)
    version = Version.objects.get()
    assert (version.input_price, version.input_tokens_path) == (9, PATHS["input_tokens_path"])


def test_prices_in_a_former_currency_stay_with_their_run(server, pricing_administrator, settings):
    run = finished(criteria_with(server, {"v1": {}}, 2))
    settings.CURRENCY = "KRW"
    save_settings(pricing_administrator, run, run.versions.get(), **PRICED)
    assert (cost(run).amount, cost(run).currency) == (cost_of(range(2)), "USD")
    assert Version.objects.get().input_price is None


def test_a_deleted_versions_run_can_still_be_priced(server, pricing_administrator):
    run = finished(criteria_with(server, {"v1": {}}, 2))
    Version.objects.get().delete()
    save_settings(pricing_administrator, run, run.versions.get(), **PRICED)
    assert cost(run).amount == cost_of(range(2))


def test_a_models_price_covers_its_calls_for_the_run_and_for_the_report(
    server, pricing_administrator
):
    judge, embedder = factories.model(server.url), factories.model(server.url, kind="embedding")
    run = finished(criteria_with(server, {"v1": {}}, 3, [{"kind": "similarity", "model": judge}]))
    charge = direct_calls.Charge(PaidCall.Purpose.CLUSTER_NAMING, run_id=run.pk)
    direct_calls.embed(embedder, ["a question"], charge)
    assert [each.cost.gap for each in run_usage(run).models] == [Gap.PRICES] * 2

    save_settings(pricing_administrator, run, run.models.get(), input_price=1, output_price=2)
    save_settings(pricing_administrator, run, PaidCall.objects.latest("pk"), input_price=3)

    chats = sum(call.path.endswith("completions") for call in server.calls)
    costs = [each.cost.amount * 10**6 for each in run_usage(run).models]
    assert costs == [chats * (10 * 1 + 5 * 2), 5 * 3]
    judge.refresh_from_db()
    embedder.refresh_from_db()
    assert (judge.output_price, embedder.input_price) == (2, 3)


def test_a_streamed_reply_is_recounted_from_its_events(server, pricing_administrator):
    run = finished(criteria_with(server, {"v1": {}}, 1))
    events = '[{"usage": {"in": 7, "out": 1}}, "text", {"usage": {"out": 4}}]'
    Call.objects.update(reply=events, streamed=True)
    paths = {"input_tokens_path": "usage.in", "output_tokens_path": "usage.out"}
    save_settings(pricing_administrator, run, run.versions.get(), **paths)
    assert run_usage(run).versions[0].tokens.amount == 11


def test_a_large_run_is_recomputed_in_the_background_and_shows_no_half_total(
    server, pricing_administrator, every_run_is_large, monkeypatch
):
    swapped = PRICED | {"output_tokens_path": "usage.prompt_tokens"}
    criteria = criteria_with(server, {"v1": swapped})
    factories.task(criteria, factories.questions(4), "exact_match")
    run = finished(criteria)
    save_settings(pricing_administrator, run, run.versions.get(), **PATHS)
    seen, step = [], recounting._step

    def watched(recount):
        usage = run_usage(run)
        seen.append((usage.is_ready, version_cost(recount.version), usage.job.progress))
        step(recount)

    monkeypatch.setattr(recounting, "_step", watched)
    assert "<progress" in pricing_administrator.get(reverse("reports:usage", args=[run.pk])).text
    work()
    shares = [share for _is_ready, _cost, share in seen]
    assert {each[:2] for each in seen} == {(False, None)}
    assert shares == sorted(shares) and len(set(shares)) > 4
    assert cost(run).amount == cost_of([*range(20), *range(4)])
    polled = pricing_administrator.get(reverse("usage:progress", args=[run.pk]))
    assert polled["HX-Refresh"] == "true"


def test_a_recomputation_that_broke_off_goes_on_where_it_was(
    pricing_administrator, every_run_is_large, monkeypatch
):
    with serving(application(lambda number: openai_usage(number) | {"one": 1})) as server:
        run = finished(criteria_with(server, {"v1": {}}))
    ones = PRICED | {"output_tokens_path": "one"}
    step = recounting._step

    def breaking(recount):
        if recount.rows_done >= 12:
            raise MemoryError
        step(recount)

    for values in (ones, PRICED):
        save_settings(pricing_administrator, run, run.versions.get(), **values)
        with monkeypatch.context() as patch:
            patch.setattr(recounting, "_step", breaking)
            work()
        assert Call.objects.exclude(input_tokens=None).count() == 12
        assert run_usage(run).job.state == Job.State.FAILED
    assert "Retry" in pricing_administrator.get(reverse("reports:usage", args=[run.pk])).text
    pricing_administrator.post(reverse("usage:progress", args=[run.pk]))
    work()
    assert cost(run).amount == cost_of(range(20))


def test_a_step_offers_a_reply_with_counts_and_the_versions_newer_settings(pricing_administrator):
    with serving(application(lambda number: openai_usage(number) if number == 2 else {})) as server:
        run = finished(criteria_with(server, {"v1": {}}, 4))
    Version.objects.update(**PRICES)
    step = pricing_administrator.get(reverse("usage:settings", args=[run.pk])).context["first"]
    assert list(json.loads(step.suggested_paths).values()) == list(PATHS.values())
    assert json.loads(step.current_settings)[step.add_prefix("input_price")] == "0.15"


def test_a_half_typed_step_is_tried_on_its_reply_and_saves_nothing(server, pricing_administrator):
    run = finished(criteria_with(server, {"v1": {}}, 1))
    version = run.versions.get()
    url = f"{reverse('usage:try_settings', args=[run.pk])}?step=runversion-{version.pk}"

    def tried(**typed):
        return pricing_administrator.post(url, settings_data(version, **typed)).text.strip()

    assert (
        tried()
        == tried(input_tokens_path="usage")
        == tried(**PATHS | {"input_tokens_path": "["})
        == ""
    )
    assert "find no token counts" in tried(**PATHS | {"input_tokens_path": "answer"})
    for price in ("", "-", "-500"):
        text = tried(**PATHS, input_price=0, output_price=price)
        assert "1,000 input tokens" in text and "It costs" not in text
    assert "It costs $0.05." in tried(**PATHS, input_price=0, output_price=500)
    assert not Change.objects.exists()
