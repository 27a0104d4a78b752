"""An application and a judge for runs to call."""

import asyncio
from collections import Counter

from aiohttp import web

from tests.loopback import chat_completion

USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}


def verdict(body):
    """The first label that the request's schema allows, which is the best one."""
    properties = body["response_format"]["json_schema"]["schema"]["properties"]
    return {name: spec.get("enum", ["It agrees."])[0] for name, spec in properties.items()}


def service(delay=0, override=None):
    """Answers "question N" with "answer N". `override(request, body)` may reply instead."""

    async def handler(request):
        body = await request.json()
        await asyncio.sleep(delay)
        if override and (response := await override(request, body)) is not None:
            return response
        if request.path.endswith("/chat/completions"):
            return web.json_response(chat_completion(verdict(body)))
        if request.path.endswith("/embeddings"):
            vectors = [{"index": i, "embedding": [1, len(t)]} for i, t in enumerate(body["input"])]
            return web.json_response({"data": vectors, "usage": {"prompt_tokens": 5}})
        answer = body["query"].replace("question", "answer")
        return web.json_response({"answer": answer, "usage": USAGE})

    return handler


def calls_to(server, ending=""):
    """The run's own, and not those that name its report's clusters."""
    calls = (call for call in server.calls if call.path.endswith(ending))
    return [call for call in calls if "clusters" not in str(call.body.get("response_format"))]


def times_asked(server):
    return Counter(call.body["query"] for call in calls_to(server, "/app"))
