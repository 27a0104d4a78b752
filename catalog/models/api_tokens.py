from datetime import timedelta
from hashlib import sha256
from secrets import token_urlsafe
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

PREFIX = "evs_"
SHOWN_CHARACTERS = len(PREFIX) + 4
# So that a client which polls does not write to the database at every request.
USE_NOTED_EVERY = timedelta(minutes=1)


def _digest(secret: str) -> str:
    # A slow hash would add nothing: 256 random bits cannot be guessed.
    return sha256(secret.encode(errors="replace")).hexdigest()


class ApiTokenQuerySet(models.QuerySet["ApiToken"]):
    def unrevoked(self) -> "ApiTokenQuerySet":
        return self.filter(revoked_at=None)

    def issue(self, owner: Any, name: str, created_by: str = "") -> str:
        """The token itself, which is stored nowhere."""
        secret = PREFIX + token_urlsafe(32)
        start, digest = secret[:SHOWN_CHARACTERS], _digest(secret)
        self.create(owner=owner, name=name, created_by=created_by, start=start, digest=digest)
        return secret

    def owner_of(self, secret: str) -> Any:
        """None unless the token works. Notes its use."""
        working = self.unrevoked().filter(owner__is_active=True).select_related("owner")
        if not (token := working.filter(digest=_digest(secret)).first()):
            return None
        now = timezone.now()
        if not token.last_used_at or now - token.last_used_at > USE_NOTED_EVERY:
            self.filter(pk=token.pk).update(last_used_at=now)
        return token.owner


class ApiToken(models.Model):
    """Acts as its owner, with the rights that they have at the time of each request."""

    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens", verbose_name=_("owner")
    )
    name = models.CharField(_("name"), max_length=100)
    # Its first characters, by which a user can tell which one a pipeline holds.
    start = models.CharField(max_length=20)
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(_("created"), auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)

    objects = ApiTokenQuerySet.as_manager()

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")
        ordering = ["-id"]
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
