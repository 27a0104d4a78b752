"""The text of a docx file: its paragraphs and tables, in order."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.utils.translation import gettext as _

from catalog.generation.errors import DocumentError
from catalog.tabular.errors import MEGABYTE

MAX_UNZIPPED_BYTES = 100 * MEGABYTE
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# `Paragraph.text` would leave out tracked insertions and form fields. A text box is stored twice.
_RUNS = ".//w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom or ancestor::w:del)]"


def word_text(path: Path, _warn: Callable[[str], object]) -> Iterator[str]:
    import docx

    try:
        _check_size(path)
        body = docx.Document(str(path)).element.body
    except DocumentError:
        raise
    except Exception as error:  # From zipfile, zlib, lxml or python-docx itself.
        message = _("It is encrypted, damaged or not a docx file; save it without a password.")
        raise DocumentError(message) from error
    yield "\n\n".join(filter(None, _blocks(body)))


def _check_size(path: Path) -> None:
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNZIPPED_BYTES:
            message = _("It unzips to more than the limit of %(limit)s MB.")
            raise DocumentError(message % {"limit": MAX_UNZIPPED_BYTES // MEGABYTE})


def _blocks(parent: Any) -> Iterator[str]:
    for element in parent:
        if element.tag == f"{_W}p":
            yield "".join(run.text for run in element.xpath(_RUNS)).strip()
        elif element.tag == f"{_W}tbl":
            yield "\n".join(filter(None, _blocks(element)))
        elif element.tag == f"{_W}tr":
            cells = (cell for cell in element if cell.tag in (f"{_W}tc", f"{_W}sdt"))
            yield " | ".join(" ".join(_blocks(cell)).strip() for cell in cells)
        else:
            yield from _blocks(element)
