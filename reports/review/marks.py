"""Which cases are marked: by a reviewer or, failing that, by the `human_label` column."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from catalog.background import enqueue
from catalog.models import Job
from reports.models import Label, LabelReading, Mark
from reports.review import column
from reports.review.column import Source
from reports.review.jobs import read_labels
from runs.models import Case, Fetch, Output, Run, Scoring

# Up to here a page reads the column for itself.
MAX_ROWS_ON_THE_SPOT = 10_000


@transaction.atomic
def queue_reading(reading: LabelReading) -> None:
    run_id = reading.fetch.run_id
    reading.job = enqueue(read_labels, reading.pk, lane=Job.Lane.ANALYSIS, run_id=run_id)
    LabelReading.objects.filter(pk=reading.pk).update(job=reading.job)


def drop_outdated_marks(run: Run, **_signal: Any) -> None:
    """Those given to a failed fetch that has since brought an output."""
    output = Output.objects.filter(fetch=OuterRef("scoring__fetch"), row=OuterRef("row"), error="")
    Mark.objects.filter(Exists(output), scoring__fetch__run=run, had_output=False).delete()


def _current_reading(fetch: Fetch, source: Source) -> LabelReading:
    stamp = column.stamp_of(fetch, source)
    return LabelReading.objects.select_related("job").get_or_create(fetch=fetch, stamp=stamp)[0]


class Marks:
    """Those of some scorings. Their column is read once, and again only after it changes."""

    def __init__(self, scorings: Iterable[Scoring]) -> None:
        self.sources = {fetch: column.source_of(fetch) for fetch in {s.fetch for s in scorings}}
        self.readings = {
            fetch: _current_reading(fetch, source)
            for fetch, source in self.sources.items()
            if source in (Source.OUTPUTS, Source.METADATA)
        }
        unasked = [each for each in self.unread if not each.job]
        is_small = sum(each.fetch.task.row_count for each in unasked) <= MAX_ROWS_ON_THE_SPOT
        for reading in unasked:
            (column.complete if is_small else queue_reading)(reading)

    @property
    def unread(self) -> list[LabelReading]:
        """While there are any, the conditions below would miss cases."""
        return [each for each in self.readings.values() if not each.is_complete]

    def of(self, scoring: Scoring, *meanings: bool | None) -> Q:
        """The scoring's cases that are marked right (True), wrong, or unreadably (None)."""
        by_hand = Mark.objects.filter(scoring=scoring).values("row")
        readable = [each for each in meanings if each is not None]
        found = Q(row__in=by_hand.filter(is_right__in=readable))
        if reading := self.readings.get(scoring.fetch):
            meant = Q(is_right=None) if None in meanings else Q(is_right__in=readable)
            labelled = Label.objects.filter(meant, reading=reading).values("row")
            found |= Q(row__in=labelled) & ~Q(row__in=by_hand)
        return found

    def scores(
        self, scoring: Scoring, meaning: bool | None, last_case_id: int
    ) -> QuerySet[Any, Any]:
        """(score, how many cases with that mark have it)."""
        cases = Case.objects.filter(self.of(scoring, meaning), scoring=scoring)
        return cases.filter(pk__lte=last_case_id).values_list("score").annotate(n=Count("*"))
