"""Calls outside a run, made on the spot and entered in the ledger."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from aiohttp import ClientSession
from asgiref.sync import async_to_sync, sync_to_async
from django.conf import settings
from django.db import transaction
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
from catalog.limits import EXCHANGE_SECONDS, Demand, hand_back, share_out
from catalog.metrics import JudgeRequest
from catalog.models import EvaluationModel, PaidCall, Version
from catalog.models.pricing import PRICE_FIELDS
from catalog.secrets import API_KEY

FIRST_EXCHANGE_SECONDS = 0.01
# These are a few calls, perhaps to an endpoint not yet saved, so they skip the queue. Whoever
# presses Test wants to see the first failure.
TRIES_WHILE_SOMEONE_WAITS = {PaidCall.Purpose.TEST: 1, PaidCall.Purpose.PREVIEW: MAX_TRIES}
Result = TypeVar("Result")
Question = tuple[JudgeRequest, Callable[[str], object]]


@dataclass(frozen=True)
class Charge:
    """What the ledger says that a call was for."""

    purpose: PaidCall.Purpose
    application_name: str = ""
    run_id: int | None = None


async def _within_limits(
    endpoint: Version | EvaluationModel, gate: Gate, calls: Awaitable[Result]
) -> Result:
    """Takes turns with the runs that call this endpoint, in whichever process."""
    holder = f"call {uuid4()}"
    share = sync_to_async(transaction.atomic(partial(share_out, endpoint, holder)))
    work, pause = asyncio.ensure_future(calls), FIRST_EXCHANGE_SECONDS
    try:
        while not (await asyncio.wait([work], timeout=pause))[0]:
            (await share(Demand.at(gate))).grant_to(gate)
            pause = EXCHANGE_SECONDS
        await sync_to_async(hand_back)([holder])
        return work.result()
    finally:
        work.cancel()


def _charged(
    endpoint: Version | EvaluationModel,
    charge: Charge,
    calls: Callable[[ClientSession, Line, Record], Awaitable[Result]],
) -> Result:
    attempts: list[Attempt] = []

    async def in_session() -> Result:
        async with open_session() as session:
            if charge.purpose in TRIES_WHILE_SOMEONE_WAITS:
                line = Line(
                    Gate(endpoint.concurrency), tries=TRIES_WHILE_SOMEONE_WAITS[charge.purpose]
                )
                return await calls(session, line, attempts.append)
            line = Line(Gate())
            return await _within_limits(endpoint, line.gate, calls(session, line, attempts.append))

    try:
        return async_to_sync(in_session)()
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

    async def calls(session: ClientSession, line: Line, record: Record) -> list[Fetched]:
        client = ApplicationClient(version.connection, secrets, session)
        caller = VersionCaller(line, client, version.token_paths)

        async def fetch(inputs: Mapping[str, str]) -> Fetched:
            try:
                return await caller.fetch(inputs, record)
            except CallError as error:
                return Fetched({}, str(error))

        return await asyncio.gather(*map(fetch, rows))

    return _charged(version, charge, calls)


def _model_caller(model: EvaluationModel, session: ClientSession, line: Line) -> ModelCaller:
    client = ModelClient(model.config, model.secrets_for(model.url).get(API_KEY, ""), session)
    return ModelCaller(line, client)


def ask(model: EvaluationModel, questions: Sequence[Question], charge: Charge) -> list[Answer]:
    """Each question's answer, or its error. Raises `SecretError`."""

    async def calls(session: ClientSession, line: Line, record: Record) -> list[Answer]:
        caller = _model_caller(model, session, line)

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

    async def calls(session: ClientSession, line: Line, record: Record) -> dict[str, Any]:
        caller = _model_caller(model, session, line)
        batches = await asyncio.gather(*(caller.embed(b, record) for b in in_batches(distinct)))
        return dict(zip(distinct, (vector for batch in batches for vector in batch), strict=True))

    return _charged(model, charge, calls)
