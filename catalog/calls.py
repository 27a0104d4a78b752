"""Whole calls to a version or an evaluation model: the same for runs, tests and previews."""

from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from catalog.clients import policy
from catalog.clients.application import ApplicationClient, Reply, read_outputs
from catalog.clients.errors import CallError, Failure
from catalog.clients.gate import Gate
from catalog.clients.model import ModelClient
from catalog.clients.tokens import TokenPaths
from catalog.metrics import JudgeRequest, ScoreError
from catalog.prices import Tokens

MAX_BATCH_TEXTS = 32
MAX_BATCH_CHARACTERS = 100_000
Result = TypeVar("Result")


class Outcome(StrEnum):
    USED = "used"
    UNUSABLE = "unusable"  # Answered, and so paid for, but it could not be read.
    FAILED = "failed"  # No answer, so no tokens.


@dataclass(slots=True)
class Attempt:
    outcome: Outcome
    latency_ms: int
    tokens: Tokens | None = None
    reply: Reply | None = None


Record = Callable[[Attempt], None]


@dataclass(slots=True)
class Fetched:
    values: dict[str, Any]
    error: str = ""
    reply: Reply | None = None


@dataclass(slots=True)
class Answer:
    """With an error, `text` is the raw reply, if there was one."""

    text: str
    error: str = ""


class Line:
    """A way to one endpoint. A failed call raises its last `CallError`."""

    def __init__(self, gate: Gate, group: Hashable = None, tries: int = policy.MAX_TRIES) -> None:
        self.gate, self.group, self.tries = gate, group, tries

    async def attempt(self, send: Callable[[], Awaitable[Result]], record: Record) -> Result:
        started = monotonic()
        try:
            return await send()
        except CallError as error:
            if error.failure != Failure.RATE_LIMITED:
                record(Attempt(Outcome.FAILED, round((monotonic() - started) * 1000)))
            raise

    async def call(self, send: Callable[[], Awaitable[Result]], record: Record) -> Result:
        attempt = partial(self.attempt, send, record)
        return await policy.call(attempt, self.gate, self.group, self.tries)


@dataclass
class VersionCaller:
    line: Line
    client: ApplicationClient
    token_paths: TokenPaths

    async def fetch(self, inputs: Mapping[str, str], record: Record) -> Fetched:
        reply = await self.line.call(lambda: self.client.send(inputs), record)
        try:
            fetched = Fetched(read_outputs(self.client.connection, reply), reply=reply)
        except CallError as error:
            fetched = Fetched({}, str(error), reply)
        outcome = Outcome.UNUSABLE if fetched.error else Outcome.USED
        tokens = self.token_paths.read(reply.body, reply.streamed)
        record(Attempt(outcome, reply.latency_ms, tokens, reply))
        return fetched


@dataclass
class ModelCaller:
    line: Line
    client: ModelClient

    async def ask(
        self, request: JudgeRequest, read: Callable[[str], object], record: Record
    ) -> Answer:
        """A reply that `read` refuses with `ScoreError` is asked for once more."""
        for _try in range(2):
            reply = await self.line.call(
                lambda: self.client.chat(request.messages, request.schema), record
            )
            problem = reply.problem or _refusal(read, reply.text)
            outcome = Outcome.UNUSABLE if problem else Outcome.USED
            record(Attempt(outcome, reply.latency_ms, reply.tokens))
            if not problem:
                return Answer(reply.text)
        return Answer(reply.raw, problem)

    async def embed(self, texts: Sequence[str], record: Record) -> Sequence[Any]:
        embeddings = await self.line.call(lambda: self.client.embed(list(texts)), record)
        record(Attempt(Outcome.USED, embeddings.latency_ms, embeddings.tokens))
        return embeddings.vectors


def _refusal(read: Callable[[str], object], text: str) -> str:
    try:
        read(text)
    except ScoreError as error:
        return str(error)
    return ""


def in_batches(texts: Sequence[str]) -> list[list[str]]:
    batches: list[list[str]] = []
    characters = 0
    for text in texts:
        characters += len(text)
        if not batches or len(batches[-1]) == MAX_BATCH_TEXTS or characters > MAX_BATCH_CHARACTERS:
            batches.append([])
            characters = len(text)
        batches[-1].append(text)
    return batches
