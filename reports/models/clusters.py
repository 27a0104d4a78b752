"""A report's clusters. They outlast a revision, since a run's questions never change."""

from django.db import models
from django.utils.translation import gettext as _

from catalog.models import Job, Row
from catalog.models.fields import json_field
from reports.models.report import Report
from runs.models import Scoring

MAX_NAMING_CALLS = 50


class Analysis(models.Model):
    """The making of a report's clusters."""

    report = models.OneToOneField(Report, models.CASCADE, related_name="analysis")
    # The last one queued.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Over all revisions. Raised before the calls are made, so that a crash cannot hide any.
    naming_calls = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.report_id)


class Clustering(models.Model):
    """One verdict group's questions or reasons, in clusters that all its versions share."""

    class Subject(models.TextChoices):
        QUERIES = "queries"
        REASONS = "reasons"

    report = models.ForeignKey(Report, models.CASCADE, related_name="clusterings")
    area = models.CharField(max_length=20)
    module = models.CharField(max_length=200, blank=True)
    subject = models.CharField(max_length=20, choices=Subject)
    # How many rows, or incorrect judged cases, it was made for. Revisions only ever add to them.
    size = models.PositiveBigIntegerField()
    # False until its last member is stored.
    is_complete = models.BooleanField(default=False)
    # How many texts the clusters were found in, if there were more. The rest joined by wording.
    sample_size = models.PositiveIntegerField(null=True)
    # Blank if they come from wording. With an error, the model that could not be used.
    embedding_model = models.CharField(max_length=200, blank=True)
    embedding_error = models.TextField(blank=True)
    naming_model = models.CharField(max_length=200, blank=True)
    naming_error = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.report_id}: {self.subject} of {self.module or self.area}"


class Cluster(models.Model):
    clustering = models.ForeignKey(Clustering, models.CASCADE, related_name="clusters")
    # Blank until a judge gives them.
    name = models.CharField(max_length=200, blank=True)
    description = models.TextField(blank=True)
    keywords = json_field(default=list)
    # Its most typical text first. Empty for the cluster of texts that fit no other.
    examples = json_field(default=list)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        if not self.examples:
            return _("Other")
        return self.name or " · ".join(self.keywords) or self.examples[0][:40]

    @property
    def caption(self) -> str:
        return self.description or "".join(f"“{text}”" for text in self.examples[:1])


class ClusterMember(models.Model):
    """A row, or with a scoring, a case. As large as the run, so nothing here is checked."""

    cluster = models.ForeignKey(
        Cluster, models.CASCADE, related_name="members", db_constraint=False, db_index=False
    )
    row = models.ForeignKey(
        Row, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False
    )
    scoring = models.ForeignKey(
        Scoring, models.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False
    )

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["cluster", "row", "scoring"], name="cluster_member")]

    def __str__(self) -> str:
        return f"{self.cluster_id}/{self.row_id}"
