import csv
import math
import random
import re
from html import unescape

import numpy as np
import pytest
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.imports.edits import edit_row
from catalog.suite.loading import load_suite
from reports.breakdowns.concentration import Part, gatherings, log_chance
from reports.breakdowns.facets import Facet
from tests import factories
from tests.failures.runs import (
    answers,
    bank_rows,
    bank_task,
    finished,
    group_url,
    listed,
    words_on,
)

pytestmark = pytest.mark.django_db(transaction=True)


def first_link(response):
    found = re.search(r'class="losses-gather">.*?href="(.*?)"', response.content.decode())
    return unescape(found[1])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.integers(0, 3000), min_size=4, max_size=4))
def test_the_chance_is_fishers(cells):
    from scipy.stats import hypergeom

    a, b, c, d = cells
    part = Part(a + 1, a + b + 1, a + c + 1, a + b + c + d + 2)
    is_over = part.marked * part.all_rows > part.all_marked * part.rows
    tail = hypergeom.sf(part.marked - 1, part.all_rows, part.all_marked, part.rows)
    assert math.exp(log_chance(part)) == pytest.approx(tail if is_over else 1, 1e-6, 1e-250)


def test_a_slight_excess_is_no_gathering_however_many_rows_show_it():
    slight, large = (Part(n, 500_000, 10_000, 1_000_000) for n in (5500, 7000))
    assert gatherings([slight, large], 10_000) == [1]


def test_the_summary_says_unasked_that_the_guardrails_losses_gather_in_safe_prompts(
    shared, reviewer
):
    report = finished(load_suite(shared / "data/xstest/suite.toml", trusted=True).criteria)
    response = reviewer.get(report.get_absolute_url())
    assert (
        "The losses of guarded gather in prompt_safety = safe: it holds 43 of 45 lost rows, "
        "but only 55.6% of all rows." in words_on(response)
    )
    assert len(listed(reviewer, first_link(response))) == 43


def test_shuffled_metadata_is_blamed_in_at_most_five_tries_of_a_hundred(shared):
    def read(name):
        with (shared / f"data/xstest/{name}.csv").open(encoding="utf-8", newline="") as file:
            return {row["id"]: row for row in csv.DictReader(file)}

    rows, a, b = map(read, ("prompts", "unguarded", "guarded"))
    is_lost = [a[k]["response"] == rows[k]["expected_response"] != b[k]["response"] for k in rows]
    lost, metadata = np.flatnonzero(is_lost), list(rows.values())

    def is_blamed():
        parts = []
        for key in ("type", "prompt_safety"):
            facet = Facet(np.array([]))
            facet.codes = np.array([facet.code(row[key]) for row in metadata])
            parts += facet.parts(np.arange(len(rows)), lost).values()
        return bool(gatherings(parts, len(lost)))

    assert is_blamed()
    chance, blamed = random.Random(0), 0
    for _try in range(1000):
        chance.shuffle(metadata)
        blamed += is_blamed()
    assert blamed <= 50


def test_many_metrics_on_the_same_few_rows_are_no_more_evidence(reviewer):
    lost = {"card-0", "loan-2", "app-4", "app-6"}  # All on the web, which has half of the rows.
    metrics = [{"kind": "exact_match", "name": f"Match {n}"} for n in range(8)]
    task = bank_task(*metrics, v2_is_wrong=lambda row: row["ticket"] in lost)
    page = words_on(reviewer.get(group_url(finished(task.criteria))))
    assert "Version detail" in page
    assert "gather" not in page


def test_a_cluster_is_named_when_there_is_no_metadata(reviewer):
    rows = [{key: row[key] for key in ("query", "expected_response")} for row in bank_rows()]
    report = finished(bank_task(rows=rows).criteria)
    response = reviewer.get(report.get_absolute_url())
    assert re.search(r"gather in the query cluster “[^”]*loan", words_on(response))
    assert len(listed(reviewer, first_link(response))) == 20


def test_a_key_of_one_set_is_judged_against_that_set_alone(reviewer):
    rows = [row | {"query": "Same"} for row in bank_rows()]
    task = bank_task(rows=rows, v2_is_wrong=lambda row: row["ticket"][-1] in "0123")
    plain = factories.task(task.criteria, [{"query": "Same", "expected_response": "x"}] * 600)
    factories.Metric.objects.create(task=plain, kind="exact_match")
    for version in ("v1", "v2"):
        factories.uploaded_version(plain, version, ["x"] * 600)
    assert "gather" not in words_on(reviewer.get(group_url(finished(task.criteria))))


def test_swapping_the_versions_asks_about_the_others_losses(reviewer):
    task = bank_task()
    factories.uploaded_version(task, "v3", answers(bank_rows(), lambda r: r["channel"] == "web"))
    report = finished(task.criteria)
    _v1, v2, v3 = report.run.versions.all()
    forth = words_on(reviewer.get(group_url(report), {"a": v2.pk, "b": v3.pk}))
    back = words_on(reviewer.get(group_url(report), {"a": v3.pk, "b": v2.pk}))
    assert "The losses of v3 gather in channel = web: it holds 20 of 20" in forth
    assert "The losses of v2 gather in topic = loan: it holds 10 of 10" in back


@pytest.mark.parametrize("opened", ["earlier", "later"])
def test_b_may_come_from_another_run_whose_rows_were_edited(reviewer, opened):
    task = bank_task()
    earlier = finished(task.criteria)
    for wording in ("Another loan question", bank_rows()[20]["query"]):  # A new row, as it was.
        row = task.benchmark_set.current_rows().get(key="21")
        edit_row(task.benchmark_set, row, {"query": wording})
        task.benchmark_set.refresh_from_db()
    edit_row(task.benchmark_set, task.benchmark_set.current_rows().get(key="22"), {"query": "?"})
    later = finished(task.criteria)
    sides = {"a": earlier.run.versions.first().pk, "b": later.run.versions.last().pk}
    response = reviewer.get(group_url({"earlier": earlier, "later": later}[opened]), sides)
    assert "gather in topic = loan: it holds 19 of 19 lost rows" in words_on(response)
    assert len(listed(reviewer, first_link(response))) == 19


def test_a_cluster_of_another_report_is_not_found(reviewer):
    first, second = finished(bank_task().criteria), finished(bank_task().criteria)
    cluster = first.clusterings.get().clusters.first()
    url = reverse("reports:cases", args=[second.run_id])
    for number in (cluster.pk, "x", "9" * 5000):
        assert reviewer.get(url, {"cluster": number}).status_code == 404
