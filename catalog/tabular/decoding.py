"""Read a text file in its own encoding, a block of whole lines at a time."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from catalog.tabular.errors import MAX_LINE_CHARACTERS, TableError, not_a_table
from catalog.text import storable
from catalog.translation import gettext as _

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949", "cp1252")
_BLOCK = 64 * 1024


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

        # Plain ASCII fits every encoding, so show the detector the first part that is not.
        head = sample = self.file.read(_BLOCK)
        while sample and sample.isascii() and b"\0" not in head:
            sample = self.file.read(_BLOCK)
        sample = sample + self.file.read(_BLOCK) if sample else head
        found = chardet.detect(
            sample,
            include_encodings=ENCODINGS,
            no_match_encoding="utf-8",
            compat_names=False,
            prefer_superset=False,
            max_bytes=2 * _BLOCK - 1,
        )
        if found["encoding"] is None:
            raise not_a_table()
        return found["encoding"]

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
