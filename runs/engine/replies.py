"""Asking evaluation models, so that each distinct request is made once in a run."""

import asyncio
import base64
import hashlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

import orjson

from catalog.calls import Answer, ModelCaller, Record, in_batches
from catalog.clients.errors import CallError, Failure
from catalog.metrics import JudgeRequest, ScoreError
from runs.engine.brake import Halted
from runs.engine.errors import error_message
from runs.engine.slices import VECTOR_KEY_PREFIX
from runs.models import RunModel


@dataclass(slots=True)
class Asker:
    """The first case to need a reply, which is charged for it."""

    model: RunModel
    caller: ModelCaller
    record: Record


@dataclass(slots=True)
class Question:
    asker: Asker
    request: JudgeRequest
    read: Callable[[str], object]


@dataclass(slots=True)
class Text:
    asker: Asker
    text: str


def _key(prefix: str, model: RunModel, *request: object) -> str:
    identity = [model.config[name] for name in ("base_url", "model", "parameters")]
    content = orjson.dumps([identity, *request], option=orjson.OPT_SORT_KEYS)
    return prefix + hashlib.sha256(content).hexdigest()[:31]


class Replies:
    def __init__(
        self,
        spawn: Callable[[Coroutine[Any, Any, None]], None],
        store: Callable[[str, Answer], None],
    ) -> None:
        self._spawn, self._store = spawn, store
        self._awaited: dict[str, asyncio.Future[Answer]] = {}
        # Until the database says whether this shift is the one to ask.
        self.unclaimed: dict[str, Question | Text] = {}

    def answer(self, question: Question) -> "asyncio.Future[Answer]":
        request = question.request
        key = _key("j", question.asker.model, request.messages, request.schema)
        return self._await(key, question)

    async def vectors(self, asker: Asker, texts: list[str]) -> dict[str, array]:
        keys = {text: _key(VECTOR_KEY_PREFIX, asker.model, text) for text in texts}
        awaited = {text: self._await(key, Text(asker, text)) for text, key in keys.items()}
        vectors = {}
        for text, future in awaited.items():
            if (answer := await future).error:
                raise ScoreError(answer.error)
            vectors[text] = array("f", base64.b64decode(answer.text))
        return vectors

    def _await(self, key: str, wanted: Question | Text) -> "asyncio.Future[Answer]":
        if key not in self._awaited:
            self._awaited[key] = asyncio.get_running_loop().create_future()
            self.unclaimed[key] = wanted
        return self._awaited[key]

    def unclaimed_by_model(self) -> Counter[RunModel]:
        return Counter(wanted.asker.model for wanted in self.unclaimed.values())

    def settle(self, claims: dict[str, Answer | None]) -> None:
        texts: dict[RunModel, dict[str, tuple[str, Asker]]] = defaultdict(dict)
        for key, answer in claims.items():
            wanted = self.unclaimed.pop(key)
            if answer:
                self._awaited.pop(key).set_result(answer)
            elif isinstance(wanted, Question):
                self._spawn(self._ask(key, wanted))
            else:
                texts[wanted.asker.model][wanted.text] = (key, wanted.asker)
        for claimed in texts.values():
            for batch in in_batches(list(claimed)):
                asker = claimed[batch[0]][1]
                self._spawn(self._embed(asker, {text: claimed[text][0] for text in batch}))

    def _answered(self, key: str, answer: Answer) -> None:
        self._store(key, answer)
        self._awaited.pop(key).set_result(answer)

    async def _ask(self, key: str, question: Question) -> None:
        asker = question.asker
        try:
            answer = await asker.caller.ask(question.request, question.read, asker.record)
        except Halted:
            raise
        except Exception as error:
            answer = Answer("", error_message(error))
        self._answered(key, answer)

    async def _embed(self, asker: Asker, keys: dict[str, str]) -> None:
        try:
            vectors = await asker.caller.embed(list(keys), asker.record)
        except Halted:
            raise
        except Exception as error:
            is_refused = isinstance(error, CallError) and error.failure == Failure.PERMANENT
            for text, key in keys.items():
                if is_refused and len(keys) > 1:
                    # One text that is too long must not fail the rest of its batch.
                    self._spawn(self._embed(asker, {text: key}))
                else:
                    self._answered(key, Answer("", error_message(error)))
            return
        for key, vector in zip(keys.values(), vectors, strict=True):
            self._answered(key, Answer(base64.b64encode(vector.tobytes()).decode()))
