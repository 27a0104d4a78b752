"""The sheets of an XLSX file, as rows of the text that Excel shows."""

import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO
from xml.etree import ElementTree
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import from_ISO8601, to_excel
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS

from catalog.tabular.errors import (
    MAX_CELL_CHARACTERS,
    MAX_UNZIPPED_BYTES,
    MEGABYTE,
    TableError,
    cell_too_long,
    column_letter,
)
from catalog.tabular.escaping import join_long_cells, unescape_from_xml
from catalog.tabular.headers import Row
from catalog.tabular.number_formats import show_number
from catalog.tabular.sheet_xml import Cell, SharedStrings, read_cells, read_vertical_merges
from catalog.translation import gettext as _

# Sheets and strings are streamed; the parts that list them and their styles are read whole.
MAX_INDEX_BYTES = 20 * MEGABYTE
# Excel shows these by the reader's regional settings, which the file does not record.
_REGIONAL_FORMATS = {
    **dict.fromkeys([14, *range(27, 37), *range(50, 59)], "yyyy-mm-dd"),
    22: "yyyy-mm-dd h:mm",
    31: 'yyyy"년" mm"월" dd"일"',
    32: 'h"시" mm"분"',
    33: 'h"시" mm"분" ss"초"',
    44: '"$"#,##0.00;"$"(#,##0.00);"$"-',
    47: "mm:ss.0",
}
_RECALCULATE = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")
_DAMAGE = (
    ArithmeticError,
    BadZipFile,
    EOFError,
    ExpatError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    zlib.error,
)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise TableError(
            _("The file is damaged or is not an XLSX workbook; save it again as .xlsx or CSV.")
        ) from error


class _LimitedArchive(ZipFile):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        # ZipFile never gives more of a part than its declared size, so the sum can be trusted.
        if sum(part.file_size for part in self.infolist()) > MAX_UNZIPPED_BYTES:
            raise TableError(
                _("The workbook unzips to more than the limit of %(limit)s MB.")
                % {"limit": f"{MAX_UNZIPPED_BYTES // MEGABYTE:,}"}
            )

    def read(self, name: str, pwd: bytes | None = None) -> bytes:  # type: ignore[override]
        if self.getinfo(name).file_size > MAX_INDEX_BYTES:
            raise TableError(
                _("The workbook's styles or names take more than the limit of %(limit)s MB.")
                % {"limit": MAX_INDEX_BYTES // MEGABYTE}
            )
        return super().read(name)


class Workbook:
    def __init__(self, file: IO[bytes], scratch: IO[bytes]) -> None:
        self.share_read = 0.0
        self.strings = SharedStrings(scratch)
        with _refusing_damage(), warnings.catch_warnings(action="ignore"):
            self.archive = _LimitedArchive(file)
            index = ExcelReader(file, read_only=True, keep_links=False)
            index.archive = self.archive
            index.read_manifest()
            index.read_workbook()
            sheets = [each for each in index.parser.find_sheets() if "/worksheet" in each[1].Type]
            self.parts: dict[str, str] = {sheet.name: part.target for sheet, part in sheets}
            self.visible = [sheet.name for sheet, _part in sheets if sheet.state == "visible"]
            self.epoch: datetime = index.wb.epoch
            settings = self.archive.read(index.parser.workbook_part_name)
            self.awaits_calculation = _RECALCULATE.search(settings) is not None
            self.formats = self._read_formats()
            if strings := index.package.find(SHARED_STRINGS):
                with self.archive.open(strings.PartName.lstrip("/")) as source:
                    self.strings.load(source)

    def glance(self, sheet: str) -> Iterator[Row]:
        """The rows unchecked and unmerged, to judge what a sheet holds."""
        for number, cells in self._cells(sheet):
            yield number, self._texts(cells)

    def rows(self, sheet: str) -> Iterator[Row]:
        """A cell merged downwards gives its text to every row that it spans."""
        with _refusing_damage(), self.archive.open(self.parts[sheet]) as source:
            merges = read_vertical_merges(source)
        spanning: dict[int, tuple[int, str]] = {}
        for number, cells in self._cells(sheet):
            self._refuse_uncalculated(number, cells)
            texts = self._texts(cells)
            if not texts:
                continue
            _refuse_long_cells(number, texts)
            spanning = {at: span for at, span in spanning.items() if span[0] >= number}
            for at, last_row in merges.pop(number, []):
                spanning[at] = last_row, texts[at] if at < len(texts) else ""
            for at, (_last_row, text) in spanning.items():
                texts += [""] * (at + 1 - len(texts))
                texts[at] = text
            yield number, texts

    def _cells(self, sheet: str) -> Iterator[tuple[int, list[Cell]]]:
        with _refusing_damage(), self.archive.open(self.parts[sheet]) as source:
            size = self.archive.getinfo(self.parts[sheet]).file_size
            for row in read_cells(source):
                self.share_read = source.tell() / size
                yield row

    def _texts(self, cells: list[Cell]) -> list[str]:
        with _refusing_damage():
            shown = {cell.column: self._show(cell) for cell in cells if cell.text}
        texts = [shown.get(at, "") for at in range(max(shown, default=-1) + 1)]
        join_long_cells(texts)
        return texts

    def _show(self, cell: Cell) -> str:
        if cell.type == "s":
            return self.strings[int(cell.text)]
        if cell.type == "b":
            return "TRUE" if cell.text in ("1", "true") else "FALSE"
        if cell.type not in ("n", "d"):
            return unescape_from_xml(cell.text)
        code = self.formats[cell.style] if cell.style < len(self.formats) else "General"
        if cell.type == "d":
            if code == "General":
                return cell.text
            return show_number(to_excel(from_ISO8601(cell.text), self.epoch), code, self.epoch)
        # Programs store long ids with more digits than a float keeps.
        if code == "General" and cell.text.isdigit():
            return cell.text
        return unescape_from_xml(show_number(float(cell.text), code, self.epoch))

    def _refuse_uncalculated(self, row: int, cells: list[Cell]) -> None:
        for cell in cells:
            if not cell.is_formula or cell.type == "str":
                continue
            # Libraries that cannot calculate leave no result, or 0 and a request to recalculate.
            if not cell.text or (cell.text == "0" and cell.type == "n" and self.awaits_calculation):
                raise TableError(
                    _(
                        "Row %(row)s, column %(column)s is a formula with no saved result; open "
                        "the workbook in Excel and save it again."
                    )
                    % {"row": row, "column": column_letter(cell.column)}
                )

    def _read_formats(self) -> list[str]:
        """The number format of each cell style."""
        if ARC_STYLE not in self.archive.namelist():
            return []
        styles = ElementTree.fromstring(self.archive.read(ARC_STYLE))
        codes = BUILTIN_FORMATS | _REGIONAL_FORMATS
        for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
            # Excel itself allows no longer code.
            codes[int(custom.attrib["numFmtId"])] = custom.attrib["formatCode"][:255]
        # A style may be wrapped in mc:AlternateContent, whose alternatives count as one.
        listed = styles.iterfind("{*}cellXfs/*")
        used = (next(style.iterfind(".//{*}xf"), style) for style in listed)
        return [codes.get(int(style.get("numFmtId", 0)), "General") for style in used]


def _refuse_long_cells(row: int, texts: list[str]) -> None:
    longest = max(texts, key=len)
    if len(longest) > MAX_CELL_CHARACTERS:
        raise cell_too_long(row, column_letter(texts.index(longest)))
