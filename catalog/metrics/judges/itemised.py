"""Judges that label each sentence of a text, or each claim in it.

We number the sentences and the schema requires every number, so a skipped one is noticed.
"""

from collections.abc import Iterator
from typing import Any

from catalog.keys import ACCEPTED_RESPONSES, EXPECTED_RESPONSE, RESPONSE, RETRIEVED_CONTEXT
from catalog.metrics.judges import messages
from catalog.metrics.judges.replies import reply_object, text_field
from catalog.metrics.judges.rubric import ItemLevel, Level, RubricJudge
from catalog.metrics.judges.sentences import split_sentences
from catalog.metrics.scorers import JudgeRequest, Score, ScoreError, Values
from catalog.metrics.values import empty_response, references
from catalog.translation import gettext as _

MAX_SENTENCES = 500

Item = tuple[str, Level]


def _numbers(count: int) -> list[str]:
    # The letter tells them from the citations, such as [2], that responses often carry.
    return [f"s{number}" for number in range(1, count + 1)]


def _counts(level: Level) -> bool:
    return not isinstance(level, ItemLevel) or level.counted


def _mean_score(items: list[Item]) -> float:
    scores = [level.score for _text, level in items if _counts(level)]
    scores = scores or [level.score for _text, level in items]
    # Rounded, so that three items worth 0.7 are not below a pass score of 0.7.
    return round(sum(scores) / len(scores), 12)


class SentenceJudge(RubricJudge):
    """Labels each sentence of `subject`, which is one of its inputs."""

    wanted = 'Then give "sentences": the label of every numbered sentence.'

    def __init__(
        self, prompt: str, levels: list[Level], inputs: tuple[str, ...], language: str, subject: str
    ) -> None:
        super().__init__(levels, inputs)
        self.subject = subject
        self.system = messages.instructions(
            prompt, self.rubric.text, f"{messages.reason_request(language)} {self.wanted}"
        )
        self._schemas: dict[int, dict[str, Any]] = {}

    def request(self, values: Values) -> JudgeRequest | Score:
        shown = messages.sections(values, self.inputs)
        if shown.get(RESPONSE) == "":
            return empty_response()
        # With no context a response can still be judged: it may claim nothing.
        if RESPONSE not in shown and not shown[RETRIEVED_CONTEXT]:
            return Score(0, _("No context was retrieved."))
        groups = self._sentences(values)
        count = sum(map(len, groups))
        if count > MAX_SENTENCES:
            raise ScoreError(
                _("“%(key)s” has %(count)s sentences, and a judge labels at most %(limit)s.")
                % {"key": self.subject, "count": count, "limit": MAX_SENTENCES}
            )
        numbers = iter(_numbers(count))
        shown.pop(ACCEPTED_RESPONSES, None)
        shown[self.subject] = "\n\n".join(
            "\n".join(f"[{next(numbers)}] {sentence}" for sentence in group) for group in groups
        )
        return JudgeRequest(messages.messages(self.system, shown), self._schema(count))

    def read(self, values: Values, text: str) -> Score:
        reply, groups = reply_object(text), self._sentences(values)
        answers = _answers_in_order(reply, sum(map(len, groups)))
        judged = [
            [item for sentence in group for item in self.items(sentence, next(answers))]
            for group in groups
        ]
        if self.subject == EXPECTED_RESPONSE:
            judged = [items for items in judged if any(_counts(level) for _text, level in items)]
        if not judged:
            raise ScoreError(_("The judge found no claim in the reference."))
        best = max(judged, key=_mean_score)
        items = [
            {"text": item, "label": level.label, "ok": level.score >= 0.5 or not _counts(level)}
            for item, level in best
        ]
        return Score(_mean_score(best), text_field(reply, "reason"), {"items": items})

    def answer_schema(self) -> dict[str, Any]:
        return self.rubric.schema

    def items(self, sentence: str, answer: Any) -> list[Item]:
        return [(sentence, self.rubric.level(answer))]

    def _sentences(self, values: Values) -> list[list[str]]:
        """One group, or one for each right answer when the reference is the subject."""
        if self.subject == EXPECTED_RESPONSE:
            return [split_sentences(reference) for reference in references(values)]
        return [split_sentences(messages.section(values, self.subject))]

    def _schema(self, count: int) -> dict[str, Any]:
        if count not in self._schemas:
            numbered = {number: {"$ref": "#/$defs/answer"} for number in _numbers(count)}
            fields = {"reason": messages.STRING, "sentences": messages.object_schema(numbered)}
            definitions = {"$defs": {"answer": self.answer_schema()}}
            self._schemas[count] = messages.object_schema(fields) | definitions
        return self._schemas[count]


class ClaimJudge(SentenceJudge):
    """Has each sentence broken into claims, so that a half-true sentence counts as half."""

    wanted = (
        'Then give "sentences": for every numbered sentence, a list of its claims, at least one, '
        "each short, in the sentence's language and with its label."
    )

    def answer_schema(self) -> dict[str, Any]:
        claim = messages.object_schema({"claim": messages.STRING, "label": self.rubric.schema})
        return {"type": "array", "items": claim}

    def items(self, sentence: str, answer: Any) -> list[Item]:
        if not (answer and isinstance(answer, list) and all(isinstance(c, dict) for c in answer)):
            raise ScoreError(_("The judge left a sentence without labelled claims."))
        return [
            (text_field(claim, "claim") or sentence, self.rubric.level(claim.get("label")))
            for claim in answer
        ]


def _answers_in_order(reply: dict[str, Any], count: int) -> Iterator[Any]:
    answers = reply.get("sentences")
    numbers = _numbers(count)
    if not isinstance(answers, dict) or answers.keys() != set(numbers):
        raise ScoreError(
            _("The judge did not label exactly the %(count)s sentences that it was given.")
            % {"count": count}
        )
    return (answers[number] for number in numbers)
