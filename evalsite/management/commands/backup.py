from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evalsite.backups import back_up
from evalsite.management.base import PlainCommand


class Command(PlainCommand):
    help = "Archive the SQLite database, uploads and keys. Safe while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        back_up(file)
        self.stdout.write(
            f"Wrote {file}. It holds the site's keys, so keep it as safe as they are."
        )
