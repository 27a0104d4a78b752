from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from catalog.clients.completions import CHAT_TOKENS
from catalog.clients.paths import PathError
from catalog.clients.tokens import TokenPaths, check_token_path
from catalog.models.fields import bounded_decimal
from catalog.prices import Prices

PRICE_FIELDS = ("input_price", "output_price", "cached_price")
TOKEN_PATH_FIELDS = ("input_tokens_path", "output_tokens_path", "cached_tokens_path")


def may_change_prices(user: Any) -> bool:
    return user.is_staff and user.has_perm("catalog.change_prices")


def validate_token_path(text: str) -> None:
    try:
        check_token_path(text)
    except PathError as error:
        raise ValidationError(str(error)) from None


def _price(label: Any) -> Any:
    return bounded_decimal(label, 10**8, null=True, blank=True, help_text=_("Per million tokens."))


def _token_path(label: Any) -> Any:
    return models.CharField(label, max_length=500, blank=True, validators=[validate_token_path])


class Priced(models.Model):
    input_price = _price(_("input price"))
    output_price = _price(_("output price"))
    cached_price = _price(_("cached input price"))

    class Meta:
        abstract = True

    @property
    def prices(self) -> Prices:
        output_price = self.output_price
        if output_price is None and getattr(self, "kind", "") == "embedding":
            output_price = Decimal(0)  # It has no output tokens, so nobody should need to say.
        return Prices(self.input_price, output_price, self.cached_price)


class TokenCounted(models.Model):
    kind: Any

    input_tokens_path = _token_path(_("input token path"))
    output_tokens_path = _token_path(_("output token path"))
    cached_tokens_path = _token_path(_("cached token path"))

    class Meta:
        abstract = True

    @property
    def token_paths(self) -> TokenPaths:
        paths = (self.input_tokens_path, self.output_tokens_path, self.cached_tokens_path)
        return CHAT_TOKENS if self.kind == "chat" and not any(paths) else TokenPaths(*paths)


class Metered(models.Model):
    """One call's time and tokens. Null tokens are unknown, not zero."""

    created_at = models.DateTimeField()
    latency_ms = models.PositiveIntegerField()
    input_tokens = models.PositiveBigIntegerField(null=True)
    output_tokens = models.PositiveBigIntegerField(null=True)
    cached_tokens = models.PositiveBigIntegerField(null=True)

    class Meta:
        abstract = True
