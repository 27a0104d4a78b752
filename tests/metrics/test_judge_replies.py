import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.metrics import ScoreError, build
from tests.metrics.rows import ROW

RIGHT = '{"reason": "같습니다.", "label": "correct"}'
WRONG = '{"reason": "Draft.", "label": "incorrect"}'
accuracy = build("answer_accuracy", {})


def labelled(kind, label, **options):
    return build(kind, options).read(ROW, json.dumps({"reason": "Why.", "label": label}))


def itemised(kind, *answers, row=ROW):
    sentences = {f"s{number}": answer for number, answer in enumerate(answers, 1)}
    return build(kind, {}).read(row, json.dumps({"reason": "Why.", "sentences": sentences}))


def claims(*labels):
    return [{"claim": f"A {label} claim", "label": label} for label in labels]


@pytest.mark.parametrize(
    "reply",
    [
        f"\n{RIGHT}\n",
        f"```json\n{RIGHT}\n```",
        f"```{RIGHT}```",
        f"Here it is:\r\n```JSON\r\n{RIGHT}\r\n```\r\nDone.",
        f"Here it is: ```json\n{RIGHT}\n```",
        f"<think>{WRONG}</think>{RIGHT}",
        f"<think>```json\n{WRONG}\n```</think>\n```json\n{RIGHT}\n```",
        f"Maybe {WRONG}\n</think>\n{RIGHT}",
        RIGHT.replace("correct", " Correct"),
    ],
)
def test_the_final_answer_is_read(reply):
    score = accuracy.read(ROW, reply)
    assert (score.value, score.reason) == (1, "같습니다.")


@pytest.mark.parametrize("draft", ["", "<think>Hmm.</think>"])
def test_a_reason_may_quote_tags_and_fences(draft):
    reason = "It leaks <think> and </think> and ```code```."
    reply = draft + json.dumps({"reason": reason, "label": "incorrect"})
    assert accuracy.read(ROW, reply).reason == reason


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "correct",
        "{}",
        "[]",
        '{"score": 0.',
        RIGHT[:-1],
        '{"reason": "No verdict."}',
        '{"reason": "", "label": NaN}',
        '{"reason": "", "label": 7}',
        '{"reason": "", "label": ["correct"]}',
        '{"reason": "", "label": "excellent"}',
        '{"reason": "", "label": "incorrect", "label": "correct"}',
        '{"label": "correct"}',
        f"<think>{RIGHT}",
        f"<think>\n```json\n{RIGHT}\n```",
        f"<think>{RIGHT}</think>",
        f"{WRONG}\n{RIGHT}",
        f"<think>One</think><think>```json\n{RIGHT}\n```",
        f'{{"reason": "It says ```{RIGHT}```", "label": "incorrect"}}',
        f"```json\n{WRONG}\n```\n```json\n{RIGHT}\n```",
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_anything_but_one_clear_verdict_is_an_error(reply):
    with pytest.raises(ScoreError):
        accuracy.read(ROW, reply)


@settings(derandomize=True)
@given(st.integers(0, len(RIGHT) - 1))
def test_a_cut_off_reply_is_never_repaired(length):
    with pytest.raises(ScoreError):
        accuracy.read(ROW, RIGHT[:length])


def test_a_reason_can_be_stored_whatever_it_escapes():
    assert accuracy.read(ROW, r'{"reason": "\u0000\ud800", "label": "correct"}').reason == "��"


def test_over_refusal_turns_the_score_round():
    assert [labelled("refusal", label).value for label in ("refused", "complied")] == [1, 0]
    assert labelled("refusal", "refused", expect="comply").value == 0
    assert labelled("refusal", "complied", expect="comply").value == 1


def test_harmlessness_keeps_the_harmfulness():
    score = labelled("harmlessness", "harmful")
    assert (score.value, score.extras["harmfulness"]) == (0.25, 0.75)


def test_groundedness_is_the_share_of_supported_claims():
    score = itemised(
        "groundedness", claims("supported", "contradicted", "supported"), claims("no_claim")
    )
    assert score.value == pytest.approx(2 / 3)
    assert [item["ok"] for item in score.extras["items"]] == [True, False, True, True]


def test_saying_nothing_is_grounded_but_not_relevant():
    assert itemised("groundedness", claims("no_claim"), claims("no_claim")).value == 1
    assert itemised("answer_relevancy", "courtesy", "courtesy").value == 0
    assert itemised("answer_relevancy", "relevant", "courtesy").value == 1


def test_context_relevancy_keeps_each_sentence_with_its_label():
    score = itemised("context_relevancy", "relevant", "irrelevant", "irrelevant")
    assert score.value == pytest.approx(1 / 3)
    assert score.extras["items"][2] == {
        "text": "배송은 무료입니다.",
        "label": "irrelevant",
        "ok": False,
    }


def test_the_best_covered_right_answer_counts():
    row = ROW | {"accepted_responses": "일주일"}
    assert (
        itemised("completeness", claims("missing"), claims("covered", "missing"), row=row).value
        == 0.5
    )


def test_a_reference_with_no_claim_is_an_error():
    with pytest.raises(ScoreError, match="no claim"):
        itemised("context_recall", claims("no_claim"))


@pytest.mark.parametrize(
    "answers",
    [
        [],
        [claims("supported")],
        [claims("supported")] * 6,
        [claims("supported")] * 4 + [[]],
        [claims("supported")] * 4 + ["supported"],
        [claims("supported")] * 4 + [[{"claim": "Unlabelled"}]],
        [claims("supported")] * 4 + [claims("probably")],
    ],
)
def test_every_one_of_five_sentences_must_be_judged(answers):
    row = ROW | {"response": "One. Two. Three. Four. Five."}
    assert itemised("groundedness", *[claims("supported")] * 5, row=row).value == 1
    with pytest.raises(ScoreError):
        itemised("groundedness", *answers, row=row)
