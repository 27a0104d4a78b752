"""Inserting many rows several times faster than `bulk_create`, on both databases."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import orjson
from django.db import connection, models

# Few statements, since each one lets go of the interpreter lock and must wait to have it back.
SQLITE_ROWS_PER_STATEMENT = 500


def json_text(value: Any) -> str:
    return orjson.dumps(value).decode()


def insert(model: type[models.Model], columns: str, rows: Sequence[Sequence[Any]]) -> None:
    """`columns` are separated by spaces. Values are the database's own: JSON goes in as text."""
    if not rows:
        return
    quote = connection.ops.quote_name
    names = columns.split()
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, names))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        marks = f"({','.join('?' * len(names))})"
        for start in range(0, len(rows), SQLITE_ROWS_PER_STATEMENT):
            some = rows[start : start + SQLITE_ROWS_PER_STATEMENT]
            statement = f"INSERT INTO {target} VALUES {','.join([marks] * len(some))}"
            connection.connection.execute(statement, list(chain.from_iterable(some)))
