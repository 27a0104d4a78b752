import re
from urllib.parse import parse_qsl, urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog import secrets
from catalog.models.pricing import Priced

_KEY_NAME = re.compile(
    r"(x.)?(api|access|auth|client|service|subscription)?.?(key|token|secret)"
    r"|password|passwd|pwd|auth|authorization|sig|signature",
    re.I,
)
# `code=ko` and `sort_key=date` are ordinary, so these names count only with a long value.
_MAYBE_KEY_NAME = re.compile("code|.*(key|token|secret|signature|credentials?)", re.I)
_LONG_VALUE = 16


def is_key(name: str, value: str) -> bool:
    """Whether a named value in a URL's query, or among a model's parameters, is a credential."""
    if not value or value.startswith("{{"):
        return False
    is_long = len(value) >= _LONG_VALUE
    return bool(_KEY_NAME.fullmatch(name) or (is_long and _MAYBE_KEY_NAME.fullmatch(name)))


def without_credentials(url: str) -> str:
    """What may be shown again of a URL that was refused."""
    start, mark, query = re.sub("(?<=//)[^/?#]*@", "", url, count=1).partition("?")
    kept = "&".join(part for part in query.split("&") if not _keys_in(part))
    return f"{start}{mark}{kept}" if kept else start


def _keys_in(query: str) -> list[str]:
    return [name for name, value in parse_qsl(query) if is_key(name, value)]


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
    if names := _keys_in(parts.query):
        raise ValidationError(
            _(
                "“%(name)s” in the address looks like a key, but addresses are not encrypted."
                " Send it as a secret header or as the API key instead."
            ),
            params={"name": names[0]},
        )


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
                _("The secret of “%(name)s” is for %(saved)s, so it is not sent to %(host)s.")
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
