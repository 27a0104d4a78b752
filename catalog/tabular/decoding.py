"""Read a text file in its own encoding, a block of whole lines at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, filterfalse, islice
from pathlib import Path

from catalog.tabular.errors import MAX_LINE_CHARACTERS, TableError
from catalog.text import storable
from catalog.translation import gettext as _

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949", "cp1252")
_BLOCK = 64 * 1024
# chardet takes text with a few control characters, such as terminal colours, for a binary file.
_WITHOUT_CONTROLS = bytes(32 if 0 < n < 32 and n not in b"\t\r\n" else n for n in range(256))
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
# Western text has accents one or two at a time, and no "Ã©".
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{4,}|\xe2\x80[\x80-\xbf]|\xc3[\xa0-\xbf]")


class TextFile:
    """Lines with their endings. Every call of `lines` starts again from the top."""

    def __init__(self, path: Path, file: io.BufferedReader, encoding: str | None) -> None:
        self.path, self.file = path, file
        self.size = path.stat().st_size
        self.encoding = _codec(encoding or self._detect())
        self.bytes_read = 0

    def share_read(self) -> float:
        return self.bytes_read / self.size

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(self._blocks())

    def _blocks(self) -> Iterator[io.StringIO]:
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, self.encoding, newline="")
        try:
            block = text.read(_BLOCK).lstrip("\ufeff")
            while block:
                rest = text.readline(MAX_LINE_CHARACTERS)
                if len(rest) == MAX_LINE_CHARACTERS:
                    raise _line_too_long()
                block += rest
                self.bytes_read = self.file.tell()
                # Strict decoding lets no surrogate through, so only NUL needs cleaning.
                yield io.StringIO(storable(block) if "\0" in block else block, newline="")
                block = text.read(_BLOCK)
        except UnicodeError as error:
            raise self._undecodable() from error
        finally:
            if not self.file.closed:
                text.detach()

    def _detect(self) -> str:
        import chardet

        sample = self._telling_bytes()
        found = chardet.detect(
            sample.translate(_WITHOUT_CONTROLS),
            include_encodings=ENCODINGS,
            no_match_encoding="utf-8",
            compat_names=False,
            prefer_superset=False,
            max_bytes=_BLOCK,
        )
        if found["encoding"] == "cp1252":
            _refuse_garbled(sample[:_BLOCK])
        return found["encoding"] or "utf-8"

    def _telling_bytes(self) -> bytes:
        """Plain ASCII fits every encoding and would drown the few words that tell them apart."""
        head = self.file.read(2 * _BLOCK)
        if mark := next(filter(head.startswith, _BYTE_ORDER_MARKS), None):
            return mark
        if b"\0" in head:
            return head
        self.file.seek(0)
        blocks = iter(lambda: self.file.read(_BLOCK) + self.file.readline(MAX_LINE_CHARACTERS), b"")
        telling = islice(filterfalse(bytes.isascii, blocks), 8)
        # Each word once: chardet rules out Korean when many bytes hold few different syllables.
        words = dict.fromkeys(chain.from_iterable(map(_WORD.findall, telling)))
        return b" ".join(word for word in words if not word.isascii()) + b"\n"

    def _undecodable(self) -> TableError:
        with self.path.open(encoding=self.encoding, errors="replace") as text:
            lines = iter(lambda: text.readline(MAX_LINE_CHARACTERS), "")
            try:
                line = next((n for n, line in enumerate(lines, 1) if "\ufffd" in line), 1)
            except UnicodeError:
                line = 1
        return TableError(
            _("Line %(line)s is not valid %(encoding)s text; save the file as UTF-8.")
            % {"line": line, "encoding": self.encoding.removesuffix("-sig").upper()}
        )


def _refuse_garbled(sample: bytes) -> None:
    """Almost any bytes are valid cp1252, so decoding would not fail on a wrong guess."""
    suspect = sum(map(len, _NOT_WESTERN.findall(sample)))
    if suspect * 2 > sum(byte > 127 for byte in sample):
        raise TableError(
            _(
                "The file mixes encodings, or is not in UTF-8, UTF-16, CP949 or cp1252; save it "
                "as UTF-8."
            )
        )


def _codec(encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        raise TableError(_("“%(name)s” is not a text encoding.") % {"name": encoding}) from None
    return codecs.lookup(encoding).name


def _line_too_long() -> TableError:
    return TableError(
        _("A line of the file is longer than the limit of %(limit)s characters.")
        % {"limit": f"{MAX_LINE_CHARACTERS:,}"}
    )
