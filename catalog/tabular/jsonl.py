"""JSON Lines: one object to a line."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from catalog.tabular.columns import name_columns
from catalog.tabular.decoding import TextFile
from catalog.tabular.errors import (
    MAX_CELL_CHARACTERS,
    MAX_COLUMNS,
    TableError,
    cell_too_long,
    column_letter,
    no_table,
    too_many_columns,
)
from catalog.tabular.headers import Row, count_filled
from catalog.tabular.table import Table
from catalog.text import storable
from catalog.translation import gettext as _


class _Number(str):
    """A number as it was written."""


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _value in pairs).most_common(1)[0][0])
    return members


_decode = json.JSONDecoder(
    parse_int=_Number,
    parse_float=_Number,
    parse_constant=_Number,
    object_pairs_hook=_object,
    strict=False,
).decode
_encode = json.JSONEncoder(ensure_ascii=False).encode


def read_jsonl(text: TextFile) -> Table:
    """Reads the file twice, because the last line may bring a new column."""
    keys: dict[str, None] = {}
    columns: list[str] = []
    headers: list[str] = []
    for number, members in _objects(text):
        if members.keys() <= keys.keys():
            continue
        keys |= dict.fromkeys(members)
        if len(keys) > MAX_COLUMNS:
            raise too_many_columns(number)
        headers = [storable(key) for key in keys]
        names = [
            key if key.strip() else f"column_{column_letter(at)}" for at, key in enumerate(headers)
        ]
        columns = name_columns(names, number)
    if not keys:
        raise no_table()
    text.bytes_read = 0
    rows = _rows(text, list(keys))
    return Table("jsonl", None, headers, columns, rows, text.share_read, encoding=text.encoding)


def _objects(text: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.lines(), 1):
        # Files that were joined end to end carry a byte-order mark at each seam.
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        try:
            members = _decode(line)
        except _RepeatedKey as repeated:
            raise TableError(
                _("Line %(line)s has the key “%(key)s” twice.")
                % {"line": number, "key": storable(str(repeated))}
            ) from None
        except (ValueError, RecursionError) as error:
            raise _not_an_object(number, getattr(error, "colno", 1)) from error
        if not isinstance(members, dict):
            raise _not_an_object(number, 1)
        yield number, members


def _rows(text: TextFile, keys: list[str]) -> Iterator[Row]:
    for number, members in _objects(text):
        try:
            cells = [_cell(members.get(key)) for key in keys]
        except RecursionError as error:
            raise _not_an_object(number, 1) from error
        if len(longest := max(cells, key=len)) > MAX_CELL_CHARACTERS:
            raise cell_too_long(number, storable(keys[cells.index(longest)]))
        if cells[0].strip() or count_filled(cells):
            yield number, cells


def _cell(value: Any) -> str:
    if value is None:
        return ""
    return storable(str(value) if isinstance(value, str) else _json_text(value))


def _json_text(value: Any) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_json_text, value)) + "]"
    if isinstance(value, dict):
        members = (f"{_encode(key)}: {_json_text(item)}" for key, item in value.items())
        return "{" + ", ".join(members) + "}"
    return value if isinstance(value, _Number) else _encode(value)


def _not_an_object(line: int, position: int) -> TableError:
    return TableError(
        _(
            "Line %(line)s is not a JSON object (see character %(position)s); JSON Lines has "
            "one whole object on each line."
        )
        % {"line": line, "position": position}
    )
