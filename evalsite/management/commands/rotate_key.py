import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.core.management import CommandError
from django.db import transaction

from catalog import secrets
from catalog.models import Worker
from evalsite import startup
from evalsite.management.base import PlainCommand


class Command(PlainCommand):
    help = "Encrypt every stored secret with a new key. Stop the site and its workers first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--lost", action="store_true", help="remove the secrets whose key is lost"
        )

    def handle(self, *args: Any, lost: bool, **options: Any) -> None:
        startup.require_migrated()
        if Worker.objects.alive().exists():
            raise CommandError("Stop the site and its workers first.", returncode=2)
        if not lost:
            startup.require_the_sites_key()
        if os.environ.get("EVALSITE_ENCRYPTION_KEYS"):
            self._encrypt_again(lost)
            self.stdout.write("Secrets now use the first of EVALSITE_ENCRYPTION_KEYS alone.")
            return
        # Both keys are on disk while the database changes, so a crash loses nothing.
        new = Fernet.generate_key().decode()
        _use_keys([new, *settings.ENCRYPTION_KEYS])
        self._encrypt_again(lost)
        _use_keys([new])
        self.stdout.write("Secrets now use a new key. Copy encryption.key to any further machines.")

    @transaction.atomic
    def _encrypt_again(self, lost: bool) -> None:
        for model, field in secrets.stored_fields():
            for owner in model._base_manager.exclude(**{field: ""}):
                try:
                    token = secrets.encrypt(secrets.decrypt(getattr(owner, field)))
                except secrets.SecretError as error:
                    if not lost:
                        raise CommandError(f"{owner}: {error}", returncode=2) from None
                    self.stdout.write(f"Removed the secret of {owner}. Enter it again.")
                    token = ""
                model._base_manager.filter(pk=owner.pk).update(**{field: token})


def _use_keys(keys: list[str]) -> None:
    with tempfile.NamedTemporaryFile("w", dir=settings.DATA_DIR, delete=False) as draft:
        draft.write("\n".join(keys))
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(settings.DATA_DIR / "encryption.key")
    settings.ENCRYPTION_KEYS = keys
