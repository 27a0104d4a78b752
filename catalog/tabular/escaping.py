"""What a download does to keep text as text in a spreadsheet, and how an upload undoes it."""

import re
from collections.abc import Iterator

from catalog.tabular.errors import column_index, column_letter
from catalog.text import storable

# Apostrophes already in front count too, or `'=1` and a guarded `=1` would read the same.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
# Excel quotes only where it must, so a header quoted throughout marks a download.
_DOWNLOAD_START = re.compile(rb'\xef\xbb\xbf"(?:[^"]|"")*+"(?:,"(?:[^"]|"")*+")*+\r\n')

EXCEL_CELL_UNITS = 32_767
_PIECE_UNITS = 32_700
_CONTINUED = re.compile(r" \[… → ([A-Z]{1,3})\]\Z")
_NEEDS_XML_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4})|[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_XML_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def guard_formula(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguard_formula(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def is_csv_download(start: bytes) -> bool:
    return _DOWNLOAD_START.match(start) is not None


def escape_for_xml(text: str) -> str:
    """Excel writes a control character as _x000D_, and the underscore of such text as _x005F_."""
    return _NEEDS_XML_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def unescape_from_xml(text: str) -> str:
    if "_x" not in text:
        return text
    text = _XML_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    return storable(text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace"))


def split_long_cell(text: str, free_column: int) -> Iterator[str]:
    """Pieces that fit Excel's cells. Each but the last ends by naming the column of the next."""
    while _is_too_long(text) or _continuation(text):
        units = text[:_PIECE_UNITS].encode("utf-16-le")[: 2 * _PIECE_UNITS]
        piece = units.decode("utf-16-le", "ignore")
        yield f"{piece} [… → {column_letter(free_column)}]"
        text, free_column = text[len(piece) :], free_column + 1
    yield text


def join_long_cells(cells: list[str]) -> None:
    for at in reversed(range(len(cells))):
        if (mark := _continuation(cells[at])) and (to := column_index(mark[1])) > at:
            cells[at] = cells[at][: mark.start()]
            if to < len(cells):
                cells[at], cells[to] = cells[at] + cells[to], ""


def _continuation(text: str) -> re.Match[str] | None:
    return _CONTINUED.search(text, max(len(text) - 12, 0)) if text.endswith("]") else None


def _is_too_long(text: str) -> bool:
    """Excel counts UTF-16 units, of which an emoji takes two."""
    if len(text) * 2 <= EXCEL_CELL_UNITS:
        return False
    return len(text[: EXCEL_CELL_UNITS + 1].encode("utf-16-le")) > 2 * EXCEL_CELL_UNITS
