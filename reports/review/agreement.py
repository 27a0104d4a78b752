"""How far a metric agrees with marks, and at which pass score it would agree best."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate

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
        """Cohen's. It is undefined when both sides give every case the same one answer."""
        total = self.total
        right = self.right_correct + self.right_incorrect
        correct = self.right_correct + self.wrong_correct
        by_chance = right * correct + (total - right) * (total - correct)
        if by_chance == total**2:
            return None
        return Fraction(self.agreeing * total - by_chance, total**2 - by_chance)


class _Scores:
    def __init__(self, counts: Mapping[float, int]) -> None:
        self._scores = sorted(counts)
        self._below = [0, *accumulate(counts[score] for score in self._scores)]
        self.total = self._below[-1]

    def split(self, pass_score: Decimal) -> tuple[int, int]:
        """How many are correct, and how many incorrect."""
        incorrect = self._below[bisect_left(self._scores, float(pass_score))]
        return self.total - incorrect, incorrect


class MarkedScores:
    """From the number of cases with each score, among those marked right and those marked wrong."""

    def __init__(self, right: Mapping[float, int], wrong: Mapping[float, int]) -> None:
        self._right, self._wrong = _Scores(right), _Scores(wrong)

    def at(self, pass_score: Decimal) -> Agreement:
        return Agreement(pass_score, *self._right.split(pass_score), *self._wrong.split(pass_score))

    def best(self, current: Decimal) -> Agreement | None:
        """By kappa, since the share rewards passing everything when most outputs are right.

        Among equals, the nearest to `current`. Marks of one kind alone favour no pass score.
        """
        if not (self._right.total and self._wrong.total):
            return None
        return max(
            map(self.at, [current, *PASS_SCORES]),
            key=lambda each: (each.kappa, -abs(each.pass_score - current)),
        )
