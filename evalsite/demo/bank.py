"""The made-up bank's endpoints: its assistant, and the retriever and generator alone."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel

from evalsite.demo import generation
from evalsite.demo.assistant import ASSISTANTS, Answer
from evalsite.demo.replies import json_reply, read_body, to_json, usage
from evalsite.demo.retrieval import BY_BIGRAM, BY_WORD

Part = TypeVar("Part")

RETRIEVERS = {"word": BY_WORD, "bigram": BY_BIGRAM}
GENERATORS = {"first": generation.first_passage, "closest": generation.closest_passage}
_MODULE_SECONDS = 0.01

routes = web.RouteTableDef()


class Question(BaseModel):
    query: str
    contexts: list[str] = []
    stream: bool = False


def _chosen(request: web.Request, parts: Mapping[str, Part]) -> Part:
    if request.match_info["name"] not in parts:
        raise web.HTTPNotFound
    return parts[request.match_info["name"]]


@routes.post("/assistant/{name}")
async def assist(request: web.Request) -> web.StreamResponse:
    assistant = _chosen(request, ASSISTANTS)
    question = await read_body(request, Question)
    answer = assistant.answer(question.query)
    used = usage([question.query, *answer.passages], answer.text)
    # Paced like a model, so that longer answers take longer.
    await asyncio.sleep(assistant.seconds_per_token * used["completion_tokens"])
    if question.stream:
        return await _stream(request, answer, used)
    return json_reply(
        {"answer": answer.text, "contexts": answer.passages, "intent": answer.intent, "usage": used}
    )


async def _stream(request: web.Request, answer: Answer, used: dict[str, Any]) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream; charset=utf-8"})
    await response.prepare(request)
    events = [
        {"contexts": answer.passages, "intent": answer.intent},
        *({"delta": word} for word in re.findall(r"\S+\s*", answer.text)),
        {"usage": used},
    ]
    for data in [*map(to_json, events), "[DONE]"]:
        await response.write(f"data: {data}\n\n".encode())
    return response


@routes.post("/retriever/{name}")
async def retrieve(request: web.Request) -> web.Response:
    index = _chosen(request, RETRIEVERS)
    question = await read_body(request, Question)
    docs = [
        {"title": document.title, "text": document.text, "score": round(score, 4)}
        for document, score in index.search(question.query)
    ]
    await asyncio.sleep(_MODULE_SECONDS)
    return json_reply({"docs": docs, "usage": usage([question.query])})


@routes.post("/generator/{name}")
async def generate(request: web.Request) -> web.Response:
    generator = _chosen(request, GENERATORS)
    question = await read_body(request, Question)
    text = generator(question.query, question.contexts)
    await asyncio.sleep(_MODULE_SECONDS)
    return json_reply({"answer": text, "usage": usage([question.query, *question.contexts], text)})
