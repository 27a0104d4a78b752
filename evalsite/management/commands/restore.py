from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from evalsite.backups import restore
from evalsite.management.base import PlainCommand


class Command(PlainCommand):
    help = "Unpack a backup into a data folder that has no site yet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        restore(file)
        self.stdout.write(f"Restored the site in {settings.DATA_DIR}.")
