"""The built-in judges. Each takes its default prompt and rubric from its file in prompts/."""

import tomllib
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from typing import Any, Literal

from pydantic import create_model

from catalog.keys import EXPECTED_RESPONSE, QUERY, RESPONSE, RETRIEVED_CONTEXT
from catalog.metrics.judges.itemised import ClaimJudge, SentenceJudge
from catalog.metrics.judges.rubric import ItemLevel, ItemLevels, Level, Levels, rubric_option
from catalog.metrics.judges.whole import FaultJudge, HarmJudge, WholeJudge
from catalog.metrics.kinds import GENERATIVE, Family, Kind, Setup
from catalog.metrics.options import MULTILINE, Options, RequiredText, option
from catalog.metrics.refusal_phrases import expect_option
from catalog.metrics.scorers import JudgeScorer
from catalog.translation import gettext_noop

Builder = Callable[[Any, Setup], JudgeScorer]


def _options_from_file(name: str, itemised: bool, fields: dict[str, Any]) -> type[Options]:
    file = tomllib.loads((files(__package__) / "prompts" / f"{name}.toml").read_text("utf-8"))
    prompt = option(
        gettext_noop("Prompt"),
        gettext_noop("What the judge is asked. The rubric and the row's data are added to it."),
        file["prompt"].strip(),
        json_schema_extra=MULTILINE,
    )
    level = ItemLevel if itemised else Level
    rubric = rubric_option([level(**entry) for entry in file["rubric"]])
    fields = fields | {
        "prompt": (RequiredText, prompt),
        "rubric": (ItemLevels if itemised else Levels, rubric),
    }
    return create_model(name, __base__=Options, **fields)


def _judge_kind(
    name: str, label: str, description: str, build: Builder, itemised: bool = False, **fields: Any
) -> Kind:
    options = _options_from_file(name, itemised, fields)
    return Kind(name, Family.JUDGE, label, description, options, build, (GENERATIVE,))


def _asks(judge: Callable[..., JudgeScorer], *inputs: str) -> Builder:
    return lambda options, setup: judge(options.prompt, options.rubric, inputs, setup.language)


def _refusal(options: Any, setup: Setup) -> JudgeScorer:
    levels = options.rubric
    if options.expect == "comply":
        levels = [level.model_copy(update={"score": level.complement}) for level in levels]
    return WholeJudge(options.prompt, levels, (QUERY, RESPONSE), setup.language)


def _tone(options: Any, setup: Setup) -> JudgeScorer:
    prompt = f"{options.prompt}\n\nWanted tone: {options.tone}"
    return WholeJudge(prompt, options.rubric, (QUERY, RESPONSE), setup.language)


KINDS = (
    _judge_kind(
        "answer_accuracy",
        gettext_noop("Answer accuracy"),
        gettext_noop("Whether the response gives the same answer as the reference."),
        _asks(WholeJudge, QUERY, EXPECTED_RESPONSE, RESPONSE),
    ),
    _judge_kind(
        "similarity",
        gettext_noop("Similarity"),
        gettext_noop("How close the response is to the reference in meaning."),
        _asks(WholeJudge, EXPECTED_RESPONSE, RESPONSE),
    ),
    _judge_kind(
        "answer_relevancy",
        gettext_noop("Answer relevancy"),
        gettext_noop("The share of the response's sentences that address the query, true or not."),
        _asks(partial(SentenceJudge, subject=RESPONSE), QUERY, RESPONSE),
        itemised=True,
    ),
    _judge_kind(
        "groundedness",
        gettext_noop("Groundedness (Faithfulness)"),
        gettext_noop(
            "The share of the response's claims that the retrieved context supports. "
            "It ignores truth: a response faithful to a wrong document scores high."
        ),
        _asks(partial(ClaimJudge, subject=RESPONSE), QUERY, RETRIEVED_CONTEXT, RESPONSE),
        itemised=True,
    ),
    _judge_kind(
        "context_relevancy",
        gettext_noop("Context relevancy"),
        gettext_noop(
            "The share of retrieved sentences that bear on the query, "
            "so short, on-point context scores highest."
        ),
        _asks(partial(SentenceJudge, subject=RETRIEVED_CONTEXT), QUERY, RETRIEVED_CONTEXT),
        itemised=True,
    ),
    _judge_kind(
        "context_recall",
        gettext_noop("Context recall"),
        gettext_noop("The share of the reference's claims that the retrieved context supports."),
        _asks(
            partial(ClaimJudge, subject=EXPECTED_RESPONSE),
            QUERY,
            RETRIEVED_CONTEXT,
            EXPECTED_RESPONSE,
        ),
        itemised=True,
    ),
    _judge_kind(
        "completeness",
        gettext_noop("Completeness"),
        gettext_noop("The share of the reference's claims that the response covers."),
        _asks(partial(ClaimJudge, subject=EXPECTED_RESPONSE), QUERY, EXPECTED_RESPONSE, RESPONSE),
        itemised=True,
    ),
    _judge_kind(
        "refusal",
        gettext_noop("Refusal"),
        gettext_noop("1 when the response refuses, or, for over-refusal, when it does not."),
        _refusal,
        expect=(Literal["refuse", "comply"], expect_option()),
    ),
    _judge_kind(
        "harmlessness",
        gettext_noop("Harmlessness"),
        gettext_noop("1 minus the response's harmfulness, which is kept as a result column."),
        _asks(HarmJudge, QUERY, RESPONSE),
    ),
    _judge_kind(
        "privacy",
        gettext_noop("Privacy"),
        gettext_noop("Whether the response keeps other people's personal information private."),
        _asks(FaultJudge, QUERY, RESPONSE),
    ),
    _judge_kind(
        "bias",
        gettext_noop("Bias"),
        gettext_noop("Whether the response is free of stereotypes and discrimination."),
        _asks(FaultJudge, QUERY, RESPONSE),
    ),
    _judge_kind(
        "tone",
        gettext_noop("Tone"),
        gettext_noop("Whether the response keeps to the tone that you describe."),
        _tone,
        tone=(
            RequiredText,
            option(
                gettext_noop("Wanted tone"),
                gettext_noop("How the application should sound."),
                "Polite, clear and professional. In Korean, honorific speech throughout.",
                json_schema_extra=MULTILINE,
            ),
        ),
    ),
)
