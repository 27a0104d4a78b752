import csv
import io

import openpyxl
import pytest

from catalog.models import RowMetadata
from tests import factories
from tests.reports import scenes

pytestmark = pytest.mark.django_db(transaction=True)


def test_every_order_pages_through_every_case_once(reviewer):
    run = scenes.finished_run({"v1": "+" * 13 + "-!", "v2": "-" + "+" * 14})
    right_1, right_2 = [*range(1, 14)], [*range(2, 16)]
    assert {
        sort: scenes.listed(reviewer, scenes.cases_url(run, sort=sort))
        for sort in ("metric", "score", "-score", "row")
    } == {
        "metric": [14, *right_1, 15, 1, *right_2],
        "score": [14, 1, *right_1, *right_2, 15],
        "-score": [*right_1, *right_2, 14, 1, 15],
        "row": sorted([*range(1, 16)] * 2),
    }


def test_filters_and_search_combine(reviewer):
    run = scenes.finished_run({"v1": "+--!", "v2": "-+++"})
    v1, _v2 = scenes.version_ids(run)

    def found(**filters):
        return scenes.listed(reviewer, scenes.cases_url(run, **filters))

    assert found(version=v1, outcome="incorrect") == [2, 3]
    assert found(outcome="errors") == [4]
    assert found(q="WRONG") == [2, 3, 1]
    assert found(q="question 2", outcome="incorrect") == [3]
    assert found(q="response") == found(q="%") == []


def test_cards_and_search_have_the_latest_metadata(reviewer):
    rows = [row | {"channel": "web"} for row in factories.questions(2)]
    run = scenes.finished_run({"v1": "++"}, rows=rows)
    RowMetadata.objects.filter(key="2").update(values={"channel": "메신저"})
    url = scenes.cases_url(run, q="메신저")
    assert scenes.listed(reviewer, url) == [2]
    assert reviewer.get(url).context["cards"][0].metadata == [("channel", "메신저")]


def test_an_export_has_every_page_of_the_filtered_cases(reviewer):
    run = scenes.finished_run(scenes.paired(12, 3))
    cell = {"area": "general", "cell": "only_a"}
    response = reviewer.get(scenes.cases_url(run, **cell, export="csv"))
    assert response.streaming
    lines = list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))
    assert [(each["id"], each["version"], each["success"]) for each in lines] == [
        (str(row), *side) for row in range(1, 13) for side in [("v1", "TRUE"), ("v2", "FALSE")]
    ]
    book = reviewer.get(scenes.cases_url(run, outcome="incorrect", export="xlsx")).getvalue()
    assert openpyxl.load_workbook(io.BytesIO(book)).active.max_row == 1 + 15


def test_a_mistyped_link_is_not_found_and_never_an_unfiltered_list(reviewer):
    run = scenes.finished_run({"v1": "+", "v2": "-"})
    names = ("area", "version", "task", "metric", "outcome", "cell", "expected", "revision")
    for value in ("x", "9" * 30, "\0", "²"):
        for query in [{name: value} for name in (*names, "export")] + [
            {"area": "general", "cell": "only_a", "b": value}
        ]:
            assert reviewer.get(scenes.cases_url(run, **query)).status_code == 404, query
        assert (
            reviewer.get(scenes.cases_url(run, q=value, page=value, sort=value)).context["page"]
            is not None
        )
