import json

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog import keys
from catalog.clients.application import Connection
from catalog.models.applications import Application, Module
from catalog.models.benchmarks import BenchmarkSet
from catalog.models.endpoints import Endpoint
from catalog.models.fields import json_field
from catalog.models.pricing import TokenCounted


class Version(Endpoint, TokenCounted):
    class Kind(models.TextChoices):
        HTTP = "http", _("HTTP")
        CHAT = "chat", _("Chat model")
        UPLOADED = "uploaded", _("Uploaded")

    application = models.ForeignKey(
        Application, models.CASCADE, related_name="versions", verbose_name=_("application")
    )
    module = models.ForeignKey(
        Module,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="versions",
        verbose_name=_("module"),
        help_text=_("Blank for a version of the whole application."),
    )
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, default=Kind.HTTP)
    method = models.CharField(
        _("method"),
        max_length=10,
        choices=[(method, method) for method in ("POST", "GET", "PUT", "PATCH")],
        default="POST",
    )
    headers = json_field(_("headers"), default=dict, blank=True)
    # Text, because PostgreSQL's JSON type would reorder the keys that the user wrote.
    body = models.TextField(_("JSON body"), blank=True)
    stream = models.BooleanField(_("event stream"), default=False)
    outputs = json_field(_("output paths"), default=dict, blank=True)
    model = models.CharField(_("model"), max_length=200, blank=True)
    system_prompt = models.TextField(_("system prompt"), blank=True)
    message_template = models.TextField(_("message template"), blank=True, default="{{query}}")
    parameters = json_field(_("parameters"), default=dict, blank=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("version")
        verbose_name_plural = _("versions")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["application", "name"], name="version_name")]
        permissions = [("change_prices", "Can change prices and token paths")]

    def clean(self) -> None:
        if self.module and self.module.application_id != self.application_id:
            raise ValidationError({"module": _("This module belongs to another application.")})

    @property
    def connection(self) -> Connection:
        return Connection(
            kind="chat" if self.kind == self.Kind.CHAT else "http",
            url=self.url,
            method=self.method,
            headers=self.headers,
            body=json.loads(self.body) if self.body.strip() else None,
            stream=self.stream,
            outputs=self.outputs,
            timeout=self.timeout,
            model=self.model,
            system_prompt=self.system_prompt,
            message_template=self.message_template,
            parameters=self.parameters,
        )

    def output_file(self, benchmark_set_id: int) -> "OutputFile | None":
        current = (file for file in self.output_files.all() if file.is_current)
        return next((file for file in current if file.benchmark_set_id == benchmark_set_id), None)

    def output_keys(self, benchmark_set_id: int) -> list[str]:
        if self.kind == self.Kind.UPLOADED:
            file = self.output_file(benchmark_set_id)
            return file.keys if file else []
        return [keys.RESPONSE, *self.outputs] if self.kind == self.Kind.CHAT else [*self.outputs]


class OutputFile(models.Model):
    """One upload of a version's outputs. Never edited, since a run may be reading it."""

    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="output_files")
    benchmark_set = models.ForeignKey(
        BenchmarkSet, models.SET_NULL, null=True, related_name="output_files"
    )
    name = models.CharField(_("file"), max_length=255)
    keys = json_field(default=list)
    digest = models.CharField(max_length=64, blank=True)
    row_count = models.PositiveIntegerField(_("rows"), default=0)
    is_current = models.BooleanField(default=False)
    created_at = models.DateTimeField(_("uploaded"), auto_now_add=True)

    class Meta:
        verbose_name = _("output file")
        verbose_name_plural = _("output files")
        constraints = [
            models.UniqueConstraint(
                fields=["version", "benchmark_set"],
                condition=models.Q(is_current=True),
                name="one_current_output_file",
            )
        ]

    def __str__(self) -> str:
        return self.name


class UploadedOutput(models.Model):
    file = models.ForeignKey(OutputFile, models.CASCADE, related_name="outputs", db_index=False)
    key = models.CharField(max_length=255)
    # The row's hash at upload: the output is detached once they differ.
    inputs_hash = models.BigIntegerField()
    values = json_field()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["file", "key"], name="uploaded_output_key")]

    def __str__(self) -> str:
        return self.key
