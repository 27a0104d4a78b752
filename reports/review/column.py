"""Where a fetch's `human_label` cells are, and copying their meaning to a narrow table."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from django.db import transaction

from catalog.keys import HUMAN_LABEL
from catalog.models import BenchmarkSet, OutputFile
from reports.models import Label, LabelReading, MetadataEdition
from reports.review.spellings import label_text, meaning_of
from runs.export import CASES_PER_QUERY, metadata_of
from runs.models import Fetch


class Source(StrEnum):
    NONE = "none"
    OUTPUTS = "outputs"
    METADATA = "metadata"
    # The set has the column, but nothing says whose outputs it judges.
    AMBIGUOUS = "ambiguous"


def source_of(fetch: Fetch) -> Source:
    if HUMAN_LABEL in fetch.output_keys:
        return Source.OUTPUTS
    set_id = fetch.task.benchmark_set_id
    latest = BenchmarkSet.objects.filter(pk=set_id).values_list("columns", flat=True).first()
    if HUMAN_LABEL not in dict(latest or fetch.task.columns):
        return Source.NONE
    # A set uploaded with its answers keeps their labels, which say nothing of other answers.
    uploads = OutputFile.objects.filter(benchmark_set=set_id, is_current=True)
    is_claimed = any(HUMAN_LABEL in keys for keys in uploads.values_list("keys", flat=True))
    return Source.AMBIGUOUS if is_claimed or fetch.task.fetches.count() > 1 else Source.METADATA


def cell_text(source: Source, outputs: dict[str, Any], metadata: dict[str, str]) -> str:
    cells = {Source.OUTPUTS: outputs, Source.METADATA: metadata}.get(source, {})
    return label_text(cells.get(HUMAN_LABEL))


def stamp_of(fetch: Fetch, source: Source) -> str:
    """Changes when the cells may have."""
    stamp = f"{source}-{fetch.fetched}-{fetch.errors}"
    if source == Source.OUTPUTS:
        return stamp
    edition = MetadataEdition.objects.filter(pk=fetch.task.benchmark_set_id).first()
    return f"{stamp}-{edition.number if edition else 0}"


def _batches(fetch: Fetch) -> Iterator[list[tuple[int, str]]]:
    """(row id, cell), in short queries so that no cursor stays open."""
    source, set_id, last = source_of(fetch), fetch.task.benchmark_set_id, 0
    outputs = fetch.outputs.order_by("row_id").values_list("row", "row__key", "values")
    while some := list(outputs.filter(row__gt=last)[:CASES_PER_QUERY]):
        last = some[-1][0]
        keys = [(set_id, key) for _row, key, _values in some]
        metadata = metadata_of(keys) if source == Source.METADATA else {}
        yield [
            (row_id, cell_text(source, values, metadata.get((set_id, key), {})))
            for row_id, key, values in some
        ]


def complete(reading: LabelReading) -> None:
    """Safe to repeat, and for two to do at once."""
    still_wanted = LabelReading.objects.filter(pk=reading.pk)
    for batch in _batches(reading.fetch):
        labels = [
            Label(reading=reading, row_id=row_id, is_right=meaning_of(text))
            for row_id, text in batch
            if text
        ]
        with transaction.atomic():
            if not still_wanted.select_for_update():
                return
            Label.objects.bulk_create(labels, ignore_conflicts=True)
    still_wanted.update(is_complete=True)
    reading.is_complete = True
    LabelReading.objects.filter(fetch=reading.fetch_id, pk__lt=reading.pk).delete()
