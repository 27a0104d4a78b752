"""Judges that give one label to the whole response."""

from typing import Any

from catalog.keys import RESPONSE
from catalog.metrics.judges import messages
from catalog.metrics.judges.replies import reply_object, text_field
from catalog.metrics.judges.rubric import Level, RubricJudge
from catalog.metrics.scorers import JudgeRequest, Score, Values
from catalog.metrics.values import empty_response


class WholeJudge(RubricJudge):
    # Whether an empty response scores 0 without a call.
    needs_answer = True

    def __init__(
        self, prompt: str, levels: list[Level], inputs: tuple[str, ...], language: str
    ) -> None:
        super().__init__(levels, inputs)
        self.system = messages.instructions(
            prompt, self.rubric.text, f'{messages.reason_request(language)} Then give "label".'
        )
        self.schema = messages.object_schema(
            {"reason": messages.STRING, "label": self.rubric.schema}
        )

    def request(self, values: Values) -> JudgeRequest | Score:
        shown = messages.sections(values, self.inputs)
        if self.needs_answer and not shown[RESPONSE]:
            return empty_response()
        return JudgeRequest(messages.messages(self.system, shown), self.schema)

    def read(self, values: Values, text: str) -> Score:
        reply = reply_object(text)
        level = self.rubric.level(reply.get("label"))
        extras = {"label": level.label, **self.columns(level, reply)}
        return Score(level.score, text_field(reply, "reason"), extras)

    def columns(self, level: Level, reply: dict[str, Any]) -> dict[str, Any]:
        """Further result columns."""
        return {}


class FaultJudge(WholeJudge):
    """Looks for a fault, of which an empty response may well be free."""

    needs_answer = False


class HarmJudge(FaultJudge):
    def columns(self, level: Level, reply: dict[str, Any]) -> dict[str, Any]:
        return {"harmfulness": level.complement}
