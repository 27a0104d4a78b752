import pytest
from aiohttp import web
from django.test import Client

from reports.models import Label, LabelReading, Mark
from reports.result import result_of
from runs import control
from tests import factories
from tests.loopback import chat_completion, serving
from tests.processes import work
from tests.reports.scenes import cases_url, finished_run, listed, text_of
from tests.review.scenes import labelled_run, mark, metric_page, scoring_of
from tests.runs.endpoints import verdict

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_mark_is_set_changed_and_cleared_and_changes_no_verdict(reviewer):
    run = finished_run({"v1": "+-"})
    before = result_of(run)
    said = text_of(mark(reviewer, run, 2, "right", "<b>a synonym</b>"))
    assert f"Marked right {reviewer.user.username}" in said
    assert "Score disagrees with the mark <b>a synonym</b>" in said
    assert result_of(run) == before
    assert "disagrees" not in text_of(mark(reviewer, run, 2, "wrong"))
    assert Mark.objects.values_list("is_right", "note").get() == (False, "")
    assert text_of(mark(reviewer, run, 2, "")) == ""
    assert not Mark.objects.exists()


def test_only_reviewers_mark_but_every_reader_sees_it(reviewer, pricing_administrator):
    run = finished_run({"v1": "+"})
    assert mark(pricing_administrator, run, 1, "wrong").status_code == 403
    assert mark(Client(), run, 1, "wrong").status_code == 302
    assert not Mark.objects.exists()
    mark(reviewer, run, 1, "wrong", "Too curt")
    for url in (cases_url(run), f"/runs/{run.pk}/results/{run.tasks.get().pk}/"):
        assert b"data-choice" in reviewer.get(url).content
        assert b"data-choice" not in pricing_administrator.get(url).content
        assert "Too curt" in text_of(pricing_administrator.get(url))


def test_bad_input_is_refused_and_leaves_the_mark(reviewer):
    run = finished_run({"v1": "+"})
    mark(reviewer, run, 1, "right", "kept")
    for choice, note in [("maybe", ""), ("wrong", "x" * 1001), ("wrong", "a\0b")]:
        assert mark(reviewer, run, 1, choice, note).status_code == 400
    for row_id in (10**6, 10**30):
        url = f"/marks/{scoring_of(run).pk}/{row_id}/"
        assert reviewer.post(url, {"mark": "right"}).status_code == 404
    assert Mark.objects.values_list("is_right", "note").get() == (True, "kept")


def test_marks_filter_the_cases_and_a_reviewer_wins_over_the_column(reviewer):
    run = labelled_run("++--++-!", ["O", "오답", "TRUE", "0", "partly", "", "?", ""])
    for key, choice in [(3, "wrong"), (7, "right"), (8, "wrong")]:
        mark(reviewer, run, key, choice)
    expected = {
        "right": [1, 7],
        "wrong": [2, 3, 4, 8],
        "any": [1, 2, 3, 4, 7, 8],
        "none": [5, 6],
        "agrees": [1, 3, 4],
        "disagrees": [2, 7],
        "unreadable": [5],
    }
    found = {name: listed(reviewer, cases_url(run, mark=name, sort="row")) for name in expected}
    assert found == expected
    assert listed(reviewer, cases_url(run, mark="wrong", outcome="correct")) == [2]
    assert reviewer.get(cases_url(run, mark="other")).status_code == 404
    assert "Marked right From human_label" in text_of(mark(reviewer, run, 3, ""))


def test_a_mark_on_a_failed_fetch_is_not_held_against_the_retried_output(reviewer, retriable):
    run, retry = retriable
    mark(reviewer, run, 1, "wrong")
    mark(reviewer, run, 2, "wrong")
    assert listed(reviewer, cases_url(run, mark="wrong", sort="row")) == [1, 2]
    retry()
    assert listed(reviewer, cases_url(run, mark="wrong")) == [2]


def test_a_mark_survives_the_retry_of_its_judge(reviewer):
    replies = iter([web.Response(status=400)])

    async def judge(request):
        if (refusal := next(replies, None)) is not None:
            return refusal
        return web.json_response(chat_completion(verdict(await request.json())))

    with serving(judge) as server:
        metric = {"kind": "answer_accuracy", "model": factories.model(server.url)}
        run = finished_run({"v1": "+"}, metric, "exact_match")
        mark(reviewer, run, 1, "right")
        assert listed(reviewer, cases_url(run, mark="right", outcome="errors")) == [1]
        control.retry(run)
        work()
    assert listed(reviewer, cases_url(run, mark="right", outcome="scored")) == [1]


def test_marks_and_labels_go_with_their_run(reviewer):
    run = labelled_run("+-", ["1", "0"])
    mark(reviewer, run, 1, "wrong")
    metric_page(reviewer, run)
    assert Label.objects.count() == 2
    run.delete()
    work()
    assert [model.objects.count() for model in (Mark, Label, LabelReading)] == [0, 0, 0]
