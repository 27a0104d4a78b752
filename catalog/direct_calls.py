"""Calls outside a run, made on the spot and entered in the ledger."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Any, TypeVar

from aiohttp import ClientSession
from django.conf import settings
from django.utils import timezone

from catalog.calls import (
    Answer,
    Attempt,
    Fetched,
    Line,
    ModelCaller,
    Outcome,
    Record,
    VersionCaller,
    in_batches,
)
from catalog.clients.application import ApplicationClient
from catalog.clients.errors import CallError
from catalog.clients.gate import Gate
from catalog.clients.http import open_session
from catalog.clients.model import ModelClient
from catalog.clients.policy import MAX_TRIES
from catalog.metrics import JudgeRequest
from catalog.models import EvaluationModel, PaidCall, Version
from catalog.models.pricing import PRICE_FIELDS
from catalog.secrets import API_KEY

Result = TypeVar("Result")
Question = tuple[JudgeRequest, Callable[[str], object]]


@dataclass(frozen=True)
class Charge:
    """What the ledger says that a call was for."""

    purpose: PaidCall.Purpose
    application_name: str = ""
    run_id: int | None = None


class PacedLine(Line):
    """Keeps to the endpoint's rate limit."""

    gap_seconds = next_start = 0.0

    async def attempt(self, send: Callable[[], Awaitable[Result]], record: Record) -> Result:
        start = max(self.next_start, monotonic())
        self.next_start = start + self.gap_seconds
        await asyncio.sleep(start - monotonic())
        return await super().attempt(send, record)


def _line(endpoint: Version | EvaluationModel, charge: Charge) -> Line:
    # Whoever presses Test wants to see the first failure, and at once.
    tries = 1 if charge.purpose == PaidCall.Purpose.TEST else MAX_TRIES
    line = PacedLine(Gate(endpoint.concurrency), tries=tries)
    line.gap_seconds = 60 / endpoint.rate_limit if endpoint.rate_limit else 0
    return line


def _charged(
    endpoint: Version | EvaluationModel,
    charge: Charge,
    calls: Callable[[ClientSession, Record], Awaitable[Result]],
) -> Result:
    attempts: list[Attempt] = []

    async def in_session() -> Result:
        async with open_session() as session:
            return await calls(session, attempts.append)

    try:
        return asyncio.run(in_session())
    finally:
        paid = (attempt for attempt in attempts if attempt.outcome != Outcome.FAILED)
        PaidCall.objects.bulk_create(_entry(endpoint, charge, attempt) for attempt in paid)


def _entry(endpoint: Version | EvaluationModel, charge: Charge, attempt: Attempt) -> PaidCall:
    input_tokens, output_tokens, cached_tokens = attempt.tokens or (None, None, None)
    return PaidCall(
        purpose=charge.purpose,
        application_name=charge.application_name,
        run_id=charge.run_id,
        version_name=endpoint.name if isinstance(endpoint, Version) else "",
        model_name=endpoint.name if isinstance(endpoint, EvaluationModel) else "",
        currency=settings.CURRENCY,
        created_at=timezone.now(),
        latency_ms=attempt.latency_ms,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cached_tokens=cached_tokens,
        **{field: getattr(endpoint, field) for field in PRICE_FIELDS},
    )


def fetch_outputs(
    version: Version, rows: Sequence[Mapping[str, str]], charge: Charge
) -> list[Fetched]:
    """Each row's outputs, or its error. Raises `SecretError`."""
    secrets = version.secrets_for(version.url)

    async def calls(session: ClientSession, record: Record) -> list[Fetched]:
        client = ApplicationClient(version.connection, secrets, session)
        caller = VersionCaller(_line(version, charge), client, version.token_paths)

        async def fetch(inputs: Mapping[str, str]) -> Fetched:
            try:
                return await caller.fetch(inputs, record)
            except CallError as error:
                return Fetched({}, str(error))

        return await asyncio.gather(*map(fetch, rows))

    return _charged(version, charge, calls)


def _model_caller(model: EvaluationModel, session: ClientSession, charge: Charge) -> ModelCaller:
    client = ModelClient(model.config, model.secrets_for(model.url).get(API_KEY, ""), session)
    return ModelCaller(_line(model, charge), client)


def ask(model: EvaluationModel, questions: Sequence[Question], charge: Charge) -> list[Answer]:
    """Each question's answer, or its error. Raises `SecretError`."""

    async def calls(session: ClientSession, record: Record) -> list[Answer]:
        caller = _model_caller(model, session, charge)

        async def answer(question: Question) -> Answer:
            try:
                return await caller.ask(*question, record)
            except CallError as error:
                return Answer("", str(error))

        return await asyncio.gather(*map(answer, questions))

    return _charged(model, charge, calls)


def embed(model: EvaluationModel, texts: Sequence[str], charge: Charge) -> dict[str, Any]:
    """Each distinct text's vector. Raises `CallError` or `SecretError`."""
    distinct = list(dict.fromkeys(texts))

    async def calls(session: ClientSession, record: Record) -> dict[str, Any]:
        caller = _model_caller(model, session, charge)
        batches = await asyncio.gather(*(caller.embed(b, record) for b in in_batches(distinct)))
        return dict(zip(distinct, (vector for batch in batches for vector in batch), strict=True))

    return _charged(model, charge, calls)
