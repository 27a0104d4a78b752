"""A document's text, as passages."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath

from django.utils.translation import gettext as _

from catalog import keys
from catalog.generation.errors import DocumentError
from catalog.generation.passages import split_passages
from catalog.generation.pdf import pdf_text
from catalog.generation.word import word_text
from catalog.mapping import find
from catalog.tabular import TableError, as_list, open_table
from catalog.tabular.decoding import TextFile
from catalog.tabular.errors import MEGABYTE
from catalog.text import storable

MAX_DOCUMENTS = 50
MAX_DOCUMENT_BYTES = 50 * MEGABYTE
MAX_CHARACTERS = 5_000_000
MAX_PASSAGES = 50_000
PASSAGE_COLUMNS = (
    *("passage", "text", "content", "context", keys.REFERENCE_CONTEXT, keys.RETRIEVED_CONTEXT),
    *("본문", "지문", "내용"),
)
# How Google Docs and some editors put a picture into Markdown.
_EMBEDDED_FILE = re.compile(r"data:[\w/.+-]{1,100};base64,[A-Za-z0-9+/=]+")
# Told of a part that was left out.
Warn = Callable[[str], object]


def _plain_text(path: Path, _warn: Warn) -> Iterator[str]:
    with path.open("rb") as file:
        text = "".join(TextFile(path, file, None).lines())
    if text.count("\ufffd") > len(text) / 100:
        raise DocumentError(_("It is not a text file, or its characters are garbled."))
    yield _EMBEDDED_FILE.sub("", text)


def _table_rows(path: Path, _warn: Warn) -> Iterator[str]:
    """The column of passages, or without one each whole row, as in a FAQ."""
    with open_table(path) as table:
        named = (find(name, table.columns) for name in PASSAGE_COLUMNS)
        column = table.columns[0] if len(table.columns) == 1 else next(filter(None, named), None)
        for _row, cells in table:
            if column:
                yield from as_list(cells[table.columns.index(column)])
                continue
            yield "\n".join(
                f"{header}: {cell}"
                for name, header, cell in zip(table.columns, table.headers, cells, strict=True)
                if cell.strip() and name != keys.ID
            )


READERS: dict[str, Callable[[Path, Warn], Iterator[str]]] = {
    **dict.fromkeys((".txt", ".md", ".markdown"), _plain_text),
    ".pdf": pdf_text,
    ".docx": word_text,
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".jsonl"), _table_rows),
}


def problem_with(name: str, size: int) -> str:
    """What can be told without opening the file."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".hwp", ".hwpx"):
        return _("HWP files cannot be read; save it as PDF or docx.")
    if suffix not in READERS:
        return _("This kind of file cannot be read; save it as PDF, docx, txt, md, CSV or XLSX.")
    if size > MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES // MEGABYTE
        return _("The file is larger than the limit of %(limit)s MB.") % {"limit": limit}
    return "" if size else _("The file is empty.")


def read_passages(path: Path, name: str, warn: Warn = lambda _message: None) -> list[str]:
    """Raises `DocumentError`."""
    if problem := problem_with(name, path.stat().st_size):
        raise DocumentError(problem)
    passages: list[str] = []
    characters = 0
    try:
        for text in READERS[PurePath(name).suffix.lower()](path, warn):
            characters += len(text)
            if characters > MAX_CHARACTERS or len(passages) >= MAX_PASSAGES:
                raise _too_long()
            lines = unicodedata.normalize("NFC", storable(text)).splitlines()
            passages += split_passages("\n".join(map(str.rstrip, lines)))
    except TableError as error:
        raise DocumentError(str(error)) from error
    if not passages:
        raise DocumentError(_("It holds no text."))
    return list(dict.fromkeys(passages))


def _too_long() -> DocumentError:
    return DocumentError(
        _("It holds over %(characters)s characters or %(passages)s passages; split it up.")
        % {"characters": f"{MAX_CHARACTERS:,}", "passages": f"{MAX_PASSAGES:,}"}
    )
