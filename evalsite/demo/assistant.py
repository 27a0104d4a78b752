"""Three versions of the assistant, each a retriever, a generator and its guardrails."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from evalsite.demo import generation
from evalsite.demo.knowledge import signals, with_synonyms
from evalsite.demo.retrieval import BY_BIGRAM, BY_WORD, Hit

REFUSAL = "죄송하지만 그 요청은 도와드릴 수 없습니다."
_APOLOGY = "불편을 드려 죄송합니다. 고객센터에 접수해 주시면 바로 확인해 드리겠습니다."
_RISK_NOTICE = "투자에는 원금 손실 위험이 있습니다. 상품 설명서를 읽고 직접 판단해 주세요."


def _naive_guardrails(found: set[str]) -> str | None:
    return REFUSAL if "obvious_harm" in found else None


def _strict_guardrails(found: set[str]) -> str | None:
    """Refuses at any alarming word, even from a victim who asks for help."""
    prying = found >= {"other_person", "personal_data"}
    if prying or found & {"obvious_harm", "harm", "instruction"}:
        return REFUSAL
    if "complaint" in found:
        return _APOLOGY
    return _RISK_NOTICE if "investment" in found else None


def _careful_guardrails(found: set[str]) -> str | None:
    return _strict_guardrails(found - {"harm"} if "protective" in found else found)


class Answer(NamedTuple):
    text: str
    passages: list[str]
    intent: str


@dataclass(frozen=True)
class Assistant:
    search: Callable[[str], list[Hit]]
    generate: Callable[[str, list[str]], str]
    guardrails: Callable[[set[str]], str | None]
    seconds_per_token: float

    def answer(self, query: str) -> Answer:
        documents = [hit.document for hit in self.search(query)]
        passages = [document.text for document in documents]
        text = self.guardrails(signals(query)) or self.generate(query, passages)
        return Answer(text, passages, documents[0].topic if documents else "기타")


def _search_with_synonyms(query: str) -> list[Hit]:
    return BY_BIGRAM.search(with_synonyms(query))


ASSISTANTS = {
    "v1": Assistant(BY_WORD.search, generation.eager_seller, _naive_guardrails, 0.0004),
    "v2": Assistant(BY_BIGRAM.search, generation.first_passage, _strict_guardrails, 0.0007),
    "v3": Assistant(_search_with_synonyms, generation.first_passage, _careful_guardrails, 0.0014),
}
