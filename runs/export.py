"""Cases with all that belongs to them, for pages and exports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from catalog.keys import THINKING, Role
from catalog.models import BenchmarkSet, Row, RowMetadata
from runs.models import Case, CaseDetail, Fetch, Output, Run, Scoring

CASES_PER_QUERY = 2000
CASE_COLUMNS = ("task", "id", "version", "metric", "score", "success", "reason", "error")


@dataclass(slots=True)
class CaseRecord:
    scoring: Scoring
    row_id: int
    key: str
    # Inputs and references as the run had them, and the latest metadata.
    values: dict[str, str]
    metadata: dict[str, str]
    outputs: dict[str, Any]
    latency_ms: int | None
    score: float | None
    reason: str
    error: str
    raw_reply: str
    extras: dict[str, Any]
    # The cases that were read with it, so that more about them all takes one query.
    read_with: Sequence[tuple[int, int]]

    @property
    def is_correct(self) -> bool | None:
        return self.scoring.metric.is_correct(self.score)


def scorings_of(run: Run) -> list[Scoring]:
    scorings = Scoring.objects.filter(fetch__run=run).order_by("fetch", "metric__position", "pk")
    return list(scorings.prefetch_related("metric", "fetch__task", "fetch__version"))


def case_records(pairs: Iterable[tuple[Scoring, int]]) -> Iterator[CaseRecord]:
    """For each (scoring, row id) that has a case, in order. Five queries for each 2,000."""
    remaining = iter(pairs)
    while some := list(islice(remaining, CASES_PER_QUERY)):
        yield from _records(some)


def _by_pair(model: Any, owner: str, pairs: Iterable[tuple[int, int]], *fields: str) -> dict:
    owners, rows = map(set, zip(*pairs, strict=True))
    found = model.objects.filter(**{f"{owner}__in": owners}, row__in=rows)
    # In the unique index's order, or SQLite would scan all of a scoring's cases by their scores.
    found = found.order_by(f"{owner}_id", "row_id")
    return {(each[0], each[1]): each[2:] for each in found.values_list(owner, "row", *fields)}


def metadata_of(keys: Sequence[tuple[int, str]]) -> dict[tuple[int, str], dict[str, str]]:
    """The latest metadata by (benchmark set id, row key)."""
    set_ids, row_keys = {set_id for set_id, _key in keys}, {key for _set_id, key in keys}
    found = RowMetadata.objects.filter(benchmark_set__in=set_ids, key__in=row_keys)
    return {
        (s, key): values for s, key, values in found.values_list("benchmark_set", "key", "values")
    }


def _records(pairs: Sequence[tuple[Scoring, int]]) -> Iterator[CaseRecord]:
    cases = [(scoring.pk, row_id) for scoring, row_id in pairs]
    scores = _by_pair(Case, "scoring", cases, "score")
    details = _by_pair(CaseDetail, "scoring", cases, "reason", "error", "raw_reply", "extras")
    fetched = [(scoring.fetch_id, row_id) for scoring, row_id in pairs]
    outputs = _by_pair(Output, "fetch", fetched, "values", "latency_ms", "error")
    found = Row.objects.filter(pk__in={row_id for _scoring, row_id in pairs})
    rows = {each[0]: each[1:] for each in found.values_list("pk", "benchmark_set", "key", "values")}
    metadata = metadata_of([(set_id, key) for set_id, key, _values in rows.values()])
    for scoring, row_id in pairs:
        # A retry may have taken it back since the list was made.
        if (scoring.pk, row_id) not in scores or (scoring.fetch_id, row_id) not in outputs:
            continue
        set_id, key, values = rows[row_id]
        output, latency_ms, fetch_error = outputs[scoring.fetch_id, row_id]
        reason, error, raw_reply, extras = details.get((scoring.pk, row_id), ("", "", "", {}))
        yield CaseRecord(
            scoring=scoring,
            row_id=row_id,
            key=key,
            values=values,
            metadata=metadata.get((set_id, key), {}),
            outputs=output,
            latency_ms=latency_ms,
            score=scores[scoring.pk, row_id][0],
            reason=reason,
            error=error or fetch_error,
            raw_reply=raw_reply,
            extras=extras,
            read_with=cases,
        )


def all_cases(scorings: Sequence[Scoring]) -> Iterator[tuple[Scoring, int]]:
    """Row by row within each fetch, read in short queries so that no cursor stays open."""
    by_fetch: dict[Fetch, list[Scoring]] = defaultdict(list)
    for scoring in scorings:
        by_fetch[scoring.fetch].append(scoring)
    for fetch, its_scorings in by_fetch.items():
        row_ids = [0]
        outputs = fetch.outputs.order_by("row_id").values_list("row", flat=True)
        while row_ids := list(outputs.filter(row__gt=row_ids[-1])[:CASES_PER_QUERY]):
            yield from ((scoring, row_id) for row_id in row_ids for scoring in its_scorings)


def extend_header(names: Iterable[str], taken: Sequence[str], prefix: str) -> list[str]:
    """A column that shares its name with an earlier one says where it is from."""
    header = list(taken)
    for name in names:
        while name in header:
            name = f"{prefix}.{name}"
        header.append(name)
    return header


def case_table(
    scorings: Sequence[Scoring], pairs: Iterable[tuple[Scoring, int]] | None = None
) -> tuple[list[str], Iterator[list[Any]]]:
    """The header and a line for each case: all those of `scorings`, or only `pairs`."""
    fetches = list(dict.fromkeys(scoring.fetch for scoring in scorings))
    columns = row_columns(fetches)
    output_keys = output_columns(fetches)
    extra_keys = list(dict.fromkeys(key for each in scorings for key in _extra_keys(each)))
    header = extend_header(columns, CASE_COLUMNS, "row")
    header = extend_header([*output_keys, "latency_ms"], header, "output")
    header = extend_header(extra_keys, header, "metric")

    def line(case: CaseRecord) -> list[Any]:
        fetch, cells = case.scoring.fetch, case.metadata | case.values
        return [
            *(fetch.task.name, case.key, fetch.version.name, case.scoring.metric.name),
            *(case.score, case.is_correct, case.reason, case.error),
            *map(cells.get, columns),
            *map(case.outputs.get, output_keys),
            case.latency_ms,
            *map(case.extras.get, extra_keys),
        ]

    return header, map(line, case_records(all_cases(scorings) if pairs is None else pairs))


def output_columns(fetches: Sequence[Fetch]) -> list[str]:
    mapped = (key for fetch in fetches for key in fetch.output_keys)
    return list(dict.fromkeys([*mapped, THINKING]))


def row_columns(fetches: Sequence[Fetch]) -> list[str]:
    """The run's columns, and the metadata columns that its sets have gained since."""
    tasks = dict.fromkeys(fetch.task for fetch in fetches)
    sets = BenchmarkSet.objects.filter(pk__in=[task.benchmark_set_id for task in tasks])
    kept = (Role.INPUT, Role.REFERENCE, Role.METADATA)
    names = [name for task in tasks for name in task.columns_with(*kept)]
    names += [name for each in sets for name in each.columns_with(Role.METADATA)]
    return list(dict.fromkeys(names))


def _extra_keys(scoring: Scoring) -> list[str]:
    """Cases of one metric have the same result columns, so a few show them all."""
    some = scoring.details.filter(error="").values_list("extras", flat=True)[:50]
    return [key for extras in some for key in extras]
