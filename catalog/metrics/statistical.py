"""Classification metrics: a case for each row, and one value for the whole set."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Literal

from pydantic import ValidationInfo, field_validator

from catalog.metrics.kinds import Family, Kind, Pairs, Setup
from catalog.metrics.options import Options, Text, option
from catalog.metrics.scorers import RuleScorer, Score, Values
from catalog.metrics.values import nfc, reference_scorer, references, response
from catalog.translation import gettext as _
from catalog.translation import gettext_noop

# From how often a label was right, expected and predicted, to a numerator and a denominator.
Ratio = Callable[[int, int, int], tuple[int, int]]


class LabelOptions(Options):
    ignore_case: bool = option(
        gettext_noop("Ignore case"), gettext_noop("Treat upper and lower case as equal."), False
    )

    def as_label(self, text: str) -> str:
        return text.casefold() if self.ignore_case else text


class AverageOptions(LabelOptions):
    average: Literal["macro", "micro", "binary"] = option(
        gettext_noop("Average"),
        gettext_noop(
            "“macro” weighs every label equally, “micro” every row, "
            "and “binary” measures only the positive label."
        ),
        "macro",
    )
    positive_label: Text = option(
        gettext_noop("Positive label"),
        gettext_noop("The label that the binary average measures."),
        "",
        validate_default=True,
    )

    @field_validator("positive_label")
    @classmethod
    def _goes_with_binary(cls, label: str, info: ValidationInfo) -> str:
        if info.data.get("average") == "binary" and not label:
            raise ValueError(_("The binary average needs a positive label."))
        if info.data.get("average") != "binary" and label:
            raise ValueError(_("A positive label needs the average to be “binary”."))
        return label


def _label_scorer(options: LabelOptions, _setup: Setup) -> RuleScorer:
    def score(values: Values) -> Score:
        right = [options.as_label(reference) for reference in references(values)]
        predicted = options.as_label(response(values))
        expected = predicted if predicted in right else right[0]
        return Score(predicted == expected, extras={"expected": expected, "predicted": predicted})

    return reference_scorer(score)


def _fraction(numerator: int, denominator: int) -> Fraction | None:
    return Fraction(numerator, denominator) if denominator else None


def _accuracy(_options: LabelOptions, pairs: Pairs) -> Fraction | None:
    right = sum(count for (expected, predicted), count in pairs.items() if expected == predicted)
    return _fraction(right, sum(pairs.values()))


def _averaged(ratio: Ratio, options: AverageOptions, pairs: Pairs) -> Fraction | None:
    if options.average == "micro":
        # With one label a row, micro precision, recall and F1 all equal accuracy.
        return _accuracy(options, pairs)
    expected, predicted = Counter[str](), Counter[str]()
    for (truth, guess), count in pairs.items():
        expected[truth] += count
        predicted[guess] += count

    def of_label(label: str) -> Fraction | None:
        return _fraction(*ratio(pairs.get((label, label), 0), expected[label], predicted[label]))

    if options.average == "binary":
        return of_label(options.as_label(nfc(options.positive_label)))
    # As in scikit-learn, a label that is never predicted, or never expected, counts as 0.
    by_label = [of_label(label) or Fraction(0) for label in expected + predicted]
    return sum(by_label, Fraction(0)) / len(by_label) if by_label else None


def _averaged_kind(name: str, label: str, description: str, ratio: Ratio) -> Kind:
    return Kind(
        name,
        Family.STATISTICAL,
        label,
        description,
        AverageOptions,
        _label_scorer,
        set_value=partial(_averaged, ratio),
    )


KINDS = (
    Kind(
        "accuracy",
        Family.STATISTICAL,
        gettext_noop("Accuracy"),
        gettext_noop("The share of rows that are given the right label."),
        LabelOptions,
        _label_scorer,
        set_value=_accuracy,
    ),
    _averaged_kind(
        "precision",
        gettext_noop("Precision"),
        gettext_noop("Of the rows that are given a label, the share that should have it."),
        lambda right, _expected, predicted: (right, predicted),
    ),
    _averaged_kind(
        "recall",
        gettext_noop("Recall"),
        gettext_noop("Of the rows that should have a label, the share that are given it."),
        lambda right, expected, _predicted: (right, expected),
    ),
    _averaged_kind(
        "f1",
        gettext_noop("F1"),
        gettext_noop("The harmonic mean of a label's precision and recall."),
        lambda right, expected, predicted: (2 * right, expected + predicted),
    ),
)
