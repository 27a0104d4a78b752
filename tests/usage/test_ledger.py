import csv
import io
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from catalog import direct_calls
from catalog.models import PaidCall, Version
from runs import control
from runs.models import Call, Run
from tests import factories
from tests.loopback import serving
from tests.processes import work
from tests.usage.scenes import (
    PRICED,
    application,
    cost_of,
    criteria_with,
    finished,
    openai_usage,
    save_settings,
)
from usage.models import LedgerEntry, Posting

pytestmark = pytest.mark.django_db(transaction=True)
PAGE = "admin:usage_ledger_changelist"


def totals(client, **filters):
    sections = client.get(reverse(PAGE), filters).context["sections"]
    return {each["currency"]: each["total"].cost.amount for each in sections}


def exported(client, **filters):
    content = client.get(reverse("admin:usage_ledger_export"), filters).getvalue()
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def paid_call(**fields):
    defaults = {"purpose": "generation", "model_name": "writer", "currency": "USD"}
    amounts = {"input_tokens": 3, "output_tokens": 1, "cached_tokens": 0, "latency_ms": 5}
    prices = {"input_price": Decimal("0.1"), "output_price": Decimal("0.7")}
    return PaidCall.objects.create(
        **defaults | amounts | prices | {"created_at": timezone.now()} | fields
    )


def test_it_holds_runs_unusable_replies_and_calls_outside_runs(operator):
    def extra(number):
        return openai_usage(number) | ({"answer": None} if number == 2 else {})

    with serving(application(extra)) as server:
        run = finished(criteria_with(server, {"=v1": PRICED}, 4))
        charge = direct_calls.Charge(PaidCall.Purpose.PREVIEW, run.application_name)
        direct_calls.fetch_outputs(Version.objects.get(), [{"query": "question 9"}], charge)
    paid_call()
    paid_call(purpose="clusters", run_id=run.pk)

    assert totals(operator)["USD"] * 10**6 == cost_of([0, 1, 2, 3, 9]) * 10**6 + 2
    lines = {line["purpose"]: line for line in exported(operator)}
    assert lines.keys() == {"run", "preview", "generation", "clusters"}
    assert Decimal(lines["run"]["known_cost"]) == cost_of(range(4))
    assert (lines["run"]["unusable_calls"], lines["run"]["version"]) == ("1", "'=v1")
    assert lines["clusters"]["run"] == run.name
    assert totals(operator, model_name="writer") == {"USD": Decimal("0.000002")}
    assert totals(operator, version_name="=v1", purpose="preview") == {"USD": cost_of([9])}


def test_currencies_are_kept_apart(server, operator, settings):
    criteria = criteria_with(server, {"v1": PRICED}, 2)
    finished(criteria)
    settings.CURRENCY = "KRW"
    finished(criteria)
    assert totals(operator) == {"USD": cost_of(range(2)), "KRW": cost_of(range(2))}


def test_calls_of_unknown_cost_are_counted_not_taken_as_free(server, operator):
    finished(criteria_with(server, {"v1": PRICED, "v2": {}}, 3))
    text = operator.get(reverse(PAGE)).text
    assert "3 calls of unknown cost" in text and "at least $" in text
    [line] = exported(operator, version_name="v2")
    assert (line["known_cost"], line["input_tokens"], line["calls_of_unknown_cost"]) == (
        "",
        "",
        "3",
    )


def test_months_end_in_the_sites_time_zone(server, operator, settings):
    settings.TIME_ZONE = "Asia/Seoul"
    run = finished(criteria_with(server, {"v1": PRICED}, 2))
    midnight = datetime(2024, 1, 31, 15, tzinfo=UTC)
    Run.objects.update(created_at=midnight - timedelta(hours=1))
    first, second = Call.objects.order_by("row_id").values_list("pk", flat=True)
    Call.objects.filter(pk=first).update(created_at=midnight - timedelta(seconds=1))
    Call.objects.filter(pk=second).update(created_at=midnight)
    Posting.objects.filter(run=run).delete()
    paid_call(created_at=midnight, currency="KRW")
    assert totals(operator, period="2024-01") == {"USD": cost_of([0])}
    assert totals(operator, period="2024-02") == {"USD": cost_of([1]), "KRW": Decimal("0.000001")}
    assert totals(operator, period="all")["USD"] == cost_of([0, 1])
    assert totals(operator) == totals(operator, period="2024-13") == {}


def test_a_run_paused_by_its_cap_is_included_and_so_is_its_rest(server, operator):
    criteria = criteria_with(server, {"v1": PRICED | {"concurrency": 1}})
    run = finished(criteria, spending_cap=Decimal("0.0005"))
    assert run.state == Run.State.PAUSED and len(server.calls) < 20
    asked = [int(call.body["query"].split()[-1]) for call in server.calls]
    assert totals(operator) == {"USD": cost_of(asked)}
    control.set_spending_cap(run, None)
    control.resume(run)
    assert totals(operator) == {"USD": cost_of(asked)}
    work()
    assert totals(operator) == {"USD": cost_of(range(20))}


@pytest.mark.parametrize("is_posted", [True, False])
def test_a_deleted_runs_spending_stays(server, operator, is_posted):
    run = finished(criteria_with(server, {"v1": PRICED}, 3))
    if not is_posted:
        Posting.objects.all().delete()
        LedgerEntry.objects.all().delete()
    run.delete()
    work()
    Call.objects.all().delete()
    assert totals(operator) == {"USD": cost_of(range(3))}
    assert exported(operator)[0]["run"] == run.name


def test_a_run_deleted_while_it_is_recomputed_leaves_its_new_cost(
    server, pricing_administrator, every_run_is_large
):
    run = finished(criteria_with(server, {"v1": {}}))
    save_settings(pricing_administrator, run, run.versions.get(), **PRICED)
    assert "is counted as of" in pricing_administrator.get(reverse(PAGE)).text
    run.delete()
    work()
    assert totals(pricing_administrator) == {"USD": cost_of(range(20))}


def test_a_large_run_is_counted_in_the_background_and_the_page_reads_no_call(
    server, operator, every_run_is_large
):
    finished(criteria_with(server, {"v1": PRICED}, 3))
    Run.objects.update(state=Run.State.STOPPED)
    Posting.objects.all().delete()
    with CaptureQueriesContext(connection) as queries:
        assert "is still being counted" in operator.get(reverse(PAGE)).text
    assert not any('"runs_call"' in query["sql"] for query in queries)
    work()
    assert "being counted" not in operator.get(reverse(PAGE)).text


def test_calls_outside_runs_count_once_before_and_after_they_are_posted(operator, monkeypatch):
    monkeypatch.setattr("usage.posting.PAID_CALLS_PER_POSTING", 3)
    for hours_ago in (5, 4, 3, 2, 0, 0, 0):
        paid_call(created_at=timezone.now() - timedelta(hours=hours_ago))
    assert totals(operator) == totals(operator) == {"USD": Decimal("0.000007")}
    assert sum(entry.tally.calls for entry in LedgerEntry.objects.all()) == 3


def test_only_staff_who_may_see_it_open_the_ledger(client, reviewer, pricing_administrator):
    client.force_login(factories.user(is_staff=True))
    type(reviewer.user).objects.exclude(pk=reviewer.user.pk).update(is_staff=True)
    for name in (PAGE, "admin:usage_ledger_export"):
        statuses = [each.get(reverse(name)).status_code for each in (client, reviewer)]
        assert statuses == [403, 403]
        assert pricing_administrator.get(reverse(name)).status_code == 200
