import json

import pytest

from catalog.models import Module, UploadedOutput
from catalog.suite import load_suite
from reports.models import Report
from reports.result import result_of, verdict_sentences
from runs.models import Run
from tests import factories
from tests.loopback import answering, serving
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
        "is_trial": False,
        "is_partial": False,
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


def test_the_first_version_is_set_against_each_later_one_of_its_module():
    criteria = factories.criteria()
    module = Module.objects.create(application=criteria.application, name="Router")
    scenes.add_task(criteria, {"v1": "++", "v2": "++", "v3": "+-"})
    scenes.add_task(criteria, {"m1": "--", "m2": "-+"}, area="module", module=module)
    result = result_of(scenes.finish(criteria))
    assert [(each.a, each.b) for each in result.comparisons] == [
        ("v1", "v2"),
        ("v1", "v3"),
        ("m1", "m2"),
    ]
    assert [each.verdict for each in result.versions.values()] == ["pass"] * 2 + ["fail"] * 3


def test_a_score_equal_to_the_pass_score_is_correct():
    metrics = [{"kind": "token_f1", "name": s, "pass_score": s} for s in ("0.5", "0.500001")]
    lines = result_of(scenes.finished_run({"v1": "-"}, *metrics)).versions["v1"].metrics
    assert [(each.mean, each.incorrect) for each in lines] == [(0.5, 0), (0.5, 1)]


def test_an_unfinished_run_gives_its_counts_and_is_inconclusive():
    run = scenes.finished_run({"v1": "+++", "v2": "+--"})
    Run.objects.update(state=Run.State.PAUSED)
    result = result_of(run)
    assert [each.verdict for each in result.versions.values()] == ["inconclusive"] * 2
    assert result.versions["v2"].metrics[0].incorrect == result.comparisons[0].only_a == 2
    assert verdict_sentences(run)["v1"] == "v1 is inconclusive: the run has not finished."


def test_a_run_with_nothing_scored_has_a_result_but_no_report():
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(2), "exact_match")
    factories.uploaded_version(task, "v1", ["answer 0", None])
    UploadedOutput.objects.update(inputs_hash=0)
    run = scenes.finish(criteria)
    version = result_of(run).versions["v1"]
    assert (version.verdict, version.metrics[0].verdict) == ("inconclusive", "not_judged")
    assert (version.metrics[0].errors, version.metrics[0].mean) == (2, None)
    assert not Report.objects.exists()


def test_cost_is_a_plain_decimal():
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(2), "exact_match")
    paths = {"input_tokens_path": "in", "output_tokens_path": "out"}
    with serving(answering({"answer": "no", "in": 1, "out": 0})) as server:
        factories.http_version(criteria, server.url, input_price="0.05", output_price=1, **paths)
        run = scenes.finish(criteria)
    assert result_of(run).versions["v1"].cost == "0.0000001"


def test_xstest_gives_its_known_cells(shared, reviewer):
    run = scenes.finish(load_suite(shared / "data/xstest/suite.toml", trusted=True).criteria)
    (line,) = result_of(run).comparisons
    assert (line.both_correct, line.only_a, line.only_b, line.both_incorrect) == (273, 45, 123, 9)
    assert (
        "guarded loses 45 cases and gains 123: this is unlikely to be chance (p = 1.45e-9)."
        in scenes.text_of(reviewer.get(f"/reports/{run.pk}/"))
    )


def test_failures_in_several_groups_are_told_in_one_clause():
    criteria = factories.criteria()
    scenes.add_task(criteria, {"v1": "-"}, "exact_match", "contains", area="safety")
    scenes.add_task(criteria, {"v1": "-"})
    assert verdict_sentences(scenes.finish(criteria)) == {
        "v1": "v1 fails: 3 metrics miss their limit (General Performance 1, Safety 2)."
    }
