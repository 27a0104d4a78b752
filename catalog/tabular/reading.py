"""Open a file as a table, whatever its format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from catalog.tabular.decoding import TextFile
from catalog.tabular.delimited import read_delimited
from catalog.tabular.errors import MAX_FILE_BYTES, MEGABYTE, TableError, no_table
from catalog.tabular.jsonl import read_jsonl
from catalog.tabular.table import Table
from catalog.translation import gettext as _

_ZIP = b"PK\x03\x04"
# The container of .xls files, which Excel also wraps around a workbook that has a password.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_JSON_START = re.compile(r'\{\s*("|$)')
_JSON_ARRAY_START = re.compile(r"\[\s*(\{|$)")
_MARKUP_START = re.compile(r"<(\?xml|!doctype|html|table|meta)\b|%PDF-", re.IGNORECASE)


@contextmanager
def open_table(
    path: Path,
    *,
    sheet: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> Iterator[Table]:
    """The content decides the format. Opening and iterating can both raise TableError."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise TableError(
            _("The file cannot be opened: %(reason)s.") % {"reason": error.strerror}
        ) from error
    with file:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TableError(
                _("The file is larger than the limit of %(limit)s MB.")
                % {"limit": MAX_FILE_BYTES // MEGABYTE}
            )
        start = file.read(MEGABYTE)
        file.seek(0)
        if not start:
            raise no_table()
        if start.startswith(_COMPOUND_FILE):
            raise TableError(
                _(
                    "The file is an old .xls workbook or is encrypted; save it as .xlsx "
                    "without a password."
                )
            )
        if start.startswith(_ZIP):
            from catalog.tabular.xlsx import open_workbook

            with open_workbook(file, sheet, header_row) as table:
                yield table
        else:
            yield _read_text(TextFile(path, file, encoding), start, header_row)


def _read_text(text: TextFile, start: bytes, header_row: int | None) -> Table:
    first_line = next((line.strip() for line in text.lines() if line.strip()), "")
    if _MARKUP_START.match(first_line):
        raise TableError(_("The file is not CSV, TSV, XLSX or JSON Lines."))
    if first_line.startswith("```"):
        raise TableError(_("The table is inside a Markdown code block; remove the ``` lines."))
    if _JSON_ARRAY_START.match(first_line):
        raise TableError(
            _("The file is one JSON array; save it as JSON Lines, with one object on each line.")
        )
    if _JSON_START.match(first_line) or text.path.suffix.lower() in (".jsonl", ".ndjson"):
        return read_jsonl(text)
    return read_delimited(text, start, header_row)
