"""An archive of a SQLite site: its database, uploads and keys."""

import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

DATABASE = "evalsite.sqlite3"


def _database_path() -> Path:
    if connection.vendor != "sqlite":
        message = "This site is on PostgreSQL: use pg_dump and pg_restore, and keep the key files."
        raise CommandError(message, returncode=2)
    return Path(connection.settings_dict["NAME"])


def back_up(target: Path) -> None:
    database = _database_path()
    if not database.exists():
        raise CommandError(f"There is no site in {settings.DATA_DIR}.", returncode=2)
    if target.exists():
        raise CommandError(f"{target} exists already. Choose another name.", returncode=2)
    # Built beside the target and moved, so that a failure leaves no archive that looks whole.
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        copy, draft = Path(folder, DATABASE), Path(folder, "archive")
        with closing(sqlite3.connect(database, timeout=60)) as source:
            source.execute("VACUUM INTO ?", [str(copy)])
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(copy, DATABASE)
            archive.writestr("secret.key", settings.SECRET_KEY)
            archive.writestr("encryption.key", "\n".join(settings.ENCRYPTION_KEYS))
            for upload in Path(settings.MEDIA_ROOT).rglob("*"):
                with suppress(FileNotFoundError):  # An import has just finished with it.
                    archive.write(upload, upload.relative_to(settings.DATA_DIR))
        draft.replace(target)


def restore(source: Path) -> None:
    database = _database_path()
    # SQLite would replay another database's log onto the restored one.
    if found := next(filter(Path.exists, (database, Path(f"{database}-wal"))), None):
        message = f"{found} exists. Restore into a new EVALSITE_DATA_DIR, so nothing is lost."
        raise CommandError(message, returncode=2)
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        try:
            with zipfile.ZipFile(source) as archive:
                archive.getinfo(DATABASE)
                archive.extractall(folder)
        except (zipfile.BadZipFile, KeyError, zlib.error):
            raise CommandError(f"{source} is not a whole Evalsite backup.", returncode=2) from None
        # The database goes last: once it is there, the restore is complete.
        for part in sorted(Path(folder).iterdir(), key=lambda path: path.name == DATABASE):
            part.chmod(0o700 if part.is_dir() else 0o600)
            part.replace(database if part.name == DATABASE else settings.DATA_DIR / part.name)
