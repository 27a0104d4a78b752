import csv
import html
import io
import re
from decimal import Decimal

import pytest
from django.urls import reverse

from tests import factories
from tests.loopback import serving
from tests.reports.scenes import finished_run
from tests.usage.scenes import (
    PATHS,
    PRICED,
    application,
    cost_of,
    criteria_with,
    finished,
    openai_usage,
)

pytestmark = pytest.mark.django_db(transaction=True)
DOUBLE = PATHS | {name: 2 * price for name, price in PRICED.items() if name.endswith("price")}


def tab(client, run, **query):
    return client.get(reverse("reports:usage", args=[run.pk]), query).text


def links(text, pattern):
    return [html.unescape(link) for link in re.findall(rf'href="([^"]*{pattern}[^"]*)"', text)]


def test_versions_are_ranked_and_unknown_ones_are_named_and_excluded(server, reviewer):
    criteria = criteria_with(server, {"bare": {}, "dear": DOUBLE, "cheap": PRICED, "paths": PATHS})
    factories.uploaded_version(criteria.tasks.get(), "uploaded", ["a"] * 20)
    text = tab(reviewer, finished(criteria))
    assert re.findall(r'class="usage-bar [^>]*aria-label="(\w+):', text) == ["cheap", "dear"]
    for words in (">Setup needed<", ">Setup needed ($)<", ">No record<", "Excludes 3"):
        assert words in text
    assert 3 * cost_of(range(20)) in map(Decimal, re.findall(r'<data value="([\d.]+)"', text))
    assert "SAMPLE" not in text


def test_only_pricing_staff_are_offered_settings_and_not_for_uploaded_outputs(
    server, reviewer, operator, pricing_administrator
):
    criteria = criteria_with(server, {"v1": {}}, 2)
    factories.uploaded_version(criteria.tasks.get(), "uploaded", ["a", "b"])
    run = finished(criteria)
    for client in (reviewer, operator):
        text = tab(client, run)
        assert "Ask an administrator to set this up" in text and not links(text, "settings")
    [link] = links(tab(pricing_administrator, run), r"settings/\?step")
    assert [step.name for step in pricing_administrator.get(link).context["steps"]] == ["v1"]


def test_a_run_that_called_nothing_offers_no_settings(pricing_administrator):
    assert not links(tab(pricing_administrator, finished_run({"v1": "+"})), "settings")


def test_sample_bars_show_only_for_what_no_version_has(server, reviewer):
    run = finished(criteria_with(server, {"v1": {}, "v2": PATHS}, 2))
    assert ["SAMPLE" in tab(reviewer, run, by=by) for by in ("cost", "tokens", "time")] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("by", ["cost", "tokens", "time"])
def test_each_column_leads_to_as_many_rows_as_it_counts(server, reviewer, by):
    text = tab(reviewer, finished(criteria_with(server, {"v1": PRICED})), by=by)
    columns = re.findall(r'href="([^"]*below=\d+)" title="[^"]*: (\d+) rows?"', text)
    assert sum(int(rows) for _link, rows in columns) == 20
    for link, rows in columns:
        assert reviewer.get(html.unescape(link)).context["total"] == int(rows)


def test_the_outlier_is_named_with_its_rule_and_downloads(server, reviewer):
    run = finished(criteria_with(server, {"v1": PRICED}))
    text = tab(reviewer, run)
    assert "1 outlier, in orange." in text and "1.5 times the interquartile range" in text
    listing = reviewer.get(links(text, r"from=\d+")[-1])
    assert [line.query for line in listing.context["lines"]] == ["question 7"]
    content = reviewer.get(links(listing.text, r"\.csv")[0]).getvalue().decode("utf-8-sig")
    [line] = csv.DictReader(io.StringIO(content))
    assert (line["id"], line["response"], Decimal(line["cost"])) == ("8", "answer 7", cost_of([7]))


def test_a_partial_sum_says_so_has_no_rank_and_leads_to_the_rows_it_lacks(reviewer):
    with serving(application(lambda number: openai_usage(number) if number > 2 else {})) as server:
        run = finished(criteria_with(server, {"v1": PRICED}, 6))
    response = reviewer.get(reverse("reports:usage", args=[run.pk]))
    assert "3 rows lack usage" in response.text and "at least $" in response.text
    assert response.context["charts"].rankings[0][1][0].rank is None
    lines = reviewer.get(links(response.text, "unknown")[0]).context["lines"]
    assert [line.key for line in lines] == ["1", "2", "3"]


def test_the_summary_the_comparison_and_run_detail_show_cost(server, reviewer):
    flat = PATHS | {"input_price": 0, "cached_price": 0}
    versions = {"v1": flat | {"output_price": 1000}, "v2": flat | {"output_price": 1500}}
    run = finished(criteria_with(server, versions, 5))

    def page(name, *arguments):
        return reviewer.get(reverse(f"reports:{name}", args=[run.pk, *arguments])).text

    # 510 output tokens, and 4 correct rows.
    assert "$0.1275 per correct answer" in page("summary")
    comparison = page("group", run.tasks.get().area)
    assert "+$0.051 (+50.0%)" in comparison and "95th-percentile latency" in comparison
    assert "$0.765" in page("run_detail") and "5,370 in, 510 out" in page("run_detail")


def test_rows_need_the_permission_and_a_sound_address(server, client, reviewer):
    run = finished(criteria_with(server, {"v1": PRICED}, 1))
    url = reverse("usage:rows", args=[run.pk, run.versions.get().pk])
    client.force_login(factories.user())
    assert client.get(url).status_code == 403
    assert client.get(reverse("usage:progress", args=[run.pk])).status_code == 403
    for query in ({"by": "weight"}, {"from": "x"}, {"below": "9" * 40}):
        assert reviewer.get(url, query).status_code == 404
