from typing import Any

from django.core.management import BaseCommand, CommandError


class PlainCommand(BaseCommand):
    """Starts without loading every page, and reports a file's trouble in one line."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except OSError as error:
            raise CommandError(str(error), returncode=2) from error
