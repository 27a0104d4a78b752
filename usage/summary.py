"""Reading a run's calls once, and storing what its usage pages need."""

import heapq
from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, repeat
from typing import Any

from django.db import transaction

from runs.models import Case, Fetch, Run, RunVersion
from usage import posting
from usage.distribution import describe
from usage.models import Summary
from usage.rows import Measure, time_pages, token_pages
from usage.stamps import is_at_rest, lock_if_unchanged, recounts_of, stamp_of
from usage.tallies import added, tally_run

LARGEST_ROWS = 5


class _Gathered:
    """One measure over a version's rows. Its size follows the distinct amounts, not the rows."""

    def __init__(self) -> None:
        self.frequencies: Counter[Any] = Counter()
        self.unknown = 0
        self.largest: list[tuple[int, int, int]] = []

    def add(self, fetch_id: int, row_ids: Sequence[int], amounts: Sequence[int | None]) -> None:
        self.frequencies.update(amounts)
        self.unknown += self.frequencies.pop(None, 0)
        rows: Any = compress(zip(amounts, repeat(fetch_id), row_ids), amounts)
        self.largest = heapq.nlargest(LARGEST_ROWS, chain(self.largest, rows))

    def as_json(self) -> dict[str, Any]:
        distribution = describe(self.frequencies)
        outliers = [row for row in self.largest if row[0] > distribution.fence]
        return distribution.as_json() | {"largest": outliers}


def _correct_rows(fetch: Fetch) -> int:
    """Rows with a scored case and no incorrect one."""
    scorings = list(fetch.scorings.select_related("metric"))
    if not scorings:
        return 0
    scored = Case.objects.filter(scoring__in=scorings, score__isnull=False).values("row")
    first, *rest = (Case.objects.filter(scoring=s).incorrect(s.metric) for s in scorings)
    incorrect = first.values("row").union(*(cases.values("row") for cases in rest))
    return scored.distinct().count() - incorrect.count()


def _version_figures(version: RunVersion) -> dict[str, Any]:
    measures = {measure: _Gathered() for measure in Measure}
    correct_rows = 0
    # An uploaded version has no connection, and so made no calls.
    for fetch in version.fetches.all() if version.connection else ():
        for page in chain(token_pages(fetch, version.prices), time_pages(fetch)):
            for measure, amounts in page.amounts.items():
                measures[measure].add(fetch.pk, page.row_ids, amounts)
        correct_rows += _correct_rows(fetch)
    tokens = measures[Measure.TOKENS]
    return {
        "rows": tokens.frequencies.total() + tokens.unknown,
        "rows_without_tokens": tokens.unknown,
        "correct_rows": correct_rows,
        "measures": {
            key.value: each.as_json() for key, each in measures.items() if each.frequencies
        },
    }


def build(run: Run) -> None:
    """Stores nothing if the run changes meanwhile: whatever changed it asks for another."""
    stamp = stamp_of(run)
    if not is_at_rest(run) or recounts_of(run).exists():
        return
    tallies = tally_run(run)
    versions, models = {}, {}
    for version in run.versions.all():
        tally = added(each for key, each in tallies.items() if key.version_id == version.pk)
        versions[version.pk] = _version_figures(version) | {"tally": tally._asdict()}
    for model in run.models.all():
        tally = added(each for key, each in tallies.items() if key.model_id == model.pk)
        models[model.pk] = {"tally": tally._asdict()}
    with transaction.atomic():
        if lock_if_unchanged(run, stamp):
            stored = {"stamp": stamp, "versions": versions, "evaluation_models": models}
            Summary.objects.update_or_create(run=run, defaults=stored)
            posting.store(run, tallies, is_final=True)
