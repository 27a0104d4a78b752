from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog import secrets
from catalog.models.pricing import Priced


def validate_url(url: str) -> None:
    # Django's own validator refuses the bare host names that closed networks use.
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValidationError(_("Enter an address that starts with http:// or https://."))
    if parts.username or parts.password:
        raise ValidationError(_("Put the credentials in a secret header, not in the address."))


class Endpoint(Priced):
    """What versions and evaluation models share: an address, limits, prices and secrets."""

    name = models.CharField(_("name"), max_length=200)
    url = models.CharField(_("URL"), max_length=2000, blank=True, validators=[validate_url])
    concurrency = models.PositiveIntegerField(
        _("concurrency"),
        default=8,
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
        help_text=_("The most calls at once, over all workers and runs."),
    )
    rate_limit = models.PositiveIntegerField(
        _("rate limit"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text=_("The most calls a minute, over all workers and runs. Blank for no limit."),
    )
    timeout = models.FloatField(
        _("time limit"),
        default=60,
        validators=[MinValueValidator(0.1), MaxValueValidator(3600)],
        help_text=_("Seconds for one whole call."),
    )
    encrypted_secrets = models.TextField(blank=True, editable=False)
    secrets_origin = models.CharField(max_length=2000, blank=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    def set_secrets(self, values: dict[str, str]) -> None:
        """Replace the secrets, and bind them to the present URL's host."""
        self.encrypted_secrets = secrets.encrypt(values) if values else ""
        self.secrets_origin = secrets.origin(self.url) if values else ""

    def secrets_for(self, url: str) -> dict[str, str]:
        if not self.encrypted_secrets:
            return {}
        if secrets.origin(url) != self.secrets_origin:
            raise secrets.SecretError(
                _(
                    "The secret of “%(name)s” is for %(saved)s, so it is not sent to %(host)s."
                )
                % {"name": self.name, "saved": self.secrets_origin, "host": secrets.origin(url)}
            )
        return secrets.decrypt(self.encrypted_secrets)

    @property
    def load_key(self) -> str:
        return f"{self._meta.model_name}:{self.pk}"


class EndpointLoad(models.Model):
    """How the processes that call one endpoint divide its limits. Times are the database's."""

    key = models.CharField(max_length=50, primary_key=True)
    shares = models.JSONField(default=dict)
    next_start = models.FloatField(default=0)
    last_success = models.FloatField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.key
