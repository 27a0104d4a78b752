"""Keys and secret headers at rest."""

import json
import re
from urllib.parse import urlsplit

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.apps import apps
from django.conf import settings
from django.db.models import Model
from django.utils.translation import gettext as _

API_KEY = "api_key"
SECRET_HEADER = re.compile("auth|key|token|secret|cookie|password|signature|credential", re.I)


class SecretError(Exception):
    """A stored secret cannot be used."""


def _cipher() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])


def encrypt(secrets: dict[str, str]) -> str:
    return _cipher().encrypt(json.dumps(secrets).encode()).decode()


def decrypt(token: str) -> dict[str, str]:
    try:
        return json.loads(_cipher().decrypt(token))
    except InvalidToken:
        raise SecretError(
            _("A stored secret cannot be read: this machine's encryption key is not the site's.")
        ) from None


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def is_secret_header(name: str) -> bool:
    """Whether a header is kept secret even when the user did not ask for that."""
    return bool(SECRET_HEADER.search(name))


def stored_fields() -> list[tuple[type[Model], str]]:
    """Every encrypted column: by convention, its name starts with `encrypted_`."""
    return [
        (model, field.name)
        for model in apps.get_models()
        for field in model._meta.local_concrete_fields
        if field.name.startswith("encrypted_")
    ]
