"""Form fields that edit a mapping as rows: headers, output paths and model parameters."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import orjson
from django import forms
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _

from catalog import keys
from catalog.clients.paths import PathError, compile_path
from catalog.models.endpoints import is_key
from catalog.secrets import SECRET_HEADER, is_secret_header
from catalog.tabular import column_key
from catalog.template_checks import check_placeholders

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_NUMERIC_PARAMETERS = ("temperature", "top_p", "max_tokens", "max_completion_tokens", "seed")
_OUR_PARAMETERS = ("model", "messages", "input", "stream")


class Pair(NamedTuple):
    name: str
    value: str = ""
    secret: bool = False


class PairsWidget(forms.Widget):
    use_fieldset = True

    def __init__(self, **texts: Any) -> None:
        super().__init__()
        self.texts = texts
        # Set for headers: the lower-cased names of the stored secrets.
        self.stored: set[str] | None = None

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> list[Pair]:
        rows = (key.removesuffix("-name") for key in data if re.fullmatch(rf"{name}-\d+-name", key))
        pairs = (self._pair(data, row) for row in rows)
        return [pair for pair in pairs if pair.name or pair.value]

    def _pair(self, data: Mapping[str, Any], row: str) -> Pair:
        name, value = data[f"{row}-name"].strip(), data.get(f"{row}-value", "").strip()
        if self.stored is None:
            return Pair(name, value)
        is_kept = not value and name.lower() in self.stored
        return Pair(name, value, is_kept or f"{row}-secret" in data or is_secret_header(name))

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False

    def id_for_label(self, id_: str) -> str:
        return ""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        rows = [
            {
                "name": pair.name,
                "value": "" if pair.secret else pair.value,
                "secret": pair.secret,
                "is_stored": pair.secret and pair.name.lower() in (self.stored or ()),
                "was_typed": pair.secret and bool(pair.value),
            }
            for pair in value or []
        ]
        context = {
            "field": name,
            "rows": rows,
            "has_secrets": self.stored is not None,
            "secret_names": SECRET_HEADER.pattern,
        }
        return render_to_string("admin/catalog/endpoint/pairs.html", context | self.texts)


class PairsField(forms.Field):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, **options)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return [Pair(name, self.written(item)) for name, item in value.items()]
        return value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return (self.prepare_value(initial) or []) != data

    def clean(self, value: list[Pair]) -> Any:
        seen = set()
        for pair in value:
            if not pair.name:
                raise ValidationError(_("Every row needs a name."))
            if _CONTROL.search(pair.name + pair.value):
                raise _refusal(_("“%(name)s” must be one line of text."), pair)
            if self.identity(pair.name) in seen:
                raise _refusal(_("“%(name)s” is given twice."), pair)
            seen.add(self.identity(pair.name))
        return self.read(value)

    def identity(self, name: str) -> str:
        return name

    def written(self, value: Any) -> str:
        return str(value)

    def read(self, pairs: list[Pair]) -> Any:
        raise NotImplementedError


class HeadersField(PairsField):
    """Cleans to the rows themselves. A secret one with no value keeps what is stored."""

    widget = PairsWidget(
        name_label=_("Header"),
        value_label=_("Value"),
        add_label=_("Add a header"),
        suggestions=("Authorization", "X-API-Key", "Accept-Language"),
    )

    def identity(self, name: str) -> str:
        return name.lower()

    def bound_data(self, data: list[Pair], initial: Any) -> list[Pair]:
        # A refused name may be a whole pasted header, key and all.
        return [pair._replace(name=pair.name.partition(":")[0]) for pair in data]

    def read(self, pairs: list[Pair]) -> list[Pair]:
        for pair in pairs:
            if not _HEADER_NAME.fullmatch(pair.name):
                raise ValidationError(
                    _("A header's name has only letters, digits and hyphens, as in X-API-Key.")
                )
            if not pair.secret:
                check_placeholders(pair.value)
            elif "{{" in pair.value:
                raise _refusal(_("“%(name)s” is secret, so it cannot hold a placeholder."), pair)
        return pairs


class OutputsField(PairsField):
    widget = PairsWidget(
        name_label=_("Output key"),
        value_label=_("Path in the reply"),
        add_label=_("Add an output"),
        suggestions=(keys.RESPONSE, keys.RETRIEVED_CONTEXT, keys.THINKING),
    )

    def identity(self, name: str) -> str:
        return column_key(name)

    def read(self, pairs: list[Pair]) -> dict[str, str]:
        for pair in pairs:
            # A new form starts with the answer's row, which may wait for the Test button.
            if not pair.value and pair.name != keys.RESPONSE:
                raise _refusal(_("“%(name)s” needs a path."), pair)
            try:
                compile_path(pair.value or "$")
            except PathError as error:
                raise ValidationError(str(error)) from None
        return {column_key(pair.name): pair.value for pair in pairs if pair.value}


class ParametersField(PairsField):
    widget = PairsWidget(
        name_label=_("Parameter"),
        value_label=_("Value"),
        add_label=_("Add a parameter"),
        suggestions=(*_NUMERIC_PARAMETERS, "reasoning_effort"),
    )

    def bound_data(self, data: list[Pair], initial: Any) -> list[Pair]:
        return [Pair(pair.name) if is_key(pair.name, pair.value) else pair for pair in data]

    def written(self, value: Any) -> str:
        is_plain = isinstance(value, str) and value.isprintable() and value == value.strip()
        if is_plain and value and not value.startswith(("{", "[")) and _typed(value) == value:
            return value
        return json.dumps(value, ensure_ascii=False)

    def read(self, pairs: list[Pair]) -> dict[str, Any]:
        return {pair.name: self._value(pair) for pair in pairs}

    def _value(self, pair: Pair) -> Any:
        value = _typed(pair.value)
        if pair.name in _OUR_PARAMETERS:
            raise _refusal(_("“%(name)s” is set by Evalsite, so it cannot be a parameter."), pair)
        if is_key(pair.name, pair.value):
            raise _refusal(_("“%(name)s” looks like a key. Enter it as the API key."), pair)
        if not pair.value:
            raise _refusal(_("“%(name)s” needs a value."), pair)
        if pair.name in _NUMERIC_PARAMETERS and type(value) not in (int, float, type(None)):
            raise _refusal(_("“%(name)s” must be a number, such as 0.2 or 500."), pair)
        if value == pair.value and value.startswith(("{", "[")):
            raise _refusal(_("The value of “%(name)s” starts like JSON but is not JSON."), pair)
        return value


def _typed(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return text


def _refusal(message: Any, pair: Pair) -> ValidationError:
    return ValidationError(message, params={"name": pair.name})
