"""A metric's agreement with the marks, for each version and pooled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reports.models import MetricResult
from reports.review.agreement import Agreement, agreements, best_agreement
from reports.review.marks import Marks
from runs.models import RunMetric, RunVersion

if TYPE_CHECKING:
    from pandas import DataFrame

_MEANINGS = {"right": True, "wrong": False, "unreadable": None}


@dataclass
class Line:
    # None for all versions together.
    version: RunVersion | None
    now: Agreement
    best: Agreement | None
    # Left out: marked cases that have no score, and cells that could not be read.
    errored: int
    unreadable: int


def _line(version: RunVersion | None, metric: RunMetric, counted: "DataFrame") -> Line:
    # Grouping leaves out the errors, which have no score.
    by_score = counted.groupby("score")[["right", "wrong"]].sum()
    errors = counted[counted["score"].isna()]
    return Line(
        version,
        now=agreements(by_score, [metric.pass_score])[0],
        best=best_agreement(by_score, metric.pass_score),
        errored=int(errors["right"].sum() + errors["wrong"].sum()),
        unreadable=int(counted["unreadable"].sum()),
    )


def agreement_lines(results: Sequence[MetricResult], marks: Marks, last_case_id: int) -> list[Line]:
    """One for each version's result on one metric, and last the pooled one."""
    from pandas import DataFrame

    records = [
        {"result": result.pk, "score": score, **dict.fromkeys(_MEANINGS, 0), mark: cases}
        for result in results
        for mark, meaning in _MEANINGS.items()
        for score, cases in marks.scores(result.scoring, meaning, last_case_id)
    ]
    counted = DataFrame(records, columns=["result", "score", *_MEANINGS]).astype({"score": float})
    metric = results[0].metric
    lines = [_line(each.version, metric, counted[counted["result"] == each.pk]) for each in results]
    return [*lines, _line(None, metric, counted)]
