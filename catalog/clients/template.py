"""`{{column}}` placeholders. Each template is compiled once; a row's text is never read as one."""

import re
import string
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import orjson
from yarl import URL

from catalog import keys
from catalog.clients.errors import CallError
from catalog.clients.http import parse_url
from catalog.clients.paths import nodes
from catalog.tabular import as_list, column_key, fold
from catalog.text import storable
from catalog.translation import gettext as _

if TYPE_CHECKING:
    from catalog.clients.application import Connection

Inputs = Mapping[str, str]

_PLACEHOLDER = re.compile(r'\{\{(?!\s*\}\})([^{}"]+)\}\}')
_ORIGIN = re.compile(r"[^/]*(?://[^/?#]*)?")
_URL_SYNTAX = "%/?&=:@!$'()*+,;"
_HEADER_SAFE = string.punctuation.replace("%", "") + " "


def placeholders(connection: "Connection") -> set[str]:
    """The columns that a connection sends, by their standard keys where they have one."""
    if connection.kind == "chat":
        texts: list[Any] = [connection.system_prompt, connection.message_template]
    else:
        texts = [connection.url, *connection.headers.values()]
        for node in nodes(connection.body):
            texts += [node.value, *node.steps[-1:]]
    found = (_PLACEHOLDER.findall(text) for text in texts if isinstance(text, str))
    return {column_key(name) for names in found for name in names}


def compile_text(text: str, encode: Callable[[str], str] = storable) -> Callable[[Inputs], str]:
    return _fill(_PLACEHOLDER.split(text), encode)


def compile_header(text: str) -> Callable[[Inputs], str]:
    """Line breaks and non-ASCII text in a cell are percent-encoded."""
    return compile_text(text.strip(), lambda cell: quote(storable(cell), safe=_HEADER_SAFE))


def compile_url(text: str) -> Callable[[Inputs], URL]:
    text = text.strip()
    origin = _ORIGIN.findall(text)[0]
    if "{" in origin:
        raise CallError(
            _("A placeholder cannot stand in a URL's host. Use it in the path or query.")
        )
    start = str(parse_url(origin)).rstrip("/")
    parts = _PLACEHOLDER.split(text[len(origin) :].partition("#")[0])
    parts[::2] = [quote(literal, safe=_URL_SYNTAX) for literal in parts[::2]]
    rest = _fill(parts, lambda cell: quote(storable(cell), safe=""))
    return lambda inputs: URL(start + rest(inputs), encoded=True)


def compile_json(value: Any) -> Callable[[Inputs], Any]:
    if isinstance(value, dict):
        fields = [(compile_text(key), compile_json(item)) for key, item in value.items()]
        return lambda inputs: {key(inputs): item(inputs) for key, item in fields}
    if isinstance(value, list):
        items = [compile_json(item) for item in value]
        return lambda inputs: [item(inputs) for item in items]
    if not isinstance(value, str):
        return lambda inputs: value
    text = compile_text(value)
    whole = _PLACEHOLDER.fullmatch(value)
    if whole and column_key(whole[1]) != keys.QUERY:
        return lambda inputs: _structure(text(inputs))
    return text


def _fill(parts: list[str], encode: Callable[[str], str]) -> Callable[[Inputs], str]:
    """`parts` alternates between literal text and column names."""
    first = parts[0]
    rest = [(name.strip(), literal) for name, literal in zip(parts[1::2], parts[2::2], strict=True)]

    def render(inputs: Inputs) -> str:
        text = first
        for name, literal in rest:
            text += (
                encode(inputs[name if name in inputs else _column(name, tuple(inputs))]) + literal
            )
        return text

    return render


@lru_cache(maxsize=1024)
def _column(name: str, columns: tuple[str, ...]) -> str:
    by_name = {fold(column): column for column in columns}
    by_key = {fold(column_key(column)): column for column in columns}
    key = fold(column_key(name))
    if column := by_name.get(fold(name)) or by_name.get(key) or by_key.get(key):
        return column
    message = _("The placeholder %(name)s names no input column. The row's inputs are: %(columns)s")
    raise CallError(message % {"name": "{{" + name + "}}", "columns": ", ".join(columns) or "—"})


def _structure(cell: str) -> Any:
    """The array or object that a cell holds. Any other cell stays text, `007` and `true` too."""
    if not cell.lstrip().startswith(("[", "{")):
        return cell
    with suppress(orjson.JSONDecodeError):
        return orjson.loads(cell)
    items = as_list(cell)
    if items == [cell]:
        return cell
    nested = cell.lstrip()[1:].lstrip().startswith(("[", "{"))
    return [_structure(item) for item in items] if nested else items
