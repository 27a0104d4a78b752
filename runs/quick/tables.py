"""What a quick evaluation gives as files: the template, the questions and the result."""

from collections.abc import Iterable, Sequence

from catalog import keys
from catalog.imports import set_table
from runs.export import all_cases, case_records, scorings_of
from runs.models import QuickEvaluation, Run
from runs.quick import metrics

Table = tuple[Sequence[str], Iterable[Iterable[object]]]

RESULT_COLUMNS = (
    *("query", "llm_answer", "retrieval_context", "result", "success"),
    *("metric", "reason", "error"),
)
_TO_FILL_IN = list(metrics.HEADERS.values())


def template(quick: QuickEvaluation) -> Table:
    """A header alone, since an example row would be scored if it were left in."""
    read = (header for kind in quick.metric_kinds for header in metrics.headers_read_by(kind))
    return list(dict.fromkeys([keys.QUERY, *_TO_FILL_IN, *read])), []


def questions(quick: QuickEvaluation) -> Table:
    """The generated set, with blank columns for the answers beside the questions."""
    header, rows = set_table(quick.benchmark_set)
    blanks = [""] * len(_TO_FILL_IN)
    return [*header[:2], *_TO_FILL_IN, *header[2:]], ([*r[:2], *blanks, *r[2:]] for r in rows)


def result(run: Run) -> Table:
    lines = (
        [
            case.values.get(keys.QUERY),
            case.outputs.get(keys.RESPONSE),
            case.outputs.get(keys.RETRIEVED_CONTEXT),
            *(case.score, case.is_correct, case.scoring.metric.name, case.reason, case.error),
        ]
        for case in case_records(all_cases(scorings_of(run)))
    )
    return RESULT_COLUMNS, lines
