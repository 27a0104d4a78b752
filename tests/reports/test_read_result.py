import json

import pytest

from reports.result import result_of, verdict_sentences
from tests.reports import scenes

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_result_has_the_documented_shape():
    run = scenes.finished_run(scenes.paired(17, 13, 40, 8, errored=2), name="Products")
    line = {"task": "Products", "metric": "exact_match"}
    v1 = {"verdict": "fail", "scored": 80, "incorrect": 21, "errors": 0, "mean": 0.7375}
    v2 = {"verdict": "fail", "scored": 78, "incorrect": 25, "errors": 2, "mean": 0.6794871795}
    cells = {"only_a": 17, "only_b": 13, "both_correct": 40, "both_incorrect": 8, "unpaired": 2}
    assert json.loads(result_of(run).model_dump_json()) == {
        "run": run.pk,
        "versions": {
            "v1": {"verdict": "fail", "cost": None, "metrics": [line | v1]},
            "v2": {"verdict": "fail", "cost": None, "metrics": [line | v2]},
        },
        "comparisons": [
            line | cells | {"a": "v1", "b": "v2", "p_value": pytest.approx(0.585, abs=5e-4)}
        ],
    }
    assert run.report.state == "ready"
    assert verdict_sentences(run)["v2"] == (
        "v2 fails: 1 General Performance metric is over its limit."
    )
