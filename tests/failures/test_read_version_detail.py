import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from catalog.imports.edits import edit_row
from catalog.models import Job, Metric, SubGroup
from reports.breakdowns import asking, facets
from reports.clusters import making
from runs import control
from tests import factories
from tests.failures.runs import (
    answers,
    bank_rows,
    bank_task,
    finished,
    group_url,
    judge,
    judged_by,
    listed,
    words_on,
)
from tests.loopback import serving
from tests.processes import work

pytestmark = pytest.mark.django_db(transaction=True)


def detail_of(client, report, **query):
    return client.get(group_url(report), query).context["detail"]


def table(lines):
    return {line.label: (line.incorrect, line.rows) for line in lines}


def move_to_channel(task, channel, keys):
    for row in task.benchmark_set.current_rows().filter(key__in=map(str, keys)):
        edit_row(task.benchmark_set, row, {"channel": channel})
        task.benchmark_set.refresh_from_db()


def test_each_number_leads_to_exactly_its_cases(reviewer):
    task = bank_task("exact_match", "contains", v2_is_wrong=lambda row: row["ticket"][-1] < "3")
    detail = detail_of(reviewer, finished(task.criteria), by="channel")
    assert table(detail.values) == {"web": (12, 30), "phone": (6, 30)}
    assert [(line.incorrect, line.rows) for line in detail.queries] == [(6, 20)] * 3
    for line in (*detail.queries, *detail.values):
        for url, rows in ((line.rows_url, line.rows), (line.incorrect_url, line.incorrect)):
            cases = listed(reviewer, url)
            assert {version for version, _metric, _row in cases} == {"v2"}
            assert (len(cases), len({row for *_rest, row in cases})) == (2 * rows, rows)


def test_the_picker_chooses_the_version(reviewer):
    report = finished(bank_task().criteria)
    detail = detail_of(reviewer, report, detail=report.run.versions.first().pk)
    assert [line.incorrect for line in detail.queries] == [0, 0, 0]
    assert detail.keys == []


def test_errored_rows_are_left_out(reviewer):
    rows = bank_rows()
    task = factories.task(factories.criteria(), rows, "exact_match")
    factories.uploaded_version(task, "v1", [None] * 10 + ["wrong"] * 50)
    detail = detail_of(reviewer, finished(task.criteria), by="topic")
    assert table(detail.values) == {"card": (10, 10), "loan": (20, 20), "app": (20, 20)}


@pytest.mark.parametrize(
    ("wrong", "shown"),
    [
        ({"card": 5, "loan": 5}, True),
        ({"card": 5, "loan": 4, "app": 4}, False),
        ({"card": 12}, True),
        ({"card": 4}, False),
    ],
)
def test_a_key_shows_with_two_failing_values_or_one_over_its_share(reviewer, wrong, shown):
    def is_wrong(row):
        return int(row["ticket"].partition("-")[2]) < wrong.get(row["topic"], 0)

    keys = detail_of(reviewer, finished(bank_task(v2_is_wrong=is_wrong).criteria)).keys
    assert ("topic" in keys) == shown
    assert "ticket" not in keys


def test_of_many_values_the_ten_with_most_failures_show(reviewer):
    rows = [bank_rows()[0] | {"branch": f"b{size}"} for size in range(5, 18) for _n in range(size)]
    report = finished(bank_task(rows=rows, v2_is_wrong=lambda row: True).criteria)
    response = reviewer.get(group_url(report), {"by": "branch"})
    assert set(table(response.context["detail"].values)) == {f"b{n}" for n in range(8, 18)}
    assert "Of 13 values, these 10 have the most failures." in words_on(response)


def test_a_key_with_too_many_values_is_dropped(reviewer, monkeypatch):
    monkeypatch.setattr(facets, "MAX_VALUES", 2)
    assert detail_of(reviewer, finished(bank_task().criteria)).keys == ["channel"]


@pytest.mark.parametrize(
    ("key", "value"), [("2024", "true"), ('채널 "a".b', "null"), ("%s", " 1 ")]
)
def test_any_key_and_value_can_be_filtered(reviewer, key, value):
    rows = [row | {key: value if row["topic"] == "loan" else "1"} for row in bank_rows()]
    line = detail_of(reviewer, finished(bank_task(rows=rows).criteria), by=key).values[0]
    assert (line.label, len(listed(reviewer, line.rows_url))) == (value, 20)


def test_editing_metadata_shows_in_every_report_of_the_set(reviewer):
    task = bank_task()
    reports = [finished(task.criteria), finished(task.criteria)]
    move_to_channel(task, "kiosk", range(21, 27))
    for report in reports:
        assert table(detail_of(reviewer, report, by="channel").values)["kiosk"] == (6, 6)


def test_a_large_report_is_counted_again_in_the_background(reviewer, monkeypatch):
    monkeypatch.setattr(asking, "MAX_CASES_ON_THE_SPOT", 0)
    task = bank_task()
    report = finished(task.criteria)
    move_to_channel(task, "kiosk", range(21, 41))
    waiting = reviewer.get(group_url(report))
    assert waiting.context["detail"].keys == []
    assert "Looking for where the losses gather" in words_on(waiting)
    state = reverse(
        "reports:analysis_state", args=[report.run_id, waiting.context["detail"].job.pk]
    )
    assert "HX-Refresh" not in reviewer.get(state)
    work()
    assert "HX-Refresh" in reviewer.get(state)
    assert "gather in channel = kiosk" in words_on(reviewer.get(group_url(report)))
    assert table(detail_of(reviewer, report, by="channel").values)["kiosk"] == (20, 20)


def test_the_page_reads_no_cases_rows_or_members(reviewer):
    report = finished(bank_task().criteria)
    with CaptureQueriesContext(connection) as queries:
        assert len(detail_of(reviewer, report).queries) == 3
    read = " ".join(query["sql"] for query in queries)
    assert not [t for t in ("runs_case", "catalog_row", "reports_clustermember") if t in read]


def test_reasons_are_clustered_and_split_over_metrics(reviewer):
    with serving(judge()) as server:
        model = factories.model(server.url)
        metrics = ("exact_match", judged_by(model), judged_by(model) | {"name": "Second opinion"})
        task = bank_task(*metrics, v2_is_wrong=lambda row: row["ticket"] > "card-4")
        report = finished(task.criteria)
    reasons = detail_of(reviewer, report).reasons
    assert [[cases for _result, cases, _url in it.split] for it in reasons] == [[20, 20], [5, 5]]
    assert [len(listed(reviewer, reason.url)) for reason in reasons] == [40, 10]
    assert len(listed(reviewer, reasons[1].split[0][2])) == 5
    right = reviewer.get(group_url(report), {"detail": report.run.versions.first().pk})
    assert "Score reason clusters" not in words_on(right)


def test_metrics_come_by_sub_group_and_task_with_the_lowest_scores_first(reviewer):
    rows, criteria = bank_rows(), factories.criteria()
    sub_groups = {n: SubGroup.objects.create(criteria=criteria, name=n) for n in ("Good", "Bad")}
    for name, sub_group, wrong in (("a", "Good", 1), ("b", "Bad", 0), ("c", "Bad", 9)):
        task = factories.task(
            criteria, rows, "exact_match", name=name, sub_group=sub_groups[sub_group]
        )
        factories.uploaded_version(task, "v1", answers(rows, lambda r, n=wrong: r in rows[:n]))
    tree = detail_of(reviewer, finished(criteria)).by_metric
    order = [(name, [task.name for task, _results in tasks]) for name, tasks in tree]
    assert order == [("Bad", ["c", "b"]), ("Good", ["a"])]


def test_verdicts_stand_when_clustering_fails_and_a_reviewer_can_retry(
    reviewer, pricing_administrator, monkeypatch
):
    with monkeypatch.context() as broken:
        broken.setattr(making, "keywords", None)
        report = finished(bank_task().criteria)
    assert (report.state, report.analysis.job.state) == ("ready", Job.State.FAILED)
    page = words_on(reviewer.get(group_url(report)))
    assert "could not be completed" in page
    assert "gather in topic = loan" in page
    retry = reverse("reports:analysis_retry", args=[report.run_id])
    assert pricing_administrator.post(retry).status_code == 403
    assert reviewer.post(retry, {"next": "//elsewhere.invalid"}).url == report.get_absolute_url()
    assert "are being made" in words_on(reviewer.get(group_url(report)))
    work()
    assert len(detail_of(reviewer, report).queries) == 3
    assert report.clusterings.count() == 1


def test_a_new_revision_keeps_the_clusters_and_the_old_one_only_its_counts(reviewer):
    task = bank_task()
    report = finished(task.criteria)
    clustering = report.clusterings.get()
    Metric.objects.create(task=task, kind="contains", options={"value": "nowhere"})
    control.evaluate(report.run)
    work()
    assert report.clusterings.get() == clustering
    assert [line.incorrect for line in detail_of(reviewer, report).queries] == [20, 20, 20]
    older = words_on(reviewer.get(group_url(report), {"revision": 1}))
    assert "kept for the latest revision only" in older
    assert "20/60" in older


def test_templated_questions_give_no_two_clusters_of_one_name(reviewer):
    topics = ("refund order money", "reset password login", "shipping delay parcel")
    rows = [
        {"query": f"{topic} {when} {number}", "expected_response": "right"}
        for topic in topics
        for when in ("today", "online", "quickly")
        for number in range(30)
    ]
    lines = detail_of(reviewer, finished(bank_task(rows=rows).criteria)).queries
    assert sorted(line.label for line in lines) == [each.replace(" ", " · ") for each in topics]
    assert [line.rows for line in lines] == [90] * 3
