"""Usage settings: one step for each version, and then for each evaluation model."""

from dataclasses import astuple
from decimal import Decimal
from functools import cached_property
from typing import Any

import orjson
from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from catalog.clients.tokens import TokenPaths, suggest_token_paths
from catalog.models.pricing import PRICE_FIELDS, TOKEN_PATH_FIELDS
from catalog.money import exact
from catalog.prices import Prices
from catalog.reply_tree import Tree, reply_tree
from runs.models import Run, RunVersion
from usage import repricing
from usage.figures import Figure
from usage.repricing import Called
from usage.rows import Measure, answered_calls

REPLIES_TO_TRY = 20


def _numbers_in(reply: tuple[Any, bool]) -> int:
    return sum(line.is_count for line in reply_tree(*reply).lines)


def _typed(value: Decimal | str | None) -> str:
    return exact(value) if isinstance(value, Decimal) else value or ""


class SettingsStep(forms.Form):
    def __init__(self, called: Called, data: Any = None) -> None:
        self.called, self.name = called, repricing.name_of(called)
        self.is_version = isinstance(called, RunVersion)
        prefix = f"{called._meta.model_name}-{called.pk}"
        # A step that was not sent is left as it is, not cleared.
        is_sent = data is not None and f"{prefix}-input_price" in data
        super().__init__(data if is_sent else None, prefix=prefix, label_suffix="")
        for name in (*(TOKEN_PATH_FIELDS if self.is_version else ()), *PRICE_FIELDS):
            attributes = {"autocomplete": "off", "spellcheck": "false"}
            attributes |= {"inputmode": "decimal"} if name in PRICE_FIELDS else {}
            self.fields[name] = self._declared(name).formfield(
                widget=forms.TextInput(attributes),
                initial=_typed(getattr(called, name)),
                help_text="",
            )

    def _declared(self, name: str) -> Any:
        return self.called._meta.get_field(name)

    def clean(self) -> None:
        for name, value in list(self.cleaned_data.items()):
            try:
                self._declared(name).run_validators(value)
            except forms.ValidationError as error:
                self.add_error(name, error)
        if self.is_version:
            message = _("Give both token paths, or leave all of them blank.")
            self._need_together(TOKEN_PATH_FIELDS[:2], TOKEN_PATH_FIELDS, message)
        # Its output price may stay blank, since an embedding model has no output tokens.
        kind = getattr(self.called, "kind", None) or getattr(self._source, "kind", "")
        needed = PRICE_FIELDS[: 1 if kind == "embedding" else 2]
        self._need_together(needed, PRICE_FIELDS, _("Give this price too. Enter 0 if it is free."))

    def _need_together(self, needed: tuple[str, ...], group: tuple[str, ...], message: str) -> None:
        blank = {name for name in group if self.cleaned_data.get(name, "invalid") in (None, "")}
        if self._differs(group) and blank != set(group):
            for name in blank.intersection(needed):
                self.add_error(name, message)

    def _differs(self, group: tuple[str, ...]) -> bool:
        return not set(group).isdisjoint(self.changed_data)

    @cached_property
    def _source(self) -> Any:
        return repricing.source_of(self.called)

    @property
    def is_in_catalog(self) -> bool:
        return self._source is not None

    @property
    def path_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in TOKEN_PATH_FIELDS if name in self.fields]

    @property
    def price_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in PRICE_FIELDS]

    @property
    def targets(self) -> list[tuple[str, Any]]:
        return [(field.html_name, capfirst(field.label)) for field in self.path_fields]

    @cached_property
    def reply(self) -> tuple[Any, bool] | None:
        """Of the first few stored replies, the one with most numbers, since some may lack usage."""
        calls = answered_calls(fetch__version=self.called).values_list("reply", "streamed")
        replies = ((orjson.loads(text), streamed) for text, streamed in calls[:REPLIES_TO_TRY])
        return max(replies, key=_numbers_in, default=None)

    @property
    def tree(self) -> Tree | None:
        return reply_tree(*self.reply) if self.reply else None

    def _offer(self, values: dict[str, str]) -> str:
        """JSON for a button that fills these fields in. Blank if that would add nothing."""
        is_new = any(value and value != self.fields[name].initial for name, value in values.items())
        filled = {self.add_prefix(name): value for name, value in values.items()}
        return orjson.dumps(filled).decode() if is_new else ""

    @cached_property
    def suggested_paths(self) -> str:
        paths = self.reply and suggest_token_paths(*self.reply)
        return (
            self._offer(dict(zip(TOKEN_PATH_FIELDS, astuple(paths), strict=True))) if paths else ""
        )

    @cached_property
    def current_settings(self) -> str:
        """What the version or model has been given since the run."""
        if not self._source:
            return ""
        return self._offer({name: _typed(getattr(self._source, name)) for name in self.fields})

    def trial(self, currency: str) -> dict[str, Any] | None:
        """The stored reply's tokens and cost by the fields as they stand, once both paths do."""
        self.is_valid()
        paths = TokenPaths(*(self.cleaned_data.get(name, "") for name in TOKEN_PATH_FIELDS))
        if not (paths.input and paths.output and self.reply):
            return None
        tokens = paths.read(*self.reply)
        cost = Prices(*map(self.cleaned_data.get, PRICE_FIELDS)).cost(tokens)
        return {"tokens": tokens, "cost": Figure(Measure.COST, cost, currency)}


def settings_steps(run: Run, data: Any = None) -> list[SettingsStep]:
    called = [*repricing.versions_to_set_up(run), *repricing.models_to_set_up(run)]
    return [SettingsStep(each, data) for each in called]
