from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from evalsite import startup
from evalsite.management.base import PlainCommand
from runs.deletion import why_not_deletable
from runs.models import Run


class Command(PlainCommand):
    help = "Delete old runs with their results and reports. The site's workers free the space."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--older-than", type=int, required=True, metavar="DAYS")
        parser.add_argument("--yes", action="store_true", help="without it, only list them")

    def handle(self, *args: Any, older_than: int, yes: bool, **options: Any) -> None:
        if not 1 <= older_than <= 36_500:
            raise CommandError("--older-than takes from 1 to 36500 days.", returncode=2)
        startup.require_migrated()
        old = Run.objects.filter(continued_at__lt=timezone.now() - timedelta(days=older_than))
        runs = [run for run in old.order_by("pk") if not why_not_deletable(run)]
        for run in runs:
            self.stdout.write(f"{run.pk}\t{run.created_at:%Y-%m-%d}\t{run.name}")
            if yes:
                run.delete()
        self.stdout.write(
            f"Deleted: {len(runs)}" if yes else f"Would delete with --yes: {len(runs)}"
        )
