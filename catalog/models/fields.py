"""Field declarations that the catalog and a run's snapshot share."""

import json
from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


class ReadableEncoder(json.JSONEncoder):
    """Keeps Korean unescaped, so that it is half the size and SQLite can search it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"ensure_ascii": False})


def json_field(*args: Any, **options: Any) -> Any:
    return models.JSONField(*args, encoder=ReadableEncoder, **options)


def bounded_decimal(label: Any, maximum: int, **options: Any) -> Any:
    # SQLite keeps 15 significant digits of a decimal exactly.
    return models.DecimalField(
        label,
        max_digits=15,
        decimal_places=6,
        validators=[MinValueValidator(Decimal(0)), MaxValueValidator(Decimal(maximum))],
        **options,
    )
