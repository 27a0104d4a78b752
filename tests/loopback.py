"""A real HTTP server on 127.0.0.1 that records what it is sent."""

import asyncio
import json
import threading
import time
from collections.abc import Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web


@dataclass
class Call:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: Any  # parsed JSON, or None
    time: float  # time.monotonic() on arrival


@dataclass
class Server:
    url: str = ""
    calls: list[Call] = field(default_factory=list)
    in_flight: int = 0
    peak_in_flight: int = 0


@contextmanager
def serving(handler, ssl_context=None):
    """Answer every path with `await handler(request)`, from a thread of its own."""
    server = Server()

    async def record(request):
        body = None
        with suppress(ValueError):
            body = json.loads(await request.read())
        sent = (request.method, request.path, request.query, request.headers, body)
        server.calls.append(Call(*sent, time.monotonic()))
        server.in_flight += 1
        server.peak_in_flight = max(server.peak_in_flight, server.in_flight)
        try:
            return await handler(request)
        finally:
            server.in_flight -= 1

    async def start():
        app = web.Application(client_max_size=2**28)
        app.router.add_route("*", "/{path:(?s:.*)}", record)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024, ssl_context=ssl_context).start()
        return runner

    async def stop():
        await runner.cleanup()
        unfinished = asyncio.all_tasks() - {asyncio.current_task()}
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)

    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    runner = asyncio.run_coroutine_threadsafe(start(), loop).result()
    server.url = f"{'https' if ssl_context else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
    try:
        yield server
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def answering(body, status=200, headers=None):
    """A handler that always gives the same JSON."""

    async def handler(request):
        return web.json_response(body, status=status, headers=headers)

    return handler


def chat_completion(content, *, finish_reason="stop", tokens=(10, 5), **message):
    """An OpenAI chat completion. Content that is a dict or a list is written as JSON."""
    if isinstance(content, dict | list):
        content = json.dumps(content, ensure_ascii=False)
    message = {"role": "assistant", "content": content, **message}
    body = {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
    }
    if tokens:
        names = ("prompt_tokens", "completion_tokens", "total_tokens")
        body["usage"] = dict(zip(names, (*tokens, sum(tokens)), strict=True))
    return body
