from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.keys import Role
from catalog.models.applications import Application
from catalog.models.fields import json_field


class BenchmarkSet(models.Model):
    """Every change to the rows makes a new revision, so a run keeps its rows by one number."""

    class Origin(models.TextChoices):
        UPLOADED = "uploaded", _("Uploaded")
        TEMPLATE = "template", _("Model-written template")
        GENERATED = "generated", _("Model-generated")

    application = models.ForeignKey(
        Application, models.CASCADE, related_name="benchmark_sets", verbose_name=_("application")
    )
    name = models.CharField(_("name"), max_length=255)
    description = models.TextField(_("description"), blank=True)
    origin = models.CharField(_("origin"), max_length=20, choices=Origin, default=Origin.UPLOADED)
    # [[name, role], ...] in the file's order, without the id.
    columns = json_field(default=list, editable=False)
    revision = models.PositiveIntegerField(default=0, editable=False)
    row_count = models.PositiveIntegerField(_("rows"), default=0, editable=False)
    last_position = models.PositiveIntegerField(default=0, editable=False)
    # The highest id that is a number: rows that come with no id count on from it.
    last_number = models.PositiveBigIntegerField(default=0, editable=False)
    # Whether every id came from counting, so that a file of outputs can do without ids too.
    is_numbered = models.BooleanField(default=False, editable=False)
    # Of the file that the rows came from, while they are unedited: loading it again is a no-op.
    digest = models.CharField(max_length=64, blank=True, editable=False)
    updated_at = models.DateTimeField(_("updated"), auto_now=True)

    class Meta:
        verbose_name = _("benchmark set")
        verbose_name_plural = _("benchmark sets")
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["application", "name"], name="benchmark_set_name")
        ]

    def __str__(self) -> str:
        return self.name

    def columns_with(self, *roles: Role) -> list[str]:
        return [name for name, role in self.columns if role in roles]

    @property
    def roles(self) -> dict[str, Role]:
        return {name: Role(role) for name, role in self.columns}

    @property
    def next_number(self) -> int:
        return max(self.last_number, self.last_position) + 1

    def current_rows(self) -> "RowQuerySet":
        return Row.objects.at(self.pk, self.revision)


class RowQuerySet(models.QuerySet["Row"]):
    def present_in(self, revision: int) -> "RowQuerySet":
        not_yet_removed = models.Q(removed_in=None) | models.Q(removed_in__gt=revision)
        return self.filter(not_yet_removed, added_in__lte=revision)

    def at(self, benchmark_set_id: int, revision: int) -> "RowQuerySet":
        return self.filter(benchmark_set_id=benchmark_set_id).present_in(revision)


class Row(models.Model):
    """Inputs and references. An edit replaces the row, and it outlives its set for runs' sake."""

    benchmark_set = models.ForeignKey(
        BenchmarkSet, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    key = models.CharField(_("id"), max_length=255)
    position = models.PositiveIntegerField()
    added_in = models.PositiveIntegerField()
    removed_in = models.PositiveIntegerField(null=True)
    inputs_hash = models.BigIntegerField()
    # Of inputs and references: rows of two runs pair when it and the key are equal.
    content_hash = models.BigIntegerField()
    values = json_field()

    objects = RowQuerySet.as_manager()

    class Meta:
        verbose_name = _("row")
        verbose_name_plural = _("rows")
        indexes = [models.Index(fields=["benchmark_set", "position"], name="row_position")]
        constraints = [
            models.UniqueConstraint(fields=["benchmark_set", "key", "added_in"], name="row_key")
        ]

    def __str__(self) -> str:
        return self.key


class RowMetadata(models.Model):
    """The latest metadata of an id. It outlives the row and the set, as results show it."""

    benchmark_set = models.ForeignKey(
        BenchmarkSet, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+"
    )
    key = models.CharField(max_length=255)
    values = json_field(default=dict)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["benchmark_set", "key"], name="row_metadata_key")
        ]

    def __str__(self) -> str:
        return self.key
