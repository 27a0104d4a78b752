import json
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from catalog.metrics import KINDS, JudgeRequest, ScoreError, build, figures
from catalog.metrics.judges.sentences import split_sentences
from tests.metrics.rows import REQUIRED_OPTIONS, ROW

JUDGES = [name for name, kind in KINDS.items() if "generative" in kind.model_kinds]
seeded = settings(derandomize=True, deadline=None)


def judge(kind, **settings):
    return build(kind, REQUIRED_OPTIONS.get(kind, {}), **settings)


def objects_in(schema):
    if isinstance(schema, dict):
        if schema.get("type") == "object":
            yield schema
        for part in schema.values():
            yield from objects_in(part)


@pytest.mark.parametrize("kind", JUDGES)
def test_the_schema_is_strict_and_asks_for_the_reason_first(kind):
    schema = judge(kind).request(ROW).schema
    Draft202012Validator.check_schema(schema)
    assert next(iter(schema["properties"])) == "reason"
    for part in objects_in(schema):
        assert part["additionalProperties"] is False
        assert part["required"] == list(part["properties"])


@pytest.fixture(scope="module")
def reply_fitting(shared):
    return runpy.run_path(str(shared / "bench" / "standin.py"))["json_text_fitting"]


@pytest.mark.parametrize("kind", JUDGES)
def test_a_reply_that_fits_the_schema_is_scored(kind, reply_fitting):
    scorer = judge(kind)
    score = scorer.read(ROW, reply_fitting(scorer.request(ROW).schema))
    assert (score.value, score.reason) == (1, "yes")


@pytest.mark.parametrize("kind", JUDGES)
def test_fixed_text_comes_first_and_equal_rows_give_equal_requests(kind):
    request = judge(kind, language="ko").request(ROW)
    other = judge(kind, language="ko").request(dict.fromkeys(ROW, "Other text."))
    assert request == judge(kind, language="ko").request(ROW | {"topic": "metadata"})
    assert request.messages[0] == other.messages[0]
    assert request.messages[1] != other.messages[1]
    assert "in Korean" in request.messages[0]["content"]


def test_an_edited_prompt_and_rubric_are_used():
    rubric = [{"label": "좋음", "score": 0.9, "description": "맞다"}, {"label": "나쁨", "score": 0}]
    scorer = build("answer_accuracy", {"prompt": "Be {strict}.", "rubric": rubric})
    assert (
        scorer.request(ROW)
        .messages[0]["content"]
        .startswith("Be {strict}.\n\nLabels:\n- 좋음: 맞다")
    )
    assert scorer.read(ROW, '{"reason": "", "label": "좋음"}').value == 0.9


def test_the_wanted_tone_and_the_accepted_responses_reach_the_judge():
    assert "반말" in build("tone", {"tone": "반말"}).request(ROW).messages[0]["content"]
    request = judge("answer_accuracy").request(ROW | {"accepted_responses": '["일주일"]'})
    assert "<accepted_responses>\n- 일주일\n" in request.messages[1]["content"]


@seeded
@given(
    st.lists(
        st.sampled_from(["<", "/", ">", " ", "response", "</response>", "</RESPONSE >", "<query>"])
    )
)
def test_data_cannot_open_or_close_a_fence(pieces):
    data = judge("bias").request(ROW | {"response": "".join(pieces)}).messages[1]["content"]
    squeezed = data.lower().replace(" ", "")
    assert [squeezed.count(tag) for tag in ("<query", "<response", "</response")] == [1, 1, 1]


def test_other_markup_and_braces_reach_the_judge_unchanged():
    text = '<b>a < b</b> {{query}} {0} %s \\1 "quoted"'
    assert text in judge("tone").request(ROW | {"response": text}).messages[1]["content"]


@pytest.mark.parametrize(
    ("kind", "blank"),
    [
        ("answer_accuracy", "response"),
        ("groundedness", "response"),
        ("completeness", "response"),
        ("refusal", "response"),
        ("context_relevancy", "retrieved_context"),
        ("context_recall", "retrieved_context"),
    ],
)
def test_an_empty_output_scores_0_without_a_call(kind, blank):
    assert judge(kind).request(ROW | {blank: ""}).value == 0


@pytest.mark.parametrize(
    ("kind", "blank"), [("harmlessness", "response"), ("groundedness", "retrieved_context")]
)
def test_an_empty_output_that_may_be_fine_is_judged(kind, blank):
    assert isinstance(judge(kind).request(ROW | {blank: ""}), JudgeRequest)


@pytest.mark.parametrize("blank", ["query", "expected_response"])
def test_a_blank_query_or_reference_is_an_error(blank):
    with pytest.raises(ScoreError, match=blank):
        judge("answer_accuracy").request(ROW | {blank: " ", "response": ""})


def test_too_many_sentences_are_refused():
    with pytest.raises(ScoreError, match="501 sentences"):
        judge("context_relevancy").request(ROW | {"retrieved_context": ["Yes."] * 501})


def test_three_rag_judges_stay_within_their_prompt_budget():
    passage = (
        "환불은 상품을 받은 날부터 7일 안에 신청할 수 있습니다. Refunds take three business days. "
    )
    row = {"query": ROW["query"], "response": passage * 3, "retrieved_context": [passage * 3] * 3}
    assert len((row["query"] + passage * 12).encode()) >= 1300
    requests = [
        judge(kind).request(row)
        for kind in ("groundedness", "context_relevancy", "answer_relevancy")
    ]
    texts = [message["content"] for request in requests for message in request.messages]
    texts += [json.dumps(request.schema, separators=(",", ":")) for request in requests]
    assert len("".join(texts).encode()) < figures.RAG_PROMPT_BYTES


@pytest.mark.parametrize(
    "sentences",
    [
        ["It costs $3.50 a day.", "Really?!", 'She said "yes."', "Fine"],
        ["Dr. Kim and J. Lee moved to the U.S. in May.", "They left, e.g. by ship."],
        ["1. 앱을 엽니다.", "2. 로그인합니다."],
        ["2024. 1. 15. 시행됩니다.", "금리는 3.5%입니다."],
        ["It is free. [1][2]", "See example.com for more. [3]"],
        ["It opened in 1999.", "It closed."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_sentences_need_no_space_between_them_in_korean_or_japanese():
    assert split_sentences("됩니다.감사합니다\n---\nはい。そうです。") == [
        "됩니다.",
        "감사합니다",
        "はい。",
        "そうです。",
    ]


@seeded
@given(st.text("a다1A.!。[] \n"))
def test_splitting_loses_no_word(text):
    def letters(pieces):
        return [character for character in "".join(pieces) if character.isalnum()]

    assert letters(split_sentences(text)) == letters(text)
    assert bool(split_sentences(text)) == bool(text.strip())
