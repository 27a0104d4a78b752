"""What `evaluate` and `resume` share: waiting, output and the exit code."""

import logging
import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from catalog.suite import SuiteError
from catalog.tabular import write_table
from evalsite import startup
from evalsite.gate.junit import junit_xml
from evalsite.gate.markdown import markdown_comment
from evalsite.gate.waiting import see_through
from evalsite.management.base import PlainCommand
from reports.result import RunResult, result_of, verdict_sentences
from reports.verdict import Verdict
from runs.choices import RunError
from runs.export import case_table, scorings_of
from runs.models import Run

BAD_INPUT = 2
EXPORT_SUFFIXES = (".csv", ".xlsx", ".jsonl")


def exit_code(result: RunResult, gate: Collection[str]) -> int:
    verdicts = {each.verdict for name, each in result.versions.items() if not gate or name in gate}
    if Verdict.FAIL in verdicts:
        return 1
    return 0 if verdicts == {Verdict.PASS} else 3


def check_gate(gate: Collection[str], versions: Collection[str]) -> None:
    for name in gate:
        if name not in versions:
            raise RunError(f"--gate names “{name}”, but the versions are: {', '.join(versions)}.")


def check_writable(path: Path | None, suffixes: Collection[str] = ()) -> None:
    """Before the run, so that a slip of the keyboard costs no calls."""
    if path and suffixes and path.suffix.lower() not in suffixes:
        raise RunError(f"{path} must end in one of {', '.join(suffixes)}.")
    if path and (path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK)):
        raise RunError(f"{path} cannot be written. Check its folder.")


def check_distinct(paths: list[Path | None]) -> None:
    written = [path.resolve() for path in paths if path]
    if len(set(written)) < len(written):
        raise RunError("--export, --junit and --markdown each need a file of their own.")


class GateCommand(PlainCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--json", action="store_true", help="print the result as JSON")
        add("--export", type=Path, metavar="FILE", help="write each case to .csv, .xlsx or .jsonl")
        add("--junit", type=Path, metavar="FILE", help="write a test for each version and metric")
        add("--markdown", type=Path, metavar="FILE", help="write a comment for a pull request")
        add(
            "--gate",
            action="append",
            default=[],
            metavar="VERSION",
            help="let only these versions decide the exit code",
        )

    def finish(self, begin: Callable[[], Run], options: dict[str, Any]) -> None:
        logging.disable(logging.INFO)
        try:
            check_writable(options["export"], EXPORT_SUFFIXES)
            check_writable(options["junit"])
            check_writable(options["markdown"])
            check_distinct([options[name] for name in ("export", "junit", "markdown")])
            startup.migrate_if_needed()
            startup.require_the_sites_key()
            run = begin()
        except (SuiteError, RunError) as error:
            raise CommandError(str(error), returncode=BAD_INPUT) from None
        see_through(run)
        result = result_of(run)
        if options["json"]:
            self.stdout.write(result.model_dump_json(indent=2))
        else:
            self.stdout.write("\n".join(verdict_sentences(run).values()))
        if run.state != Run.State.COMPLETED:
            self.stderr.write(f"To go on: evalsite resume {run.pk}")
        if options["export"]:
            write_table(options["export"], *case_table(scorings_of(run)))
        if options["junit"]:
            options["junit"].write_bytes(junit_xml(run))
        if options["markdown"]:
            options["markdown"].write_text(markdown_comment(run), encoding="utf-8")
        sys.exit(exit_code(result, options["gate"]))
