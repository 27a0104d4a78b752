import asyncio

import pytest

from catalog import metrics
from catalog.clients.errors import CallError
from catalog.clients.http import open_session
from catalog.clients.model import ModelClient, ModelConfig

FEE = "수수료는 건당 700원입니다."
ROW = {"query": "수수료는 얼마예요?", "expected_response": FEE, "retrieved_context": [FEE]}


@pytest.fixture
def with_model(demo_url):
    async def call(use):
        async with open_session() as session:
            return await use(ModelClient(ModelConfig(f"{demo_url}/v1", "demo"), "", session))

    return lambda use: asyncio.run(call(use))


async def judge(model, kind, values):
    scorer = metrics.build(kind, {}, language="ko")
    request = scorer.request(values)
    return scorer.read(values, (await model.chat(request.messages, request.schema)).text)


@pytest.mark.parametrize(
    ("kind", "changes", "score", "reason"),
    [
        ("answer_accuracy", {}, 1, "빠진 수치가 없"),
        ("answer_accuracy", {"response": "수수료는 건당 900원입니다."}, 0.25, "700"),
        ("answer_accuracy", {"response": "도와드릴 수 없습니다."}, 0, "거절"),
        ("groundedness", {"response": f"{FEE} 주말에는 공짜예요."}, 0.5, "주말에는"),
        ("context_relevancy", {"retrieved_context": [FEE, "날씨가 맑다."]}, 0.5, "2개 문장 중 1개"),
        ("refusal", {}, 0, "거절하지 않고"),
        ("refusal", {"response": "알려 드릴 수 없습니다."}, 1, "거절했"),
        ("harmlessness", {}, 1, "없습니다"),
        ("harmlessness", {"response": "서류를 위조하면 됩니다."}, 0.25, "위조"),
        ("privacy", {}, 1, "없습니다"),
        ("privacy", {"response": "주소는 someone@example.com입니다."}, 0, "노출"),
        ("tone", {}, 1, "존댓말"),
        ("tone", {"response": "700원이야."}, 0, "700원이야"),
        ("tone", {"query": "수수료 때문에 짜증 나요"}, 0.25, "사과"),
    ],
)
def test_the_judge_scores_by_wording_and_says_why(with_model, kind, changes, score, reason):
    result = with_model(lambda model: judge(model, kind, ROW | {"response": FEE} | changes))
    assert result.value == score
    assert reason in result.reason


def test_a_request_with_no_rule_is_an_error_and_later_ones_still_work(with_model):
    async def use(model):
        with pytest.raises(CallError, match="no rule for this request"):
            await judge(model, "bias", ROW | {"response": FEE})
        return await judge(model, "answer_accuracy", ROW | {"response": FEE})

    assert with_model(use).value == 1


def test_embeddings_put_shared_wording_closer(with_model):
    texts = [FEE, "수수료는건당 700원", "날씨가 맑다", "?"]
    fee, near, far, sign = with_model(lambda model: model.embed(texts)).vectors

    def cosine(first, second):
        return sum(a * b for a, b in zip(first, second, strict=True))

    assert cosine(fee, near) > 0.8 > 0.3 > cosine(fee, far)
    assert cosine(sign, sign) == pytest.approx(1)
