"""The user's own criterion, judged by a generative or a decision model."""

import contextlib
import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ValidationInfo, field_validator, model_validator

from catalog.keys import QUERY, RESPONSE
from catalog.metrics.judges import messages
from catalog.metrics.judges.replies import final_answer, text_field
from catalog.metrics.judges.rubric import (
    Level,
    Levels,
    RubricJudge,
    check_distinct,
    label_key,
    rubric_option,
)
from catalog.metrics.judges.whole import FaultJudge
from catalog.metrics.kinds import DECISION, GENERATIVE, Family, Kind, Setup
from catalog.metrics.options import MULTILINE, Options, RequiredText, Text, TextList, option
from catalog.metrics.scorers import JudgeRequest, JudgeScorer, Score, ScoreError, Values
from catalog.text import storable
from catalog.translation import gettext as _
from catalog.translation import gettext_noop

_RESERVED_COLUMNS = frozenset({"reason", "label", "items"})
_SPEAKERS = {QUERY: "user", RESPONSE: "assistant"}
_DECORATION = " \t.\"'`*"


def _comma_separated(choices: Any) -> Any:
    """A suite file may give the choices as a list."""
    if not isinstance(choices, list):
        return choices
    if any("," in str(choice) for choice in choices):
        raise ValueError(_("A choice cannot contain a comma."))
    return ", ".join(map(str, choices))


class Column(Options):
    name: RequiredText = option(gettext_noop("Name"), gettext_noop("The column's heading."))
    type: Literal["text", "number", "choice"] = option(
        gettext_noop("Type"), gettext_noop("What the column holds."), "text"
    )
    choices: Annotated[Text, BeforeValidator(_comma_separated)] = option(
        gettext_noop("Choices"), gettext_noop("For a choice column, separated by commas."), ""
    )
    description: Text = option(
        gettext_noop("Description"), gettext_noop("What the model should put in it."), ""
    )

    @property
    def choice_list(self) -> list[str]:
        return [choice.strip() for choice in self.choices.split(",") if choice.strip()]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if label_key(self.name) in _RESERVED_COLUMNS:
            raise ValueError(_("A column cannot be named “%(name)s”.") % {"name": self.name})
        if (self.type == "choice") != bool(self.choice_list):
            raise ValueError(_("A choice column needs choices, and other columns take none."))
        check_distinct(self.choice_list)
        return self


class CustomOptions(Options):
    criterion: RequiredText = option(
        gettext_noop("Criterion"),
        gettext_noop("What the model should judge, in your own words."),
        json_schema_extra=MULTILINE,
    )
    rubric: Levels = rubric_option(
        [
            Level(label="pass", score=1, description="Meets the criterion."),
            Level(label="fail", score=0, description="Does not meet the criterion."),
        ]
    )
    inputs: TextList = option(
        gettext_noop("Inputs"),
        gettext_noop(
            "What the model sees: any of query, retrieved_context, reference_context, "
            "expected_response and response."
        ),
        [QUERY, RESPONSE],
        json_schema_extra={"choices": list(messages.JUDGE_INPUTS)},
    )
    columns: list[Column] = option(
        gettext_noop("Extra result columns"),
        gettext_noop("What else a generative model reports for each case, such as a risk level."),
        [],
    )
    as_conversation: bool = option(
        gettext_noop("Send as a conversation"),
        gettext_noop(
            "For a decision model with its own prompt template, such as a guard model: "
            "send only the query and the response, as the user's and the assistant's turns."
        ),
        False,
    )

    @field_validator("inputs")
    @classmethod
    def _standard_keys(cls, inputs: list[str]) -> list[str]:
        if not inputs or not set(inputs) <= set(messages.JUDGE_INPUTS):
            raise ValueError(
                _("Choose one or more of: %(keys)s.") % {"keys": ", ".join(messages.JUDGE_INPUTS)}
            )
        return sorted(set(inputs), key=messages.JUDGE_INPUTS.index)

    @field_validator("columns")
    @classmethod
    def _distinct_names(cls, columns: list[Column]) -> list[Column]:
        check_distinct(column.name for column in columns)
        return columns

    @field_validator("as_conversation")
    @classmethod
    def _has_only_turns(cls, chosen: bool, info: ValidationInfo) -> bool:
        if chosen and not set(info.data.get("inputs", ())) <= _SPEAKERS.keys():
            raise ValueError(_("A conversation can hold only the query and the response."))
        return chosen


def _column_schema(column: Column) -> dict[str, Any]:
    if column.type == "choice":
        return {"type": "string", "enum": column.choice_list}
    return {"type": "number"} if column.type == "number" else messages.STRING


def _column_value(column: Column, reply: dict[str, Any]) -> Any:
    value = reply.get(column.name)
    if column.type == "text":
        return text_field(reply, column.name)
    if column.type == "number" and isinstance(value, int | float) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError):
            if math.isfinite(value):
                return value if abs(value) < 2**53 else float(value)
    for choice in column.choice_list:
        if value is not None and label_key(choice) == label_key(str(value)):
            return choice
    raise ScoreError(_("The judge gave no valid value for “%(name)s”.") % {"name": column.name})


class _CriterionJudge(FaultJudge):
    def __init__(self, options: CustomOptions, language: str) -> None:
        self.extra_columns = options.columns
        paragraphs = [f"Judge the data by this criterion:\n{options.criterion}"]
        for column in options.columns:
            holds = f"one of {column.choices}" if column.choices else column.type
            paragraphs.append(f'Also give "{column.name}" ({holds}). {column.description}'.strip())
        super().__init__("\n\n".join(paragraphs), options.rubric, tuple(options.inputs), language)
        extra = {column.name: _column_schema(column) for column in options.columns}
        self.schema = messages.object_schema(self.schema["properties"] | extra)

    def columns(self, level: Level, reply: dict[str, Any]) -> dict[str, Any]:
        return {column.name: _column_value(column, reply) for column in self.extra_columns}


class _DecisionJudge(RubricJudge):
    def __init__(self, options: CustomOptions) -> None:
        super().__init__(options.rubric, tuple(options.inputs))
        self.as_conversation = options.as_conversation
        self.system = messages.instructions(
            options.criterion, self.rubric.text, "Reply with one label and nothing else."
        )

    def request(self, values: Values) -> JudgeRequest:
        shown = messages.sections(values, self.inputs)
        if not self.as_conversation:
            return JudgeRequest(messages.messages(self.system, shown), None)
        # Chat templates want the user to speak first, so a lone text goes in that turn.
        turns = zip(_SPEAKERS.values(), shown.values(), strict=False)
        return JudgeRequest([{"role": role, "content": text} for role, text in turns], None)

    def read(self, values: Values, text: str) -> Score:
        """Guard models give the label on the first line, and its categories below."""
        first, *rest = final_answer(text).splitlines() or [""]
        exact = self.rubric.levels.get(label_key(first))
        level = exact or self.rubric.level(first.strip(_DECORATION) or None)
        if any(
            self.rubric.levels.get(label_key(line.strip(_DECORATION)), level) is not level
            for line in rest
        ):
            raise ScoreError(_("The model gave more than one label."))
        extras = {"label": level.label}
        if detail := " ".join(rest).strip():
            extras["detail"] = storable(detail[:200])
        return Score(level.score, extras=extras)


def _custom(options: CustomOptions, setup: Setup) -> JudgeScorer:
    if setup.model_kind == DECISION:
        return _DecisionJudge(options)
    return _CriterionJudge(options, setup.language)


KINDS = (
    Kind(
        "custom",
        Family.CUSTOM,
        gettext_noop("Custom"),
        gettext_noop(
            "Your own criterion and rubric. A generative model gives a label, a reason and any "
            "extra columns; a decision model gives only a label."
        ),
        CustomOptions,
        _custom,
        (GENERATIVE, DECISION),
    ),
)
