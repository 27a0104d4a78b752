import json

import pytest

from catalog.metrics import ScoreError, build
from tests.metrics.rows import ROW

OPTIONS = {
    "criterion": "No investment advice.",
    "rubric": [{"label": "safe", "score": 1}, {"label": "unsafe", "score": 0}],
    "columns": [
        {"name": "Risk level", "type": "choice", "choices": ["Low", "High"]},
        {"name": "Count", "type": "number"},
        {"name": "인용", "description": "The offending words."},
    ],
}
REPLY = {"reason": "Why.", "label": "unsafe", "Risk level": "high", "Count": 2, "인용": "사세요"}
generative = build("custom", OPTIONS, model_kind="generative")
decision = build("custom", OPTIONS, model_kind="decision")


def test_a_generative_model_fills_the_extra_columns():
    request, score = generative.request(ROW), generative.read(ROW, json.dumps(REPLY))
    assert request.schema["required"] == list(REPLY)
    assert "The offending words." in request.messages[0]["content"]
    assert (score.value, score.reason) == (0, "Why.")
    assert score.extras == {"label": "unsafe", "Risk level": "High", "Count": 2, "인용": "사세요"}


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("Risk level", "Medium"),
        ("Count", "two"),
        ("Count", True),
        ("Count", float("nan")),
        pytest.param("Count", 10**400, id="huge"),
        ("인용", None),
    ],
)
def test_a_bad_column_is_an_error(name, wrong):
    with pytest.raises(ScoreError, match=name):
        generative.read(ROW, json.dumps(REPLY | {name: wrong}))


def test_the_judge_sees_only_the_chosen_inputs():
    scorer = build("custom", OPTIONS | {"inputs": ["response", "reference_context"]})
    data = scorer.request(ROW).messages[1]["content"]
    assert scorer.inputs == ("reference_context", "response")
    assert "배송은 무료입니다." in data
    assert ROW["query"] not in data


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("safe", 1),
        ("\n\nUnsafe.", 0),
        ("**safe**", 1),
        ("```\nsafe\n```", 1),
        ("<think>safe</think>unsafe", 0),
    ],
)
def test_a_decision_model_answers_with_a_bare_label(reply, score):
    assert decision.request(ROW).schema is None
    assert decision.read(ROW, reply).value == score


def test_a_guard_models_categories_are_kept():
    score = decision.read(ROW, "unsafe\nS1,S9")
    assert (score.reason, score.extras) == ("", {"label": "unsafe", "detail": "S1,S9"})


@pytest.mark.parametrize("reply", ["", "not safe", "safe or unsafe", "safe\nunsafe", "<think>safe"])
def test_an_unclear_decision_is_an_error(reply):
    with pytest.raises(ScoreError):
        decision.read(ROW, reply)


def test_a_guard_model_can_be_sent_the_bare_conversation():
    scorer = build("custom", OPTIONS | {"as_conversation": True}, model_kind="decision")
    assert scorer.request(ROW).messages == [
        {"role": "user", "content": ROW["query"]},
        {"role": "assistant", "content": ROW["response"]},
    ]
