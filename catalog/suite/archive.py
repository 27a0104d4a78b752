"""A suite as a zip: unpacking one within limits."""

import shutil
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext as _

from catalog.suite.errors import SuiteError
from catalog.suite.schema import SUITE_FILE
from catalog.tabular import MAX_UNZIPPED_BYTES
from catalog.tabular.errors import MEGABYTE

MAX_ENTRIES = 500
MAX_ARCHIVE_BYTES = 400 * MEGABYTE
_UTF8_NAME = 0x800


def unpack(archive: Path, folder: Path) -> Path:
    """Write the archive's files into `folder`, and return its suite file."""
    try:
        _refuse_past(archive.stat().st_size, MAX_ARCHIVE_BYTES)
        with zipfile.ZipFile(archive) as zipped:
            entries = zipped.infolist()
            if len(entries) > MAX_ENTRIES:
                message = _("The archive has more than the limit of %(limit)s files.")
                raise SuiteError(message % {"limit": MAX_ENTRIES})
            # zipfile never yields more of an entry than the size that it declares.
            _refuse_past(sum(entry.file_size for entry in entries), MAX_UNZIPPED_BYTES)
            for entry in entries:
                if not entry.is_dir():
                    _extract(zipped, entry, folder)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError) as error:
        raise SuiteError(_("The archive cannot be read: %(cause)s") % {"cause": error}) from None
    return _suite_file(folder)


def _refuse_past(size: int, limit: int) -> None:
    if size > limit:
        message = _("The archive holds more than the limit of %(limit)s MB.")
        raise SuiteError(message % {"limit": limit // MEGABYTE})


def _entry_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names and Korean Windows CP949 ones, and neither says so."""
    if entry.flag_bits & _UTF8_NAME:
        return entry.filename
    written = entry.filename.encode("cp437")
    try:
        return written.decode()
    except UnicodeDecodeError:
        return written.decode("cp949", "replace")


def _extract(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo, folder: Path) -> None:
    name = PurePosixPath(unicodedata.normalize("NFC", _entry_name(entry)).replace("\\", "/"))
    if name.is_absolute() or ".." in name.parts:
        raise SuiteError(_("“%(file)s” is outside the suite's archive.") % {"file": name})
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The other methods are unpacked in memory, without a bound.
        raise SuiteError(_("“%(file)s” is not compressed the standard zip way.") % {"file": name})
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipped.open(entry) as source, target.open("xb") as copy:
        shutil.copyfileobj(source, copy)


def _suite_file(folder: Path) -> Path:
    found = [path for path in folder.rglob("*.toml") if not path.name.startswith("._")]
    found = [path for path in found if path.name == SUITE_FILE] or found
    if len(found) != 1:
        raise SuiteError(_("The archive must hold exactly one suite.toml."))
    return found[0]
