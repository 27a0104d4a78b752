import sqlite3
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import connection, models, transaction
from django.db.migrations.recorder import MigrationRecorder

from catalog import bulk
from catalog.models import Application
from evalsite import startup
from evalsite.management.base import PlainCommand
from runs.models import Run

ROWS_AT_ONCE = 5000


class Command(PlainCommand):
    help = "Copy a stopped SQLite site into the empty PostgreSQL database of DATABASE_URL."

    def add_arguments(self, parser: ArgumentParser) -> None:
        default = settings.DATA_DIR / "evalsite.sqlite3"
        parser.add_argument("file", type=Path, nargs="?", default=default)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL to the PostgreSQL database.", returncode=2)
        if not file.is_file():
            raise CommandError(f"There is no SQLite site at {file}.", returncode=2)
        startup.migrate_if_needed()
        if any(model.objects.exists() for model in (User, Application, Run)):
            raise CommandError("The PostgreSQL database already holds a site.", returncode=2)
        with closing(sqlite3.connect(file)) as source, transaction.atomic():
            source.execute("BEGIN")  # One snapshot for every table.
            _require_same_release(source)
            tables = apps.get_models(include_auto_created=True)
            stored = {model._meta.db_table: model for model in tables if not model._meta.proxy}
            stored = {table: model for table, model in stored.items() if model._meta.managed}
            with connection.cursor() as cursor:
                cursor.execute(f"TRUNCATE {', '.join(map(connection.ops.quote_name, stored))}")
            copied = sum(_copy(source, model) for model in stored.values())
        self.stdout.write(f"Copied {copied:,} records. {file} is unchanged.")


def _require_same_release(source: sqlite3.Connection) -> None:
    try:
        applied = set(source.execute("SELECT app, name FROM django_migrations"))
    except sqlite3.DatabaseError:
        raise CommandError("That file is not an Evalsite database.", returncode=2) from None
    if applied != set(MigrationRecorder(connection).applied_migrations()):
        message = "Run `evalsite migrate` on the SQLite site first, without DATABASE_URL."
        raise CommandError(message, returncode=2)


def _copy(source: sqlite3.Connection, model: type[models.Model]) -> int:
    quote, table = connection.ops.quote_name, model._meta.db_table
    columns = [field.column for field in model._meta.local_concrete_fields]
    rows = source.execute(f"SELECT {', '.join(map(quote, columns))} FROM {quote(table)}")
    copied = 0
    while some := rows.fetchmany(ROWS_AT_ONCE):
        bulk.insert(model, " ".join(columns), some)
        copied += len(some)
    # Ids of deleted objects must stay unused: rows and spending are kept by them.
    for (last,) in source.execute(
        "SELECT seq FROM sqlite_sequence WHERE name = ? AND seq", [table]
    ):
        with connection.cursor() as cursor:
            sequence = [table, model._meta.pk.column, last]
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", sequence)
    return copied
