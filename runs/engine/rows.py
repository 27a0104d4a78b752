"""One row's way through a run: fetch its output, then score it with each metric."""

import asyncio
import contextvars
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from catalog.calls import Attempt, Fetched
from catalog.keys import ID, Role
from catalog.mapping import Sources, resolve
from catalog.metrics import EmbeddingScorer, JudgeScorer, RuleScorer, Score, ScoreError, Scorer
from catalog.readiness import build_scorer
from runs.engine.batch import Batch
from runs.engine.brake import Halted
from runs.engine.errors import error_message
from runs.engine.leases import GIVE_UP_AFTER_CRASHES
from runs.engine.loading import Item, Load
from runs.engine.replies import Asker, Question
from runs.models import RunModel, RunVersion, Scoring

if TYPE_CHECKING:
    from runs.engine.run_work import RunWork

# A local model already uses every core.
_local_models = ThreadPoolExecutor(1)


@dataclass(frozen=True)
class Step:
    scoring_id: int
    scorer: Scorer
    sources: Sources
    model: RunModel | None


class UnreadableReply(ScoreError):
    def __init__(self, message: str, raw_reply: str) -> None:
        super().__init__(message)
        self.raw_reply = raw_reply


class SliceRows:
    def __init__(self, work: "RunWork", load: Load) -> None:
        self.work, self.load, self.fetch = work, load, load.fetch
        self.inputs = self.fetch.task.columns_with(Role.INPUT)
        self.steps = {scoring.pk: self._step(scoring) for scoring in load.scorings}

    def _step(self, scoring: Scoring) -> Step:
        metric, model = scoring.metric, scoring.metric.model
        described = (model.kind, model.config["model"]) if model else ("", "")
        scorer = build_scorer(metric, self.fetch.run.language, *described)
        columns = self.fetch.task.columns_with(Role.INPUT, Role.REFERENCE)
        sources = resolve(scorer, metric.mapping, columns, self.fetch.output_keys)
        return Step(scoring.pk, scorer, sources, model)

    async def finish(self, item: Item) -> None:
        give_up = ""
        if self.load.slice.crashes >= GIVE_UP_AFTER_CRASHES:
            give_up = _("The worker died each time that it tried this row.")
        if not item.output_is_stored:
            await self._store_output(item, give_up)
        waiting = []
        for scoring in item.scorings:
            step = self.steps[scoring.pk]
            if item.error or give_up:
                self._batch().add_error(step.scoring_id, item.row_id, "" if item.error else give_up)
            elif isinstance(step.scorer, RuleScorer) and not step.scorer.slow:
                await self._store_case(step, item)
            else:
                waiting.append(step)
        if len(waiting) == 1:
            await self._store_case(waiting[0], item)
        elif waiting:
            await asyncio.gather(*(self._store_case(step, item) for step in waiting))

    def _batch(self) -> Batch:
        batch = self.work.batch()
        batch.advanced_slice_ids.add(self.load.slice.pk)
        return batch

    def _record(self, item: Item, payer: RunVersion | RunModel, attempt: Attempt) -> None:
        model_id = payer.pk if isinstance(payer, RunModel) else None
        self.work.batch().add_call(self.fetch.pk, item.row_id, model_id, attempt)
        self.work.brake.charge(payer.name, payer.prices, attempt)

    async def _store_output(self, item: Item, give_up: str) -> None:
        latency = None
        if give_up:
            item.outputs, item.error = {}, give_up
        elif item.outputs is None:
            fetched = await self._fetch(item)
            item.outputs, item.error = fetched.values, fetched.error
            latency = fetched.reply.latency_ms if fetched.reply else None
        self._batch().add_output(self.fetch.pk, item.row_id, item.outputs, item.error, latency)
        self.work.count_fetched(self.fetch)

    async def _fetch(self, item: Item) -> Fetched:
        version = self.fetch.version
        inputs = {name: item.values.get(name, "") for name in self.inputs} | {ID: item.key}
        try:
            caller = self.work.callers.version(version, (item.row_id, None) in self.load.failed)
            return await caller.fetch(inputs, partial(self._record, item, version))
        except Halted:
            raise
        except Exception as error:
            return Fetched({}, error_message(error))

    async def _store_case(self, step: Step, item: Item) -> None:
        try:
            score = await self._score(step, item)
        except Halted:
            raise
        except Exception as error:
            raw_reply = error.raw_reply if isinstance(error, UnreadableReply) else ""
            self._batch().add_error(step.scoring_id, item.row_id, error_message(error), raw_reply)
        else:
            self._batch().add_score(step.scoring_id, item.row_id, score)

    async def _score(self, step: Step, item: Item) -> Score:
        scorer, values = step.scorer, step.sources.values(item.values, item.outputs or {})
        if isinstance(scorer, RuleScorer):
            if not scorer.slow:
                return scorer.score(values)
            loop, context = asyncio.get_running_loop(), contextvars.copy_context()
            return await loop.run_in_executor(_local_models, context.run, scorer.score, values)
        assert step.model
        record = partial(self._record, item, step.model)
        is_retry = (item.row_id, step.model.pk) in self.load.failed
        asker = Asker(step.model, self.work.callers.model(step.model, is_retry), record)
        if isinstance(scorer, EmbeddingScorer):
            return scorer.score(
                values, await self.work.replies.vectors(asker, scorer.texts(values))
            )
        assert isinstance(scorer, JudgeScorer)
        request = scorer.request(values)
        if isinstance(request, Score):
            return request
        read = partial(scorer.read, values)
        answer = await self.work.replies.answer(Question(asker, request, read))
        if answer.error:
            raise UnreadableReply(answer.error, answer.text)
        return read(answer.text)
