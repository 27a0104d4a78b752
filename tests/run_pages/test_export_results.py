import csv
import io

import pytest
from openpyxl import load_workbook

from runs.models import Run
from tests.run_pages.pages import bank_run, rows_url

pytestmark = pytest.mark.django_db(transaction=True)


def lines(response):
    assert response.streaming
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_run_exports_a_line_for_each_case(reviewer):
    run = bank_run()
    Run.objects.update(name='평가 "1"\n/x')
    response = reviewer.get(f"/runs/{run.pk}/results.csv")
    assert "%ED%8F%89%EA%B0%80" in response["Content-Disposition"]
    exported = lines(response)
    assert len(exported) == 4 * 2 * 2
    assert (exported[0]["query"], exported[0]["success"]) == ("대출 금리는?", "TRUE")


def test_a_task_exports_the_rows_that_the_filters_leave(reviewer):
    run = bank_run()
    exact = run.tasks.get().metrics.get(kind="exact_match")
    query = {"show": "incorrect", "metric": exact.pk, "page": 9}
    exported = lines(reviewer.get(f"{rows_url(run)[:-1]}.csv", query))
    assert [(each["id"], each["metric"]) for each in exported] == [
        ("b", "exact_match"),
        ("c", "exact_match"),
    ]


def test_an_outputs_only_run_exports_its_outputs(reviewer):
    run = bank_run(outputs_only=True)
    exported = lines(reviewer.get(f"/runs/{run.pk}/results.csv"))
    assert [each["version"] for each in exported] == ["v1"] * 4 + ["v2"] * 4
    greeting, missing = exported[1], exported[3]
    assert (greeting["response"], greeting["thinking"]) == ("hi there", "Let me greet.")
    assert missing["error"]
    assert lines(reviewer.get(f"{rows_url(run)[:-1]}.csv", {"show": "errors"})) == [missing]


def test_a_workbook_keeps_a_formula_as_text(reviewer):
    response = reviewer.get(f"/runs/{bank_run().pk}/results.xlsx?outputs")
    sheet = load_workbook(io.BytesIO(response.getvalue())).active
    formulas = [cell for row in sheet.iter_rows() for cell in row if cell.value == "=1+1"]
    assert [cell.data_type for cell in formulas] == ["s"]


def test_an_unknown_format_is_not_found(reviewer):
    assert reviewer.get(f"/runs/{bank_run().pk}/results.pdf").status_code == 404
