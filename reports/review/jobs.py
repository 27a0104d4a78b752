"""What django-q2 runs for the labels of large runs."""

from typing import Any

from catalog.background import enqueue
from catalog.models import Job
from reports.models import Label, LabelReading
from reports.review.column import complete
from runs.pruning import delete_in_steps


def read_labels(job: Job, reading_id: int) -> None:
    if reading := LabelReading.objects.filter(pk=reading_id).first():
        complete(reading)


def clear_labels(job: Job, reading_id: int) -> None:
    delete_in_steps(Label.objects.filter(reading=reading_id))


def note_reading_deleted(instance: LabelReading, **_signal: Any) -> None:
    enqueue(clear_labels, instance.pk, lane=Job.Lane.ANALYSIS)
