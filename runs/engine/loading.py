"""Reading what is left to do in a slice."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from catalog.calls import Outcome
from catalog.models import UploadedOutput, Version
from runs.models import Case, Fetch, Scoring, Slice


@dataclass(slots=True)
class Item:
    """One row for one version, with the cases that it still lacks."""

    row_id: int
    key: str
    values: dict[str, str]
    scorings: list[Scoring]
    outputs: dict[str, Any] | None = None
    error: str = ""
    output_is_stored: bool = False


@dataclass
class Load:
    slice: Slice
    fetch: Fetch
    scorings: list[Scoring]
    items: list[Item]
    # The row and the model, or None for the version, of each call that has failed so far.
    failed: set[tuple[int, int | None]]


def load(slices: list[Slice]) -> list[Load]:
    fetches = Fetch.objects.select_related("run", "task", "version__source").prefetch_related(
        "scorings__metric__model__source"
    )
    by_id = fetches.in_bulk({each.fetch_id for each in slices})
    return [_load(each, by_id[each.fetch_id]) for each in slices]


def _load(taken: Slice, fetch: Fetch) -> Load:
    span = (taken.first_row, taken.last_row)
    in_span = {"row__gte": taken.first_row, "row__lte": taken.last_row}
    scorings = list(fetch.scorings.all())
    stored = fetch.outputs.filter(**in_span).values_list("row", "values", "error")
    outputs = {row_id: (values, error) for row_id, values, error in stored}
    scored = defaultdict(set)
    if outputs:
        cases = Case.objects.filter(scoring__in=scorings, **in_span)
        for row_id, scoring_id in cases.values_list("row", "scoring"):
            scored[row_id].add(scoring_id)
    rows = fetch.task.rows_between(*span).values_list("pk", "key", "values", "inputs_hash")
    items, hashes = [], {}
    for row_id, key, values, inputs_hash in rows:
        item = Item(row_id, key, values, scorings)
        if row_id in outputs:
            item.outputs, item.error = outputs[row_id]
            item.output_is_stored = True
            item.scorings = [each for each in scorings if each.pk not in scored[row_id]]
        else:
            hashes[key] = inputs_hash
        if item.scorings or not item.output_is_stored:
            items.append(item)
    if hashes and fetch.version.kind == Version.Kind.UPLOADED:
        with translation.override(fetch.run.language):
            _join_uploaded(fetch, [item for item in items if item.key in hashes], hashes)
    failed = fetch.calls.filter(outcome=Outcome.FAILED, **in_span).values_list("row", "model")
    # Only at an endpoint that has answered other rows can a row be to blame.
    models = {each.metric.model_id for each in scorings if each.scored and each.metric.model_id}
    known: set[tuple[int, int | None]] = set(failed.filter(model=None) if fetch.fetched else ())
    # Model by model, or the index could not be searched by row.
    known.update(*(failed.filter(model=model) for model in models))
    return Load(taken, fetch, scorings, items, known)


def _join_uploaded(fetch: Fetch, items: list[Item], hashes: dict[str, int]) -> None:
    found = UploadedOutput.objects.filter(file=fetch.output_file_id or 0, key__in=hashes)
    uploaded = {each[0]: each[1:] for each in found.values_list("key", "inputs_hash", "values")}
    for item in items:
        inputs_hash, values = uploaded.get(item.key, (None, None))
        item.outputs = values if inputs_hash == hashes[item.key] else {}
        if values is None:
            item.error = _("The uploaded outputs have no row with this id.")
        elif inputs_hash != hashes[item.key]:
            item.error = _("The row's inputs changed after its output was uploaded.")
