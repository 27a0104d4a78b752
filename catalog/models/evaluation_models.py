from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.clients.model import ModelConfig
from catalog.models.endpoints import Endpoint
from catalog.models.fields import json_field


class EvaluationModel(Endpoint):
    class Kind(models.TextChoices):
        GENERATIVE = "generative", _("Generative")
        DECISION = "decision", _("Decision")
        EMBEDDING = "embedding", _("Embedding")
        LOCAL = "local", _("Local, for BERTScore")

    class JsonMode(models.TextChoices):
        AUTO = "auto", _("Automatic")
        JSON_SCHEMA = "json_schema", _("JSON schema")
        JSON_OBJECT = "json_object", _("Plain JSON")

    name = models.CharField(_("name"), max_length=200, unique=True)
    kind = models.CharField(_("kind"), max_length=20, choices=Kind, default=Kind.GENERATIVE)
    model = models.CharField(_("model"), max_length=500)
    parameters = json_field(_("parameters"), default=dict, blank=True)
    json_mode = models.CharField(
        _("JSON mode"), max_length=20, choices=JsonMode, default=JsonMode.AUTO
    )
    rule_based = models.BooleanField(
        _("rule-based stand-in"),
        default=False,
        help_text=_("Reports then say that simple rules gave its scores, not a model."),
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("evaluation model")
        verbose_name_plural = _("evaluation models")
        ordering = ["name"]

    @property
    def config(self) -> ModelConfig:
        return ModelConfig(
            base_url=self.url,
            model=self.model,
            timeout=self.timeout,
            parameters=self.parameters,
            json_mode=self.json_mode,  # type: ignore[arg-type]
        )
