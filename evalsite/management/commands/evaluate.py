from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from catalog.suite import load_suite
from evalsite.gate.command import GateCommand, check_gate
from runs.choices import Choices
from runs.launch import start_run
from runs.models import Run


class Command(GateCommand):
    help = "Load a suite, run it, build the report and print the verdicts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", type=Path)
        super().add_arguments(parser)

    def handle(self, *args: Any, suite: Path, **options: Any) -> None:
        @transaction.atomic
        def begin() -> Run:
            loaded = load_suite(suite, trusted=True)
            for note in loaded.notes:
                self.stderr.write(note, style_func=str)
            check_gate(options["gate"], [version.name for version in loaded.versions])
            version_ids = [version.pk for version in loaded.versions]
            return start_run(loaded.criteria, Choices.everything(loaded.criteria, version_ids))

        self.finish(begin, options)
