"""Counts by metadata value and by cluster. All can be counted again from the cases."""

from django.db import models

from catalog.models import Job
from catalog.models.fields import json_field
from reports.models.report import Revision


class MetadataEdition(models.Model):
    """Counts a set's metadata changes, so that one write makes every report's breakdowns stale."""

    benchmark_set_id = models.PositiveBigIntegerField(primary_key=True)
    number = models.PositiveBigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.benchmark_set_id}.{self.number}"


class Breakdown(models.Model):
    """In one verdict group, where a version fails, or where another loses to it."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="breakdowns")
    area = models.CharField(max_length=20)
    module = models.CharField(max_length=200, blank=True)
    # A `RunVersion` id, or A's and B's with a colon between them.
    versions = models.CharField(max_length=50)
    # Says what `counts` was made from. They are stale when a page would make another stamp.
    stamp = models.CharField(max_length=64, blank=True)
    counts = json_field(null=True)
    # Set when a page found it stale, and too large to count on the spot.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["revision", "area", "module", "versions"], name="one_breakdown"
            )
        ]

    def __str__(self) -> str:
        return f"{self.revision_id}: {self.versions} in {self.module or self.area}"
