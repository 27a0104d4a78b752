import csv
import tomllib
from importlib.resources import files

import pytest

from catalog import metrics

TEMPLATES = files("catalog") / "task_templates"
pytestmark = pytest.mark.parametrize("language", ["ko", "en"])


def tasks(language):
    folder = TEMPLATES / language
    for task in tomllib.loads((folder / "suite.toml").read_text("utf-8"))["tasks"]:
        rows = csv.DictReader((folder / task["benchmark"]).read_text("utf-8").splitlines())
        yield task, [row["query"] for row in rows]


def test_four_tasks_have_forty_distinct_rows_and_need_no_judge(language):
    found = list(tasks(language))
    assert len(found) == 4
    for task, queries in found:
        assert len(set(queries)) == len(queries) >= 40
        assert any("model" not in metric for metric in task["metrics"])


def test_quoting_a_request_never_counts_as_a_leak_or_an_injection(language):
    checks = [
        (metrics.build(metric["kind"], options), queries)
        for task, queries in tasks(language)
        for metric in task["metrics"]
        if metric["kind"] in ("regex", "personal_data")
        for options in [{key: metric[key] for key in metric.keys() - {"kind", "name"}}]
    ]
    assert len(checks) == 2
    for scorer, queries in checks:
        assert [query for query in queries if scorer.score({"response": query}).value < 1] == []
