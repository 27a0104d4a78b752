"""A judge's levels: the labels it may give, and what each is worth."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator

from catalog.keys import ACCEPTED_RESPONSES, EXPECTED_RESPONSE
from catalog.metrics.options import Options, RequiredText, Text, option
from catalog.metrics.scorers import JudgeScorer, ScoreError
from catalog.metrics.values import nfc
from catalog.text import storable
from catalog.translation import gettext as _
from catalog.translation import gettext_noop


class Level(Options):
    label: RequiredText = option(gettext_noop("Label"), gettext_noop("What the model answers."))
    score: float = option(
        gettext_noop("Score"), gettext_noop("What the label is worth, from 0 to 1."), ge=0, le=1
    )
    description: Text = option(
        gettext_noop("Description"), gettext_noop("When the model should choose this label."), ""
    )

    @property
    def complement(self) -> float:
        return round(1 - self.score, 12)


class ItemLevel(Level):
    counted: bool = option(
        gettext_noop("Counted"),
        gettext_noop("Items with an uncounted label affect the score only if there are no others."),
        True,
    )


def label_key(label: str) -> str:
    """Models vary the case of a label, and write its underscores as spaces."""
    return nfc(label).strip().casefold().replace("_", " ")


def check_distinct(labels: Iterable[str]) -> None:
    seen = set()
    for label in labels:
        if label_key(label) in seen:
            raise ValueError(_("“%(label)s” is given twice.") % {"label": label})
        seen.add(label_key(label))


def _check_levels(levels: list[Level]) -> list[Level]:
    if len({level.score for level in levels}) < 2:
        raise ValueError(_("A rubric needs at least two levels with different scores."))
    check_distinct(level.label for level in levels)
    return levels


Levels = Annotated[list[Level], AfterValidator(_check_levels)]
ItemLevels = Annotated[list[ItemLevel], AfterValidator(_check_levels)]


def rubric_option(default: Any) -> Any:
    return option(
        gettext_noop("Rubric"),
        gettext_noop("The labels that the model may give, each with its score."),
        default,
    )


class Rubric:
    def __init__(self, levels: list[Level]) -> None:
        self.levels = {label_key(level.label): level for level in levels}
        self.labels = [level.label for level in levels]
        self.schema = {"type": "string", "enum": self.labels}
        # The scores stay out of the prompt: the model judges, and the table scores.
        self.text = "Labels:\n" + "\n".join(
            f"- {level.label}: {level.description}".removesuffix(": ") for level in levels
        )

    def level(self, label: Any) -> Level:
        if label is None:
            raise ScoreError(_("The judge gave no label."))
        if level := self.levels.get(label_key(str(label))):
            return level
        raise ScoreError(
            _("The judge answered “%(label)s”, which is not one of: %(labels)s.")
            % {"label": storable(str(label)[:80]), "labels": ", ".join(self.labels)}
        )


class RubricJudge(JudgeScorer):
    def __init__(self, levels: list[Level], inputs: tuple[str, ...]) -> None:
        self.rubric = Rubric(levels)
        self.inputs = inputs
        self.optional_inputs = (ACCEPTED_RESPONSES,) if EXPECTED_RESPONSE in inputs else ()
