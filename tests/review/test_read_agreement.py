import csv
from collections import Counter
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas import DataFrame
from sklearn.metrics import cohen_kappa_score

from catalog.models import Job, RowMetadata
from catalog.signals import metadata_changed
from catalog.suite import load_suite
from reports.review import marks
from reports.review.agreement import best_agreement
from reports.review.spellings import label_text, meaning_of
from runs.models import Case
from tests import factories
from tests.processes import work
from tests.reports.scenes import add_task, cases_url, finish, finished_run, listed, text_of
from tests.review.scenes import labelled_run, mark, metric_page

database = pytest.mark.django_db(transaction=True)
HALF = Decimal("0.5")


def best_for(right, wrong):
    cases = DataFrame({"right": Counter(right), "wrong": Counter(wrong)})
    return best_agreement(cases.fillna(0).astype(int).sort_index(), HALF)


@pytest.mark.parametrize(
    ("meaning", "cells"),
    [
        (True, ["Correct", " TRUE ", True, 1, "1.0", "PASS", "O", "\uff2f", "정답", "✔\ufe0f"]),
        (False, ["incorrect", False, 0, "0", "Fail", "x", "오답", "틀림"]),
        (None, ["not correct", "0.5", "2", "refuse", "부분 정답", "-1", ["correct"]]),
    ],
)
def test_usual_spellings_are_read_and_others_are_not_guessed(meaning, cells):
    assert {meaning_of(label_text(cell)) for cell in cells} == {meaning}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(*[st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=1, max_size=12)] * 2)
def test_the_best_pass_score_has_the_highest_of_scikit_learns_kappas(right, wrong):
    def kappa(pass_score):
        marked = [True] * len(right) + [False] * len(wrong)
        return cohen_kappa_score(marked, [score >= pass_score for score in right + wrong])

    best = best_for(right, wrong)
    assert float(best.kappa) == pytest.approx(kappa(float(best.pass_score)))
    assert float(best.kappa) == pytest.approx(max(map(kappa, {*right, *wrong})))


def test_among_equally_good_pass_scores_the_nearest_is_chosen():
    assert best_for({0.9: 3}, {0.7: 2}).pass_score == Decimal("0.71")
    assert best_for({0.9: 3}, {0.2: 2}).pass_score == HALF


@database
def test_kappa_on_evouna_is_scikit_learns(reviewer, shared):
    folder = shared / "data" / "evouna"
    run = finish(load_suite(folder / "suite.toml", trusted=True).criteria)
    page = metric_page(reviewer, run)
    assert len(page.context["lines"]) == 5
    pooled = []
    for line in page.context["lines"]:
        with (folder / f"{line.version.name}.csv").open(encoding="utf-8", newline="") as file:
            labels = {row["id"]: row["human_label"] == "correct" for row in csv.DictReader(file)}
        cases = Case.objects.filter(scoring__fetch__version=line.version).exclude(score=None)
        pairs = [(labels[key], s >= 0.5) for key, s in cases.values_list("row__key", "score")]
        assert float(line.now.kappa) == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))
        pooled += pairs
    expected = cohen_kappa_score(*zip(*pooled, strict=True))
    assert float(page.context["pooled"].now.kappa) == pytest.approx(expected)
    assert f"Cohen's kappa{expected:.3f}" in text_of(page)
    assert page.context["page"].paginator.count == sum(a != b for a, b in pooled)


@database
def test_the_page_counts_what_it_leaves_out_and_lists_the_disagreements(reviewer, stranger):
    run = labelled_run("++--+!", ["O", "X", "X", "X", "partly", ""])
    mark(reviewer, run, 6, "wrong")
    page = metric_page(reviewer, run)
    line = page.context["pooled"]
    assert (line.now.share, line.now.kappa, line.errored, line.unreadable) == (0.75, 0.5, 1, 1)
    assert [card.case.key for card in page.context["cards"]] == ["2"]
    assert metric_page(stranger, run).status_code == 403
    assert reviewer.get(f"/reports/{run.pk}/metrics/0/").status_code == 404
    for path in ("", "criteria/", "cases/", "area/general/", "trend/"):
        html = reviewer.get(f"/reports/{run.pk}/{path}").content.decode()
        assert f'href="{page.request["PATH_INFO"]}"' in html


@database
def test_with_marks_of_one_kind_kappa_is_undefined_and_no_pass_score_is_proposed(reviewer):
    run = finished_run({"v1": "++"})
    assert "No scored case has a mark yet" in text_of(metric_page(reviewer, run))
    mark(reviewer, run, 1, "right")
    text = text_of(metric_page(reviewer, run))
    assert "Cohen's kappaUndefined" in text
    assert "takes both cases marked right and cases marked wrong" in text


@database
def test_metadata_labels_count_for_a_lone_version_and_follow_edits(reviewer):
    rows = [row | {"human_label": "pass"} for row in factories.questions(2)]
    run = finished_run({"v1": "+-"}, rows=rows)
    assert listed(reviewer, cases_url(run, mark="disagrees")) == [2]
    RowMetadata.objects.filter(key="2").update(values={"human_label": "fail"})
    metadata_changed.send(None, benchmark_set_id=run.tasks.get().benchmark_set_id)
    assert metric_page(reviewer, run).context["pooled"].now.kappa == 1


@database
def test_metadata_labels_that_could_be_another_versions_are_left_out(reviewer):
    rows = [row | {"human_label": "pass"} for row in factories.questions(1)]
    two = finished_run({"v1": "+", "v2": "-"}, rows=rows)
    criteria = factories.criteria()
    task = add_task(criteria, {"v1": "+"}, rows=rows)
    lone = finish(criteria)
    factories.uploaded_version(task, "labelled", [{"response": "a", "human_label": "pass"}])
    for run in (two, lone):
        page = metric_page(reviewer, run)
        assert page.context["pooled"].now.total == 0
        assert "could be about another version's outputs" in text_of(page)


@database
def test_a_large_column_is_read_once_in_the_background(reviewer, monkeypatch):
    monkeypatch.setattr(marks, "MAX_ROWS_ON_THE_SPOT", 1)
    run = labelled_run("+-", ["1", "0"])
    waiting = metric_page(reviewer, run)
    assert "Reading the human_label column" in text_of(waiting)
    assert "has not been read yet" in text_of(reviewer.get(cases_url(run, mark="none")))
    Job.objects.filter(state=Job.State.QUEUED).update(state=Job.State.FAILED)
    assert "could not be read" in text_of(metric_page(reviewer, run))
    reviewer.post(waiting.request["PATH_INFO"])
    work()
    with CaptureQueriesContext(connection) as queries:
        assert metric_page(reviewer, run).context["pooled"].now.kappa == 1
    assert not [each for each in queries if '"runs_output"' in each["sql"]]
