"""What a command does before it starts work."""

import fcntl

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from catalog import secrets


def _executor() -> MigrationExecutor:
    try:
        return MigrationExecutor(connection)
    except OperationalError as error:
        raise CommandError(f"Cannot open the database: {error}", returncode=2) from None


def _is_migrated() -> bool:
    executor = _executor()
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate_if_needed() -> None:
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _is_migrated():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def require_migrated() -> None:
    if not _is_migrated():
        message = "The database is not set up for this release. Start `evalsite serve` first."
        raise CommandError(message, returncode=2)


def set_up_if_new() -> None:
    """Upgrading is left to `serve`, since an older release may still be running."""
    if not _executor().loader.applied_migrations:
        migrate_if_needed()
    require_migrated()


def require_the_sites_key() -> None:
    for model, field in secrets.stored_fields():
        stored = model._base_manager.exclude(**{field: ""})
        for token in stored.values_list(field, flat=True)[:1]:
            try:
                secrets.decrypt(token)
            except secrets.SecretError as error:
                hint = "Copy the site's encryption.key here, or run `evalsite rotate_key --lost`."
                raise CommandError(f"{error} {hint}", returncode=2) from None
