"""Field declarations that the catalog and a run's snapshot share."""

import json
from decimal import Decimal
from typing import Any

import orjson
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from catalog.bulk import json_text


class ReadableEncoder(json.JSONEncoder):
    """Keeps Korean unescaped, so that it is half the size and SQLite can search it."""

    def __init__(self, **options: Any) -> None:
        options["ensure_ascii"] = False
        super().__init__(**options)


def json_field(label: Any = None, **options: Any) -> Any:
    return models.JSONField(label, encoder=ReadableEncoder, **options)


class VerbatimJSONField(models.Field):
    """JSON in a text column, since PostgreSQL's own type reorders keys and respells numbers."""

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *_context: Any) -> Any:
        return None if value is None else orjson.loads(value)

    def get_prep_value(self, value: Any) -> str:
        return json_text(value)


def bounded_decimal(label: Any, maximum: int, **options: Any) -> Any:
    # SQLite keeps 15 significant digits of a decimal exactly.
    return models.DecimalField(
        label,
        max_digits=15,
        decimal_places=6,
        validators=[MinValueValidator(Decimal(0)), MaxValueValidator(Decimal(maximum))],
        **options,
    )
