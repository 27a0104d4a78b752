"""Keeps secrets, and text that a database cannot store, out of what an endpoint sends back."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote, quote_plus

import orjson

from catalog.text import storable, storable_json

BLANK = "[secret]"
# Local servers take stand-in keys such as "EMPTY" or "ollama". Blanking those would change answers,
# so a short secret is blanked in errors alone, and only as a whole word.
MIN_LENGTH = 8
MIN_LENGTH_IN_ERRORS = 4

_CREDENTIAL = re.compile(r"(?:^\w+ +|=)([^;]+)")  # after "Bearer ", "Basic " or a cookie's name


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        values = {secret.strip() for secret in secrets}
        values |= {part for value in values for part in _CREDENTIAL.findall(value)}
        long = {form for value in values if len(value) >= MIN_LENGTH for form in _forms(value)}
        short = {value for value in values if MIN_LENGTH_IN_ERRORS <= len(value) < MIN_LENGTH}
        self._long = re.compile(_any_of(long)) if long else None
        self._short = re.compile(rf"(?<!\w)(?:{_any_of(short)})(?!\w)") if short else None
        self._signs = [rb"\u0000", *(orjson.dumps(form)[1:-1] for form in long)]

    def text(self, text: str) -> str:
        return storable(self._long.sub(BLANK, text) if self._long else text)

    def error(self, text: str) -> str:
        """Clean an error's body, writing JSON out again so that escaped Korean can be read."""
        try:
            text = orjson.dumps(self.parse(text)).decode()
        except ValueError:
            text = self.text(text)
        return self._short.sub(BLANK, text) if self._short else text

    def parse(self, text: str) -> Any:
        """Clean JSON. Raises ValueError if `text` is not JSON."""
        try:
            value = _loads(text)
            written = orjson.dumps(value)
        except (RecursionError, orjson.JSONEncodeError) as error:
            raise ValueError("nested too deeply") from error
        # Searching the JSON as we write it sees through any escaping, and is quicker than a walk.
        for sign in self._signs:
            if sign in written:
                return self._clean(value)
        return value

    def blank_across(self, events: list[Any]) -> None:
        """Blank, in place, secrets that a stream spells out a piece at a time."""
        if not self._long:
            return
        places = defaultdict(list)
        for index in range(len(events)):
            for path, holder, key in _strings(events, index, ()):
                places[path].append((holder, key))
        for pieces in places.values():
            whole = "".join(holder[key] for holder, key in pieces)
            if self._long.search(whole):
                for holder, key in pieces:
                    holder[key] = ""
                holder[key] = self.text(whole)

    def _clean(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, list):
            return [self._clean(item) for item in value]
        if isinstance(value, dict):
            return {self.text(key): self._clean(item) for key, item in value.items()}
        return BLANK if self._long and self._long.fullmatch(str(value)) else value


def _loads(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        # Python servers write NaN, and JavaScript ones half an emoji. orjson reads neither.
        value = json.loads(text, parse_constant=lambda name: None)
        return orjson.loads(json.dumps(storable_json(value)))


def _forms(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    encoded = {quote(secret), quote(secret, safe=""), quote_plus(secret)}
    lowered = {re.sub("%..", lambda code: code[0].lower(), form) for form in encoded}
    return {secret, escaped, escaped.replace("/", r"\/"), *encoded, *lowered}


def _any_of(texts: set[str]) -> str:
    return "|".join(re.escape(text) for text in sorted(texts, key=len, reverse=True))


def _strings(holder: Any, key: Any, path: tuple) -> Iterator[tuple[tuple, Any, Any]]:
    value = holder[key]
    if isinstance(value, str):
        yield path, holder, key
    elif isinstance(value, dict | list):
        for inner in value if isinstance(value, dict) else range(len(value)):
            yield from _strings(value, inner, (*path, inner))
