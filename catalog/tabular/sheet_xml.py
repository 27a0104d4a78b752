"""Stream the cells of a workbook's XML.

openpyxl's own cell reader keeps every shared string in memory, deletes "x005F_" from them, and
cannot tell a formula that was never calculated from an empty cell.
"""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from xml.parsers import expat

from openpyxl.utils import column_index_from_string, range_boundaries

from catalog.tabular.errors import MAX_CELL_CHARACTERS
from catalog.tabular.escaping import unescape_from_xml

_BLOCK = 64 * 1024
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)["']""")
# Room for a cell at the limit in which every character is written as _x000D_.
_MAX_ESCAPED = 7 * MAX_CELL_CHARACTERS


@dataclass(slots=True)
class Cell:
    column: int = 0
    type: str = "n"
    style: int = 0
    text: str = ""
    is_formula: bool = False


class _Parser:
    """Gathers `<row>` and shared `<si>` elements, each as a number and its cells."""

    def __init__(self) -> None:
        self.finished: list[tuple[int, list[Cell]]] = []
        self.row = 0
        self.cells: list[Cell] = []
        self.cell = Cell()
        self.in_text = self.in_phonetic = False

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name = name.rpartition(":")[2]
        if name in ("c", "si"):
            letters = attributes.get("r", "").rstrip("0123456789")
            following = self.cells[-1].column + 1 if self.cells else 0
            column = column_index_from_string(letters) - 1 if letters else following
            if len(self.cells) > 16_384:
                raise ValueError("more cells than a row can have")
            self.cell = Cell(column, attributes.get("t", "n"), int(attributes.get("s") or 0))
            self.cells.append(self.cell)
        elif name in ("v", "t"):
            is_value = name == "t" or self.cell.type != "inlineStr"
            self.in_text = is_value and not self.in_phonetic
        elif name == "row":
            self.row = int(attributes.get("r", self.row + 1))
        elif name == "f":
            self.cell.is_formula = True
        elif name == "rPh":
            self.in_phonetic = True

    def end(self, name: str) -> None:
        name = name.rpartition(":")[2]
        self.in_text = False
        if name in ("row", "si"):
            self.finished.append((self.row, self.cells))
            self.cells, self.cell = [], Cell()
        elif name == "rPh":
            self.in_phonetic = False

    def characters(self, text: str) -> None:
        # Whatever is kept of a longer cell is still past the limit, and is refused by its row.
        if self.in_text and len(self.cell.text) <= _MAX_ESCAPED:
            self.cell.text += text

    def doctype(self, *_declaration: object) -> None:
        raise ValueError("a workbook has no document type")


def read_cells(source: IO[bytes]) -> Iterator[tuple[int, list[Cell]]]:
    gathered = _Parser()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = gathered.start
    parser.EndElementHandler = gathered.end
    parser.CharacterDataHandler = gathered.characters
    parser.StartDoctypeDeclHandler = gathered.doctype
    while True:
        block = source.read(_BLOCK)
        parser.Parse(block, not block)
        yield from gathered.finished
        gathered.finished.clear()
        if not block:
            return


def read_vertical_merges(source: IO[bytes]) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column and last row of each merge. They come after all the cells."""
    merges: dict[int, list[tuple[int, int]]] = {}
    tail = b""
    while block := source.read(16 * _BLOCK):
        block, last_end = tail + block, 0
        # Cell text cannot hold a bare "<", so this tells a real tag from text that looks like it.
        for found in _MERGE.finditer(block):
            last_end = found.end()
            if re.search(rb"<(\w+:)?\Z", block[max(found.start() - 20, 0) : found.start()]):
                left, top, _right, bottom = range_boundaries(found[1].decode())
                if bottom > top:
                    merges.setdefault(top, []).append((left - 1, bottom))
        tail = block[max(last_end, len(block) - 100) :]
    return merges


class SharedStrings:
    """A workbook's string table, kept in a scratch file because it holds nearly all the text."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self.scratch = scratch
        self.offsets = array("I", [0])

    def load(self, source: IO[bytes]) -> None:
        for _row, cells in read_cells(source):
            self.scratch.write(unescape_from_xml(cells[0].text).encode())
            self.offsets.append(self.scratch.tell())

    def __getitem__(self, index: int) -> str:
        start, end = self.offsets[index], self.offsets[index + 1]
        self.scratch.seek(start)
        return self.scratch.read(end - start).decode()
