from django.db import models
from django.utils.translation import gettext_lazy as _


class ListedApplications(models.Manager["Application"]):
    def get_queryset(self) -> models.QuerySet["Application"]:
        return super().get_queryset().filter(is_hidden=False)


class Application(models.Model):
    class Type(models.TextChoices):
        CHATBOT = "chatbot", _("Chatbot")
        RAG = "rag", _("RAG")
        AGENT = "agent", _("Agent")
        CLASSIFIER = "classifier", _("Classifier")

    class Language(models.TextChoices):
        KOREAN = "ko", _("Korean")
        ENGLISH = "en", _("English")

    name = models.CharField(_("name"), max_length=200, unique=True)
    type = models.CharField(_("type"), max_length=20, choices=Type, default=Type.CHATBOT)
    domain = models.CharField(
        _("domain"), max_length=200, blank=True, help_text=_("Such as banking or retail.")
    )
    language = models.CharField(
        _("language"),
        max_length=10,
        choices=Language,
        default=Language.ENGLISH,
        help_text=_("Judges give their reasons in this language."),
    )
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    # It only holds a quick evaluation's set and answers, and no list shows it.
    is_hidden = models.BooleanField(default=False, editable=False)

    objects = ListedApplications()

    class Meta:
        verbose_name = _("application")
        verbose_name_plural = _("applications")
        ordering = ["name"]

    def __str__(self) -> str:
        return str(_("Quick evaluation")) if self.is_hidden else self.name


class Module(models.Model):
    application = models.ForeignKey(
        Application, models.CASCADE, related_name="modules", verbose_name=_("application")
    )
    name = models.CharField(
        _("name"),
        max_length=200,
        help_text=_("Such as Retriever, Generator, Router or Text to SQL."),
    )

    class Meta:
        verbose_name = _("module")
        verbose_name_plural = _("modules")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["application", "name"], name="module_name")]

    def __str__(self) -> str:
        return self.name
