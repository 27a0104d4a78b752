"""The questions and the reasons of a verdict group, read a batch at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog import keys
from reports.models import MetricResult
from reports.scope import ROWS_PER_QUERY, Scope
from runs.models import RunTask


class Text(NamedTuple):
    row_id: int
    scoring_id: int | None
    text: str


def _question_columns(task: RunTask) -> list[str]:
    inputs = task.columns_with(keys.Role.INPUT)
    if keys.QUERY in inputs:
        return [keys.QUERY]
    return [name for name in inputs if name != keys.RETRIEVED_CONTEXT]


def questions(scope: Scope) -> Iterator[Text]:
    seen: set[int] = set()
    for task, rows in scope.row_batches():
        columns = _question_columns(task)
        for row_id, values in rows.values_list("pk", "values"):
            if row_id not in seen:
                seen.add(row_id)
                yield Text(row_id, None, "\n".join(values.get(name, "") for name in columns))


def judged_with_failures(scope: Scope) -> list[MetricResult]:
    """Other metrics give reasons too, but those are fixed phrases."""
    return [
        each
        for each in scope.results
        if each.incorrect and each.metric.model and each.metric.model.kind == "generative"
    ]


def reasons(scope: Scope) -> Iterator[Text]:
    for result in judged_with_failures(scope):
        scoring = result.scoring
        cases = scoring.cases.incorrect(result.metric).filter(
            pk__lte=scope.frame.revision.last_case_id
        )
        row_ids = sorted(cases.values_list("row", flat=True))
        for start in range(0, len(row_ids), ROWS_PER_QUERY):
            some = row_ids[start : start + ROWS_PER_QUERY]
            details = scoring.details.filter(row__in=some).exclude(reason="").order_by("row_id")
            for row_id, reason in details.values_list("row", "reason"):
                yield Text(row_id, scoring.pk, reason)
