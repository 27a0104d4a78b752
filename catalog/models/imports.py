from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from catalog.models.applications import Application
from catalog.models.benchmarks import BenchmarkSet
from catalog.models.fields import json_field
from catalog.models.jobs import Job
from catalog.models.versions import Version


class SetLease(models.Model):
    """The right to write to a benchmark set. One left behind says what to clean up."""

    benchmark_set = models.OneToOneField(
        BenchmarkSet, models.DO_NOTHING, primary_key=True, db_constraint=False, related_name="+"
    )
    token = models.UUIDField(default=uuid4)
    # A job that is started again after a crash need not wait for its own lease.
    job_id = models.PositiveBigIntegerField(null=True)
    renewed_at = models.DateTimeField(db_default=Now())
    # Unpublished are rows of a later revision, metadata with a higher key, and this output file.
    revision = models.PositiveIntegerField()
    last_metadata_id = models.PositiveBigIntegerField()
    output_file_id = models.PositiveBigIntegerField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.token)


class StagedMetadata(models.Model):
    """A change to an id's metadata, waiting for the rest of its import."""

    benchmark_set = models.ForeignKey(
        BenchmarkSet, models.DO_NOTHING, db_constraint=False, related_name="+"
    )
    key = models.CharField(max_length=255)
    values = json_field()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key


class Upload(models.Model):
    """A file on its way in through the admin, with the choices made in its preview."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    file_name = models.CharField(max_length=255)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    application = models.ForeignKey(Application, models.CASCADE, related_name="+")
    benchmark_set = models.ForeignKey(
        BenchmarkSet, models.SET_NULL, null=True, related_name="uploads"
    )
    # The name of the set to create, when the file is not for one that exists.
    new_set_name = models.CharField(max_length=255, blank=True)
    # Set when the file holds this version's outputs, and no rows.
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+")
    # The uploaded version that takes the output columns of a file of rows.
    version_name = models.CharField(max_length=200, blank=True)
    sheet = models.CharField(max_length=255, blank=True)
    header_row = models.PositiveIntegerField(null=True)
    encoding = models.CharField(max_length=20, blank=True)
    roles = json_field(default=dict)
    replace = models.BooleanField(default=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Stored with the rows, so that a job which is started again does not append them twice.
    rows_imported = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = _("upload")
        verbose_name_plural = _("uploads")
        default_permissions = ()

    def __str__(self) -> str:
        return self.file_name

    @staticmethod
    def folder() -> Path:
        return Path(settings.MEDIA_ROOT) / "imports"

    @property
    def path(self) -> Path:
        # The one suffix that the reader heeds. The rest of a user's file name stays off the disk.
        is_jsonl = self.file_name.lower().endswith((".jsonl", ".ndjson"))
        return self.folder() / f"{self.pk}{'.jsonl' if is_jsonl else ''}"
