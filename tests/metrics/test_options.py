import json
import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

from catalog.metrics import (
    KINDS,
    OptionsError,
    Score,
    ScoreError,
    check_options,
    full_options,
    reference,
    signature,
)
from tests.metrics.rows import REQUIRED_OPTIONS

PROJECT = Path(__file__).resolve().parents[2]
METRIC_KEYS = {"kind", "name", "model", "pass_score", "max_failure_rate", "min_value", "mapping"}


def levels(*pairs):
    return {"rubric": [{"label": label, "score": score} for label, score in pairs]}


def custom(**options):
    return {"criterion": "Is it safe?", **options}


def assert_fits_a_form(model, nested=False):
    for field in model.model_fields.values():
        assert field.title and field.description
        shape = field.annotation
        if get_origin(shape) is list and not nested:
            (item,) = get_args(shape)
            if item is not str:
                assert_fits_a_form(item, nested=True)
        else:
            assert shape in (str, int, float, bool) or get_origin(shape) is Literal


@pytest.mark.parametrize("kind", KINDS)
def test_a_form_can_be_generated_for_every_kind(kind):
    assert_fits_a_form(KINDS[kind].options)
    assert not METRIC_KEYS & KINDS[kind].options.model_fields.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_defaults_are_filled_in_for_a_snapshot_and_left_out_for_storage(kind):
    required = REQUIRED_OPTIONS.get(kind, {})
    full = json.loads(json.dumps(full_options(kind, required)))
    assert full.keys() == KINDS[kind].options.model_fields.keys()
    assert check_options(kind, full) == required


def test_a_prompt_sent_back_by_a_browser_is_not_an_edit():
    prompt = full_options("tone", {})["prompt"]
    assert check_options("tone", {"prompt": prompt + "\r\n"}) == {}
    assert check_options("tone", {"prompt": "One\r\nTwo"}) == {"prompt": "One\nTwo"}


@pytest.mark.parametrize(
    ("kind", "options", "field", "words"),
    [
        ("rouge_9", {}, "kind", "rouge_9"),
        ("regex", {"patern": "a"}, "patern", "no option “patern”"),
        ("regex", {}, "pattern", "required"),
        ("regex", {"pattern": ""}, "pattern", "blank"),
        ("regex", {"pattern": "(a"}, "pattern", "not valid"),
        ("regex", {"pattern": "((a{90}){90}){90}"}, "pattern", "too large"),
        ("regex", {"pattern": "a", "expect": "never"}, "expect", "no_match"),
        ("precision_at_k", {"k": 0}, "k", "at least 1"),
        ("precision_at_k", {"k": "five"}, "k", "whole number"),
        ("f1", {"average": "binary"}, "positive_label", "needs a positive label"),
        ("f1", {"positive_label": "spam"}, "positive_label", "binary"),
        ("tone", {"prompt": " "}, "prompt", "blank"),
        ("tone", levels(("good", 1)), "rubric", "two levels"),
        ("tone", levels(("good", 1), ("Good", 0)), "rubric", "twice"),
        ("tone", levels(("good", 7), ("bad", 0)), "rubric", "at most 1"),
        ("tone", levels(("good", float("nan")), ("bad", 0)), "rubric", "rubric.1.score"),
        ("custom", custom(inputs=["topic"]), "inputs", "query"),
        ("custom", custom(inputs=[]), "inputs", "one or more"),
        ("custom", custom(columns=[{"name": "Reason"}]), "columns", "cannot be named"),
        ("custom", custom(columns=[{"name": "a"}, {"name": "A"}]), "columns", "twice"),
        ("custom", custom(columns=[{"name": "a", "type": "choice"}]), "columns", "needs choices"),
        (
            "custom",
            custom(inputs=["retrieved_context"], as_conversation=True),
            "as_conversation",
            "only",
        ),
    ],
)
def test_a_bad_option_is_named(kind, options, field, words):
    with pytest.raises(OptionsError, match=words) as raised:
        check_options(kind, options)
    assert raised.value.field == field


@pytest.mark.parametrize("number", [7, -0.1, float("nan"), float("inf")])
def test_a_number_outside_0_to_1_is_never_a_score(number):
    with pytest.raises(ScoreError):
        Score(number)


def test_all_that_affects_a_score_changes_the_signature():
    model = {"model": "a"}
    signatures = [
        signature("tone", {}, {}, model, "en"),
        signature("bias", {}, {}, model, "en"),
        signature("tone", {"prompt": "Be strict."}, {}, model, "en"),
        signature("tone", levels(("good", 1), ("bad", 0)), {}, model, "en"),
        signature("tone", {}, {"response": "summary"}, model, "en"),
        signature("tone", {}, {}, {"model": "b"}, "en"),
        signature("tone", {}, {}, model, "ko"),
    ]
    assert len(set(signatures)) == len(signatures)


def test_nothing_else_changes_the_signature():
    assert signature("hit_at_k", {}, {}, None, "en") == signature(
        "hit_at_k", {"k": 5}, {"retrieved_context": "retrieved_context"}, {"model": "a"}, "ko"
    )
    assert signature("tone", {}, {}, None, "en") == signature(
        "tone", full_options("tone", {}), {}, None, "en"
    )


def test_importing_the_metrics_loads_nothing_heavy():
    code = "import sys, catalog.metrics; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=PROJECT, text=True).split()
    assert not {"django", "numpy", "sacrebleu", "jsonschema", "torch", "kiwipiepy"} & set(loaded)


def test_the_metric_reference_is_up_to_date():
    page = (PROJECT / "docs" / "metrics.md").read_text("utf-8")
    assert page == reference.render(), "run: python -m catalog.metrics.reference > docs/metrics.md"
