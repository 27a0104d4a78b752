"""Whether a part of the rows holds clearly more than its share of the marked ones.

Rows are the unit, since the cases of one row tend to fail together.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

# The chance of any false finding, over all parts tried: one side of the usual 5%.
SIGNIFICANCE = 0.025
MIN_ROWS = 5
MIN_MARKED = 3
# In a million rows any difference is significant, so it must also be large.
MIN_RATE_RATIO = 2
MIN_SHARE_OF_MARKED = 0.2


class Part(NamedTuple):
    """A part's rows and how many are marked, and the same of the whole that it lies in."""

    marked: int
    rows: int
    all_marked: int
    all_rows: int

    @property
    def is_testable(self) -> bool:
        """Decided by size alone, so that the correction does not depend on the outcome."""
        return MIN_ROWS <= self.rows < self.all_rows

    def is_far_over_its_share(self, marked_anywhere: int) -> bool:
        other_marked, other_rows = self.all_marked - self.marked, self.all_rows - self.rows
        return (
            self.marked >= max(MIN_MARKED, MIN_SHARE_OF_MARKED * marked_anywhere)
            and self.marked * other_rows >= MIN_RATE_RATIO * other_marked * self.rows
        )


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def log_chance(part: Part) -> float:
    """The logarithm of Fisher's one-sided p. It is 0 for a part at or under its share."""
    marked, rows, all_marked, all_rows = part
    if marked * all_rows <= all_marked * rows:
        return 0.0
    unmarked = all_rows - all_marked
    first = _log_choose(all_marked, marked) + _log_choose(unmarked, rows - marked)
    term = total = 1.0
    for count in range(marked, min(rows, all_marked)):
        term *= (all_marked - count) * (rows - count) / (count + 1) / (unmarked - rows + count + 1)
        total += term
        if term < total * 1e-16:
            break
    return first - _log_choose(all_rows, rows) + math.log(total)


def significant(parts: Sequence[Part]) -> list[int]:
    """The places of the parts over their share by Bonferroni's rule, the surest first."""
    chances = {at: log_chance(part) for at, part in enumerate(parts) if part.is_testable}
    limit = math.log(SIGNIFICANCE / max(len(chances), 1))
    return sorted((at for at in chances if chances[at] <= limit), key=chances.__getitem__)


def gatherings(parts: Sequence[Part], marked_anywhere: int) -> list[int]:
    """Those of the significant parts whose excess is large enough to act on."""
    return [at for at in significant(parts) if parts[at].is_far_over_its_share(marked_anywhere)]
