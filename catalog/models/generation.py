from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from catalog.models.applications import Application
from catalog.models.benchmarks import BenchmarkSet
from catalog.models.evaluation_models import EvaluationModel
from catalog.models.fields import json_field
from catalog.models.imports import Upload
from catalog.models.jobs import Job

MAX_QUESTIONS = 5000


class Generation(models.Model):
    """A model writing a set's rows from documents, in a chain of short jobs."""

    class Style(models.TextChoices):
        MIXED = "mixed", _("Mixed: each of the other styles in turn")
        FACTUAL = "factual", _("Factual: one fact, asked clearly")
        CONVERSATIONAL = "conversational", _("Conversational: as a customer would type it")
        KEYWORDS = "keywords", _("Keywords: as typed into a search box")
        REASONING = "reasoning", _("Reasoning: combines facts or applies a rule")

    class State(models.TextChoices):
        GENERATING = "generating", pgettext_lazy("stage", "Generating")
        GENERATED = "generated", pgettext_lazy("stage", "Generated")
        STOPPED = "generation_stopped", pgettext_lazy("stage", "Generation stopped")
        FAILED = "failed", pgettext_lazy("stage", "Failed")

    benchmark_set = models.OneToOneField(BenchmarkSet, models.CASCADE, related_name="generation")
    model = models.ForeignKey(EvaluationModel, models.SET_NULL, null=True, related_name="+")
    language = models.CharField(_("language"), max_length=10, choices=Application.Language)
    style = models.CharField(_("style"), max_length=20, choices=Style, default=Style.MIXED)
    wanted = models.PositiveIntegerField(
        _("number of questions"),
        default=50,
        validators=[MinValueValidator(1), MaxValueValidator(MAX_QUESTIONS)],
    )
    # The chain's latest. No other job may write to it.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    made = models.PositiveIntegerField(default=0)
    duplicates = models.PositiveIntegerField(default=0)
    # Calls since the last one that worked, and since the last that gave a new question.
    failed_in_a_row = models.PositiveIntegerField(default=0)
    barren_in_a_row = models.PositiveIntegerField(default=0)
    last_error = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.benchmark_set)

    @property
    def state(self) -> "Generation.State":
        if not self.job or self.job.state == Job.State.DONE:
            return self.State.GENERATED
        if self.job.is_unfinished:
            return self.State.GENERATING
        return self.State.STOPPED if self.job.state == Job.State.STOPPED else self.State.FAILED

    @property
    def passages(self) -> models.QuerySet["Passage"]:
        return Passage.objects.filter(document__generation=self, document__is_read=True)

    @property
    def has_passages(self) -> bool:
        return self.documents.filter(passage_count__gt=0).exists()

    @property
    def needs_documents(self) -> bool:
        return not self.has_passages and not self.documents.filter(is_read=False).exists()

    @property
    def takes_documents(self) -> bool:
        return self.state != self.State.GENERATING and self.made < self.wanted

    @property
    def can_resume(self) -> bool:
        if self.state == self.State.GENERATED:
            return self.made < self.wanted and self.passages.filter(failures__gt=0).exists()
        return self.state != self.State.GENERATING and not self.needs_documents


class Document(models.Model):
    generation = models.ForeignKey(Generation, models.CASCADE, related_name="documents")
    name = models.CharField(max_length=255)
    # The file, until it has been read.
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="+")
    is_read = models.BooleanField(default=False)
    # Why it, or a part of it, could not be read.
    problem = models.TextField(blank=True)
    passage_count = models.PositiveIntegerField(default=0)
    question_count = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class Passage(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    # Its turn within the document. Neighbouring turns lie far apart in the text.
    turn = models.PositiveIntegerField()
    visits = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    # The model has nothing new to ask about it.
    is_spent = models.BooleanField(default=False)
    questions = json_field(default=list)
    text = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.document_id}/{self.turn}"
