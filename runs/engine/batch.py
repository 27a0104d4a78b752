"""Results on their way to the database."""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import F
from django.utils import timezone

from catalog import bulk
from catalog.bulk import json_text
from catalog.calls import Answer, Attempt
from catalog.metrics import Score
from catalog.text import storable, storable_json
from runs.engine import leases
from runs.models import Call, Case, CaseDetail, Fetch, ModelReply, Output, Run, Scoring, Slice
from runs.signals import run_paused

Rows = list[tuple[Any, ...]]
KEYS_PER_QUERY = 5000

logger = logging.getLogger(__name__)


@dataclass
class Batch:
    outputs: Rows = field(default_factory=list)
    cases: Rows = field(default_factory=list)
    details: Rows = field(default_factory=list)
    calls: Rows = field(default_factory=list)
    answers: Rows = field(default_factory=list)
    advanced_slice_ids: set[int] = field(default_factory=set)
    finished_slices: list[Slice] = field(default_factory=list)
    # By run id.
    pause_reasons: dict[int, str] = field(default_factory=dict)
    released_run_ids: set[int] = field(default_factory=set)

    def add_output(
        self, fetch_id: int, row_id: int, values: dict[str, Any], error: str, latency: int | None
    ) -> None:
        self.outputs.append((fetch_id, row_id, error, latency, json_text(values)))

    def add_score(self, scoring_id: int, row_id: int, score: Score) -> None:
        self.cases.append((scoring_id, row_id, score.value))
        if score.reason or score.extras:
            # A judge's JSON can spell NUL or a lone surrogate as an escape.
            extras = json_text(storable_json(score.extras))
            self.details.append((scoring_id, row_id, storable(score.reason), "", "", extras))

    def add_error(self, scoring_id: int, row_id: int, error: str = "", raw_reply: str = "") -> None:
        self.cases.append((scoring_id, row_id, None))
        if error:
            self.details.append((scoring_id, row_id, "", storable(error), raw_reply, "{}"))

    def add_call(self, fetch_id: int, row_id: int, model_id: int | None, attempt: Attempt) -> None:
        reply = attempt.reply
        kept = (reply.streamed, json_text(reply.body)) if reply else (False, "")
        tokens = attempt.tokens or (None, None, None)
        self.calls.append(
            (fetch_id, row_id, model_id, attempt.outcome.value, attempt.latency_ms, *tokens, *kept)
        )

    def add_answer(self, run_id: int, key: str, answer: Answer) -> None:
        self.answers.append((run_id, key, answer.text, storable(answer.error)))

    def insert(self) -> None:
        """The part that needs no lock but the shift's own."""
        bulk.insert(Output, "fetch_id row_id error latency_ms values", self.outputs)
        bulk.insert(Case, "scoring_id row_id score", self.cases)
        bulk.insert(CaseDetail, "scoring_id row_id reason error raw_reply extras", self.details)
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        bulk.insert(
            Call,
            "fetch_id row_id model_id outcome latency_ms input_tokens output_tokens cached_tokens"
            " streamed reply created_at",
            [(*call, now) for call in self.calls],
        )
        keys = defaultdict(list)
        for run_id, key, *_answer in self.answers:
            keys[run_id].append(key)
        for run_id, answered in keys.items():
            for start in range(0, len(answered), KEYS_PER_QUERY):
                some = answered[start : start + KEYS_PER_QUERY]
                ModelReply.objects.filter(run=run_id, key__in=some).delete()
        bulk.insert(ModelReply, "run_id key text error", self.answers)

    def settle(self, shift_id: int, runs: dict[int, Run]) -> None:
        """The part that needs the runs' locks."""
        self._count_outputs()
        self._count_cases()
        if self.advanced_slice_ids:
            Slice.objects.filter(pk__in=self.advanced_slice_ids, crashes__gt=0).update(crashes=0)
        leases.close(self.finished_slices)
        for run_id in self.released_run_ids:
            leases.release(shift_id, run_id)
        for run_id, reason in self.pause_reasons.items():
            if (run := runs.get(run_id)) and run.is_active:
                run.state, run.pause_reason = Run.State.PAUSED, reason
                run.save(update_fields=["state", "pause_reason"])
                run_paused.send(Run, run=run)
                logger.warning("Run %s paused: %s", run_id, reason)

    def _count_outputs(self) -> None:
        counts = Counter((fetch_id, bool(error)) for fetch_id, _row, error, *_rest in self.outputs)
        for (fetch_id, failed), count in counts.items():
            column = "errors" if failed else "fetched"
            Fetch.objects.filter(pk=fetch_id).update(**{column: F(column) + count})

    def _count_cases(self) -> None:
        by_scoring = defaultdict(list)
        for scoring_id, _row, score in self.cases:
            by_scoring[scoring_id].append(score)
        for scoring_id, scores in by_scoring.items():
            errors = scores.count(None)
            Scoring.objects.filter(pk=scoring_id).update(
                scored=F("scored") + len(scores) - errors,
                errors=F("errors") + errors,
                score_sum=F("score_sum") + float(sum(filter(None, scores))),
            )
