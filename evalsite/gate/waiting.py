"""Working a run to its end from the command line, with progress on standard error."""

import sys
from contextlib import suppress
from time import monotonic

from django.db.models import Sum

from catalog.models import Job
from evalsite.processes.cluster import LANES_WITHOUT_FILES, Cluster
from evalsite.processes.supervisor import Supervisor
from runs import control
from runs.choices import RunError
from runs.models import Run, Scoring


class Watch:
    def __init__(self, run: Run) -> None:
        self.run = run
        self._on_terminal = sys.stderr.isatty()
        self._shown_at = monotonic()

    def has_ended(self) -> bool:
        """Whether the calls have ended and the report is whole."""
        self.run.refresh_from_db(fields=["state", "pause_reason"])
        if monotonic() - self._shown_at > (0.5 if self._on_terminal else 10):
            self.show()
        if self.run.is_active or control.is_being_worked(self.run):
            return False
        return not Job.objects.filter(run_id=self.run.pk, state__in=Job.UNFINISHED).exists()

    def show(self, *, is_last: bool = False) -> None:
        self._shown_at = monotonic()
        counts = Scoring.objects.filter(fetch__run=self.run).aggregate(
            done=Sum("scored", default=0),
            failed=Sum("errors", default=0),
            expected=Sum("fetch__task__row_count", default=0),
        )
        line = (
            f"{self.run.name}: {self.run.state}, {counts['done']:,} of {counts['expected']:,} cases"
            f" scored, {counts['failed']:,} errors"
        )
        if self._on_terminal:
            print(f"\r{line}\x1b[K", end="\n" if is_last else "", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr, flush=True)


def see_through(run: Run) -> None:
    """Ctrl-C stops the run, and keeps what is done."""
    watch = Watch(run)
    cluster = Cluster(LANES_WITHOUT_FILES, run.pk, calls_models=run.models.exists())
    with Supervisor(cluster) as supervisor:
        # After the run, each of the report's jobs waits for a round.
        supervisor.run(until=watch.has_ended, hurry=lambda: not run.is_active)
        if supervisor.is_interrupted:
            with suppress(RunError):
                control.stop(run)
    run.refresh_from_db()
    watch.show(is_last=True)
