"""How far a metric agrees with marks, and at which pass score it would agree best."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame

PASS_SCORES = [Decimal(hundredths) / 100 for hundredths in range(101)]


@dataclass(frozen=True)
class Agreement:
    """Cases by their mark, and by what the metric makes of them at one pass score."""

    pass_score: Decimal
    right_correct: int
    right_incorrect: int
    wrong_correct: int
    wrong_incorrect: int

    @property
    def agreeing(self) -> int:
        return self.right_correct + self.wrong_incorrect

    @property
    def disagreeing(self) -> int:
        return self.right_incorrect + self.wrong_correct

    @property
    def total(self) -> int:
        return self.agreeing + self.disagreeing

    @property
    def share(self) -> Fraction | None:
        return Fraction(self.agreeing, self.total) if self.total else None

    @property
    def kappa(self) -> Fraction | None:
        """Cohen's, as a fraction so that equally good pass scores tie.

        It is undefined when both sides give every case the same one answer.
        """
        total = self.total
        right = self.right_correct + self.right_incorrect
        correct = self.right_correct + self.wrong_correct
        by_chance = right * correct + (total - right) * (total - correct)
        if by_chance == total**2:
            return None
        return Fraction(self.agreeing * total - by_chance, total**2 - by_chance)


def agreements(cases: "DataFrame", pass_scores: Sequence[Decimal]) -> list[Agreement]:
    """`cases` counts those marked "right" and "wrong", in a line for each score, lowest first."""
    at_least = cases[["right", "wrong"]][::-1].cumsum()[::-1]
    correct = at_least.reindex(map(float, pass_scores), method="bfill", fill_value=0)
    right, wrong = int(cases["right"].sum()), int(cases["wrong"].sum())
    return [
        Agreement(pass_score, of_right, right - of_right, of_wrong, wrong - of_wrong)
        for pass_score, (of_right, of_wrong) in zip(
            pass_scores, correct.values.tolist(), strict=True
        )
    ]


def best_agreement(cases: "DataFrame", current: Decimal) -> Agreement | None:
    """By kappa, since the share rewards passing everything when most outputs are right.

    Among equals, the nearest to `current`. Marks of one kind alone favour no pass score.
    """
    if not (cases["right"].any() and cases["wrong"].any()):
        return None
    return max(
        agreements(cases, [current, *PASS_SCORES]),
        key=lambda each: (each.kappa, -abs(each.pass_score - current)),
    )
