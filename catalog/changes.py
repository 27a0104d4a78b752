"""The log of who changed which limit, price or connection."""

import json
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.db import models, transaction

from catalog.models import Change
from catalog.models.criteria import LIMIT_FIELDS
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS
from catalog.money import exact

SECRET_FIELDS = ("encrypted_secrets", "encrypted_webhook")
LOGGED_FIELDS = {
    *LIMIT_FIELDS,
    *PRICE_FIELDS,
    *TOKEN_PATH_FIELDS,
    *("max_error_rate", "spending_cap", "options", "mapping"),
    *("kind", "url", "method", "headers", "body", "stream", "outputs"),
    *SECRET_FIELDS,
    *("model", "system_prompt", "message_template", "parameters", "json_mode"),
    *("concurrency", "rate_limit", "timeout"),
}


def _shown(field: str, value: Any) -> str:
    if value is None or value in ("", {}):
        return ""
    if field in SECRET_FIELDS:
        return "••••••"
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, sort_keys=True)
    if isinstance(value, Decimal | float):
        return exact(Decimal(str(value)))
    return str(value)


def differences(before: models.Model | None, after: models.Model) -> Iterable[Change]:
    """A new object logs only the fields that are not at their defaults."""
    for field in after._meta.concrete_fields:
        if field.name not in LOGGED_FIELDS:
            continue
        old = getattr(before, field.name) if before else field.get_default()
        new = getattr(after, field.name)
        if old != new:
            yield Change(
                model=after._meta.label_lower,
                object_id=after.pk,
                object_name=_full_name(after),
                field=field.name,
                before=_shown(field.name, old) if before else "",
                after=_shown(field.name, new),
            )


def _full_name(instance: Any) -> str:
    parents = (getattr(instance, name, None) for name in ("task", "criteria", "run", "application"))
    parent = next((each for each in parents if isinstance(each, models.Model)), None)
    return f"{_full_name(parent)} › {instance}" if parent else str(instance)


@transaction.atomic
def save_logged(instance: models.Model, user: Any) -> list[Change]:
    """Save `instance` and log what changed. `user` is None on the command line."""
    before = type(instance)._base_manager.filter(pk=instance.pk).first()
    instance.save()
    changes = list(differences(before, instance))
    for change in changes:
        change.username = user.get_username() if user else ""
    return Change.objects.bulk_create(changes)
