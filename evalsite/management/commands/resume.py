from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from evalsite.gate.command import GateCommand, check_gate
from evalsite.gate.waiting import see_through
from runs import control
from runs.choices import RunError
from runs.models import Run


class Command(GateCommand):
    help = "Finish a run, the latest by default, and retry its errors."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("run", type=int, nargs="?", help="its number")
        super().add_arguments(parser)

    def handle(self, *args: Any, run: int | None, **options: Any) -> None:
        self.finish(lambda: _set_going(run, options["gate"]), options)


def _set_going(number: int | None, gate: list[str]) -> Run:
    run = (Run.objects.all() if number is None else Run.objects.filter(pk=number)).first()
    if not run:
        raise RunError("There is no run yet." if number is None else f"There is no run {number}.")
    check_gate(gate, [version.name for version in run.versions.all()])
    if control.can_retry(run) and (run.is_active or control.is_being_worked(run)):
        # Errors can be retried only when no worker, living or dead, holds any rows.
        with suppress(RunError):
            control.stop(run)
        see_through(run)
    if control.can_retry(run):
        control.retry(run)
    elif run.state in (Run.State.STOPPED, Run.State.PAUSED):
        control.resume(run)
    return run
