from io import BytesIO

import pytest
from openpyxl import load_workbook

from tests import factories
from tests.reports.scenes import add_task, finish, finished_run, paired
from tests.review.scenes import mark, sign

pytestmark = pytest.mark.django_db(transaction=True)


def sheets(client, run, query="", **headers):
    """A formula would be read as None, since no value is stored for it."""
    response = client.get(f"/reports/{run.pk}/report.xlsx{query}", headers=headers)
    book = load_workbook(BytesIO(b"".join(response.streaming_content)), data_only=True)
    tables = {sheet.title: list(sheet.values) for sheet in book}
    return {
        name: [dict(zip(header, line, strict=True)) for line in lines]
        for name, (header, *lines) in tables.items()
    }


def test_the_workbook_has_the_verdicts_the_counts_and_the_failing_cases(reviewer, stranger):
    run = finished_run(paired(only_a=6, both_correct=2, errored=1))
    sign(reviewer, run, comment="=1+1")
    mark(reviewer, run, 1, "wrong", "=2+2")
    book = sheets(reviewer, run)
    assert [(v["Version"], v["Verdict"], v["Sign-offs"]) for v in book["Conclusion summary"]] == [
        ("v1", "Pass", f"{reviewer.user.username}: Approved"),
        ("v2", "Fail", None),
    ]
    assert (book["Sign-offs"][0]["Comment"], book["Review marks"][0]["Note"]) == ("=1+1", "=2+2")
    assert [(m["Failure rate (%)"], m["Errors"]) for m in book["Metrics"]] == [(0, 0), (75, 1)]
    [pair] = book["Version comparison"]
    assert (pair["Only A correct"], pair["p after Holm's correction"]) == (6, 2 / 2**6)
    assert {line["Tokens"] for line in book["Usage"]} == {"No record"}
    assert [case["id"] for case in book["Incorrect"]] == list("123456")
    assert [case["id"] for case in book["Errors"]] == ["9"]
    korean = sheets(reviewer, run, accept_language="ko")
    assert [len(each[0]) for each in korean.values()] == [len(each[0]) for each in book.values()]
    assert stranger.get(f"/reports/{run.pk}/report.xlsx").status_code == 403


def test_the_workbook_is_in_the_readers_language_and_says_that_it_was_a_trial(reviewer):
    criteria = factories.criteria()
    add_task(criteria, {"v1": "---"})
    summary, *_rest = sheets(
        reviewer, finish(criteria, sample_size=2), accept_language="ko"
    ).values()
    assert summary[0]["판정"] == "기준 미달"
    assert "시험 평가" in summary[0]["비고"]


def test_an_older_revision_has_its_own_counts_and_no_cases(reviewer, retriable):
    run, retry = retriable
    retry()
    older, latest = sheets(reviewer, run, "?revision=1"), sheets(reviewer, run)
    assert (older["Metrics"][0]["Errors"], latest["Metrics"][0]["Errors"]) == (1, 0)
    assert "later revision" in older["Conclusion summary"][0]["Notes"]
    assert "Errors" not in older
