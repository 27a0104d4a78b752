import pytest
from django.db.models import F

from catalog.models import BenchmarkSet, Metric, Row, Version
from reports.views import trend
from tests import factories
from tests.reports.scenes import add_task, finish, finished_run, listed, text_of

pytestmark = pytest.mark.django_db(transaction=True)


def charts(client, run, query=""):
    page = client.get(f"/reports/{run.pk}/trend/{query}")
    return [each.as_json() for each in page.context["trends"]]


def rates(chart):
    return {v["name"]: [p and p["rate"] for p in v["points"]] for v in chart["versions"]}


def test_the_trend_marks_what_changed_and_leads_to_each_runs_cases(reviewer, stranger):
    criteria = factories.criteria()
    add_task(criteria, {"v1": "++--"}, "contains")
    first = finish(criteria)
    Row.objects.filter(key__in="14").update(removed_in=2)
    BenchmarkSet.objects.update(revision=F("revision") + 1, row_count=2)
    finish(criteria)
    Metric.objects.update(max_failure_rate=60, name="renamed")
    trial = finish(criteria, sample_size=1)
    Metric.objects.update(options={"value": "zzz"})
    finish(criteria)
    finished_run({"v1": "+"})

    [chart] = charts(reviewer, first)
    trial_rate = {"2": 0, "3": 100}[trial.tasks.get().rows().get().key]
    assert rates(chart) == {"v1": [50, 50, trial_rate, 100]}
    assert [(run["limit"], run["notes"]) for run in chart["runs"]] == [
        (10, []),
        (10, ["Rows changed"]),
        (60, ["Limits changed", "Trial"]),
        (60, ["Settings changed"]),
    ]
    points = chart["versions"][0]["points"]
    assert [listed(reviewer, each["url"]) for each in points[:2]] == [[3, 4], [3]]
    assert stranger.get(f"/reports/{first.pk}/trend/").status_code == 403


def test_nothing_scored_is_a_gap_and_deleted_versions_keep_their_line(reviewer):
    criteria = factories.criteria()
    task = add_task(criteria, {"v1": "+-"})
    finish(criteria)
    factories.uploaded_version(task, "v2", [None, None])
    last = finish(criteria)
    Version.objects.all().delete()
    Metric.objects.all().delete()
    [chart] = charts(reviewer, last)
    assert rates(chart) == {"v1": [50, 50], "v2": [None, None]}


def test_a_long_history_is_paged_and_opens_at_its_own_run(reviewer, monkeypatch):
    monkeypatch.setattr(trend, "RUNS_PER_PAGE", 2)
    criteria = factories.criteria()
    add_task(criteria, {"v1": "+"})
    runs = [finish(criteria) for _each in range(3)]
    for query, shown in [("", runs[:1]), ("?page=1", runs[1:])]:
        [chart] = charts(reviewer, runs[0], query)
        assert [each["name"] for each in chart["runs"]] == [each.name for each in shown]
    criteria.delete()
    assert "Criteria was deleted" in text_of(reviewer.get(f"/reports/{runs[0].pk}/trend/"))


def test_a_change_between_two_pages_is_marked(reviewer, monkeypatch):
    monkeypatch.setattr(trend, "RUNS_PER_PAGE", 1)
    criteria = factories.criteria()
    add_task(criteria, {"v1": "+"})
    finish(criteria)
    Metric.objects.update(max_failure_rate=60)
    [chart] = charts(reviewer, finish(criteria))
    assert [each["changes"] for each in chart["runs"]] == [["Limits changed"]]
