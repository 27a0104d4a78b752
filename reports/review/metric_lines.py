"""A metric's agreement with the marks, for each version and pooled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from reports.models import MetricResult
from reports.review.agreement import Agreement, MarkedScores
from reports.review.marks import Marks
from runs.models import RunMetric, RunVersion

# By meaning of the mark, and then by score.
Tallies = dict[bool | None, Counter[float | None]]
_MEANINGS = (True, False, None)


@dataclass
class Line:
    # None for all versions together.
    version: RunVersion | None
    now: Agreement
    best: Agreement | None
    # Left out: marked cases that have no score, and cells that could not be read.
    errored: int
    unreadable: int


def _line(version: RunVersion | None, metric: RunMetric, tallies: Tallies) -> Line:
    right, wrong = (
        {score: count for score, count in tallies[meaning].items() if score is not None}
        for meaning in (True, False)
    )
    scores = MarkedScores(right, wrong)
    return Line(
        version,
        now=scores.at(metric.pass_score),
        best=scores.best(metric.pass_score),
        errored=tallies[True][None] + tallies[False][None],
        unreadable=tallies[None].total(),
    )


def agreement_lines(results: Sequence[MetricResult], marks: Marks, last_case_id: int) -> list[Line]:
    """One for each version's result on one metric, and last the pooled one."""
    metric, lines = results[0].metric, []
    pooled: Tallies = {meaning: Counter() for meaning in _MEANINGS}
    for result in results:
        tallies = {each: marks.scores(result.scoring, each, last_case_id) for each in _MEANINGS}
        lines.append(_line(result.version, metric, tallies))
        for meaning, counts in tallies.items():
            pooled[meaning].update(counts)
    return [*lines, _line(None, metric, pooled)]
