"""Two versions on the same cases: where they differ, and whether that could be chance."""

import math
from collections.abc import Sequence, Set
from dataclasses import astuple, dataclass
from typing import NamedTuple

SIGNIFICANCE = 0.05
# Up to here whole numbers are quick, and give the nearest float.
_WHOLE_NUMBER_PAIRS = 500


class Outcomes(NamedTuple):
    """The rows that one version got right and wrong on one metric. Errors are in neither."""

    correct: Set[int]
    incorrect: Set[int]


@dataclass(frozen=True)
class Cells:
    only_a: int = 0
    only_b: int = 0
    both_correct: int = 0
    both_incorrect: int = 0

    def __add__(self, other: "Cells") -> "Cells":
        return Cells(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def conflicting(self) -> int:
        return self.only_a + self.only_b

    @property
    def paired(self) -> int:
        return self.conflicting + self.both_correct + self.both_incorrect

    @property
    def p_value(self) -> float:
        return mcnemar(self.only_a, self.only_b)

    def swapped(self) -> "Cells":
        return Cells(self.only_b, self.only_a, self.both_correct, self.both_incorrect)


def split(a: Outcomes, b: Outcomes) -> Cells:
    return Cells(
        only_a=len(a.correct & b.incorrect),
        only_b=len(a.incorrect & b.correct),
        both_correct=len(a.correct & b.correct),
        both_incorrect=len(a.incorrect & b.incorrect),
    )


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided test: how often a fair coin splits the conflicts at least so unevenly."""
    n, fewer = only_a + only_b, min(only_a, only_b)
    if abs(only_a - only_b) <= 1:
        return 1.0
    if n <= _WHOLE_NUMBER_PAIRS:
        return sum(math.comb(n, k) for k in range(fewer + 1)) / 2 ** (n - 1)
    # The tail as a multiple of its largest term. The terms shrink fast, so few are needed.
    multiple = term = 1.0
    for k in range(fewer, 0, -1):
        term *= k / (n - k + 1)
        multiple += term
        if term < 1e-18:
            break
    log_ways = math.lgamma(n + 1) - math.lgamma(fewer + 1) - math.lgamma(n - fewer + 1)
    return min(1.0, math.exp(log_ways - (n - 1) * math.log(2) + math.log(multiple)))


def holm(p_values: Sequence[float]) -> list[float]:
    """The values corrected for having been tested together, in the same order."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[index])
        corrected[index] = min(1.0, highest)
    return corrected
