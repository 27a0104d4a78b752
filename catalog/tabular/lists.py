"""Cells that hold several items, such as retrieved passages or accepted answers."""

import json
import re
import warnings
from ast import literal_eval

from catalog.text import storable

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_BARE = r"[-+]?\d++\.?\d*+(?:[eE][-+]?\d++)?|True|False|None|nan"
# NumPy prints arrays with no commas, and its scalars inside a list as np.str_('a').
_ITEM = re.compile(
    rf"\s*(?:np\.\w+\((?P<wrapped>{_QUOTED}|{_BARE})\)|(?P<plain>{_QUOTED}|{_BARE}))"
    r"(?:\s*,\s*|\s+|\Z)"
)


def as_list(cell: object) -> list[str]:
    """The items of a JSON array or a Python list. Other text is one item; a blank has none."""
    if isinstance(cell, list | tuple):
        return [_as_text(item) for item in cell]
    text = _as_text(cell)
    trimmed = text.strip()
    if not trimmed:
        return []
    if trimmed[0] == "[" and trimmed[-1] == "]":
        for parse in (_json_items, _printed_items, _literal_items):
            try:
                return [storable(item) for item in parse(trimmed)]
            except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                continue
    return [text]


def _as_text(item: object) -> str:
    if item is None:
        return ""
    if isinstance(item, list | tuple | dict):
        return json.dumps(item, ensure_ascii=False, default=str)
    return json.dumps(item) if isinstance(item, bool) else str(item)


def _json_items(text: str) -> list[str]:
    # The second reading keeps numbers as written: 1.10 and 1.1 may be different documents.
    written = json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    return [
        item if isinstance(item, str) else _as_text(value)
        for item, value in zip(written, json.loads(text), strict=True)
    ]


def _printed_items(text: str) -> list[str]:
    """Read item by item, since Python itself would join 'a' 'b' into 'ab'."""
    inner, position, items = text[1:-1], 0, []
    while position < len(inner):
        match = _ITEM.match(inner, position)
        if match is None:
            raise ValueError(text)
        item, position = match["wrapped"] or match["plain"], match.end()
        if item[0] in "'\"":
            items.append(_evaluate(item) if "\\" in item else item[1:-1])
        else:
            items.append("" if item in ("None", "nan") else item)
    return [str(item) for item in items]


def _literal_items(text: str) -> list[str]:
    """A Python list of dictionaries or of lists."""
    tokens = re.sub(rf"{_QUOTED}|\\.", "'", text)
    if re.search(r"'\s*'", tokens):
        raise ValueError(text)
    # NumPy leaves out the commas between such items too.
    spaced = re.sub(rf"({_QUOTED}|\\.)|(?<=[}}\]])\s+(?=[{{\[])", lambda gap: gap[1] or ",", text)
    items = _evaluate(spaced)
    if not isinstance(items, list) or ... in items:
        raise ValueError(text)
    return [_as_text(item) for item in items]


def _evaluate(literal: str) -> object:
    with warnings.catch_warnings(action="ignore"):
        return literal_eval(literal)
