from dataclasses import replace

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import escape

from catalog.models import Version
from reports.result import verdict_sentences
from runs.choices import Choices
from runs.launch import start_run
from tests import factories
from tests.processes import work
from tests.reports import scenes

pytestmark = pytest.mark.django_db(transaction=True)
PAGES = ["", "area/general/", "cases/", "usage/", "run/", "criteria/", "revisions/"]


def test_every_page_needs_a_login_and_a_role(client, reviewer):
    run = scenes.finished_run(scenes.paired(1, 2, 3, 4))
    urls = ["/reports/", *(f"/reports/{run.pk}/{page}" for page in PAGES)]
    assert {reviewer.get(url).status_code for url in urls} == {200}
    assert {client.get(url).url.partition("?")[0] for url in urls} == {reverse("login")}
    client.force_login(factories.user())
    assert {client.get(url).status_code for url in [*urls, "/"]} == {403}
    assert client.post(f"/reports/{run.pk}/retry/").status_code == 403


def test_the_dashboard_opens_the_latest_report_or_says_what_to_do(reviewer):
    assert "No reports yet" in scenes.text_of(reviewer.get("/"))
    scenes.finished_run({"v1": "+"})
    latest = scenes.finished_run({"v1": "+"})
    factories.start(latest.criteria)
    response = reviewer.get("/", follow=True)
    assert response.redirect_chain == [(f"/reports/{latest.pk}/", 302)]
    assert response.content.count(b"menu-item dimmed") == 1


def test_the_summary_gives_the_verdicts_and_the_test_of_chance(reviewer):
    run = scenes.finished_run(scenes.paired(17, 13, 40, 8, errored=2), area="safety")
    text = scenes.text_of(reviewer.get(f"/reports/{run.pk}/"))
    assert "v2 fails: 1 Safety metric is over its limit." in text
    assert "v2 loses 17 cases and gains 13: this could be chance (p = 0.58)." in text
    assert "25/78 95% CI 22.7–43.0% 2 errors" in text
    assert "General Performance" not in text
    assert reviewer.get(f"/reports/{run.pk}/area/general/").status_code == 404


def test_a_pass_on_few_rows_says_so(reviewer):
    few, many = (scenes.finished_run({"v1": "+" * rows}) for rows in (34, 35))
    assert "too few rows" in scenes.text_of(reviewer.get(f"/reports/{few.pk}/"))
    assert "too few rows" not in scenes.text_of(reviewer.get(f"/reports/{many.pk}/"))


def test_a_trial_of_part_of_the_criteria_says_so_beside_its_verdicts(reviewer):
    criteria = factories.criteria()
    task = scenes.add_task(criteria, {"v1": "+" * 9}, "exact_match", "contains")
    choices = Choices.everything(criteria, [Version.objects.get().pk], sample_size=3)
    run = start_run(criteria, replace(choices, metric_ids=[task.metrics.first().pk]))
    work()
    notes = "Trial on 3 rows a task", "Covers part of the Criteria"
    for url in ("/reports/", f"/reports/{run.pk}/", f"/reports/{run.pk}/area/general/"):
        text = scenes.text_of(reviewer.get(url))
        assert all(note in text for note in notes)
    assert all(note in verdict_sentences(run)["v1"] for note in notes)


def test_a_statistical_metric_fails_below_its_minimum_and_its_matrix_lists_cases(reviewer):
    criteria = factories.criteria()
    rows = [{"query": "q", "expected_response": label} for label in ["1"] * 2 + ["true"] * 18]
    options = {"average": "binary", "positive_label": "1"}
    task = factories.task(criteria, rows, {"kind": "recall", "options": options, "min_value": 0.6})
    factories.uploaded_version(task, "v1", ["1"] + ["true"] * 19)
    run = scenes.finish(criteria)
    assert verdict_sentences(run)["v1"].endswith("metric is below its minimum value.")
    result = run.report.latest.results.get()
    assert result.set_value == 0.5
    assert result.confusion == {"labels": ["1", "true"], "counts": [[1, 1], [0, 18]]}
    square = scenes.cases_url(
        run, version=result.version.pk, metric=result.metric.pk, expected=0, predicted=1
    )
    assert escape(square) in reviewer.get(f"/reports/{run.pk}/area/general/").content.decode()
    assert scenes.listed(reviewer, square) == [2]


def test_labels_past_the_commonest_share_one_column(reviewer):
    criteria = factories.criteria()
    task = factories.task(criteria, [{"query": "q", "expected_response": "a"}] * 30, "accuracy")
    factories.uploaded_version(task, "v1", [f"guess {n:02}" for n in range(30)])
    run = scenes.finish(criteria)
    result = run.report.latest.results.get()
    rest = scenes.cases_url(
        run, version=result.version.pk, metric=result.metric.pk, expected=0, predicted=20
    )
    assert scenes.listed(reviewer, rest) == [*range(20, 31)]


@pytest.mark.parametrize("page", ["", "area/general/", "run/"])
def test_pages_read_no_cases_and_no_more_for_more_metrics(reviewer, page):
    def queries(*metrics):
        run = scenes.finished_run(scenes.paired(1, 2, 3, 4), *metrics)
        with CaptureQueriesContext(connection) as captured:
            assert reviewer.get(f"/reports/{run.pk}/{page}").status_code == 200
        return [each["sql"] for each in captured]

    few, many = queries("exact_match"), queries("exact_match", "contains", "token_f1")
    assert len(few) == len(many)
    assert not any('"runs_case"' in sql for sql in many)


def test_the_list_of_runs_takes_no_more_queries_for_more_runs(reviewer, django_assert_num_queries):
    scenes.finished_run({"v1": "+"})
    with CaptureQueriesContext(connection) as captured:
        reviewer.get("/reports/")
    count = len(captured)
    scenes.finished_run({"v1": "-"})
    with django_assert_num_queries(count):
        assert "Fail v1" in scenes.text_of(reviewer.get("/reports/"))


def test_error_pages_say_what_to_do(reviewer):
    assert b"does not exist" in reviewer.get("/reports/999/").content
    assert "Something went wrong" in render_to_string("500.html")
