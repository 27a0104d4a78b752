"""The text of a PDF."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from catalog.generation.errors import DocumentError

MAX_PAGES = 1000
# A scanned page may still carry a page number or a stamp as text.
_FEWEST_LETTERS = 20


def pdf_text(path: Path, warn: Callable[[str], object]) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            pages = _pages(file)
    except DocumentError:
        raise
    except Exception as error:  # pypdf lets many kinds through on a damaged file.
        raise DocumentError(_("It is damaged, protected, or not a PDF.")) from error
    bare = sum(sum(map(str.isalpha, page)) < _FEWEST_LETTERS for page in pages)
    if bare == len(pages):
        raise DocumentError(
            _("Its pages have no text, as in a scan; run text recognition (OCR) on it first.")
        )
    if bare:
        message = _("Pages with little or no text, such as scans: %(bare)s of %(pages)s.")
        warn(message % {"bare": bare, "pages": len(pages)})
    yield "\n".join(pages)


def _pages(file: IO[bytes]) -> list[str]:
    from pypdf import PdfReader

    reader = PdfReader(file)
    # One that only restricts printing or editing opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise DocumentError(_("It is encrypted; save it without a password."))
    if len(reader.pages) > MAX_PAGES:
        message = _("It has more than the limit of %(limit)s pages; split it up.")
        raise DocumentError(message % {"limit": f"{MAX_PAGES:,}"})
    return [page.extract_text() for page in reader.pages]
