"""One call through a real session, for tests that are not themselves asynchronous."""

import asyncio

import pytest
from aiohttp import web

from catalog.clients.application import ApplicationClient, Connection, read_outputs
from catalog.clients.errors import CallError
from catalog.clients.http import open_session
from catalog.clients.model import ModelClient, ModelConfig
from tests.loopback import serving

QUESTION = [{"role": "user", "content": "환불은 언제 되나요?"}]


def send(url, inputs=None, secrets=None, **settings):
    async def call():
        async with open_session() as session:
            client = ApplicationClient(Connection(url=url, **settings), secrets or {}, session)
            return await client.send(inputs or {})

    return asyncio.run(call())


def outputs_from(handler, secrets=None, **settings):
    with serving(handler) as server:
        reply = send(server.url, {"query": "q"}, secrets, **settings)
    return read_outputs(Connection(**settings), reply)


def with_model(base_url, use, api_key="", **settings):
    async def call():
        async with open_session() as session:
            client = ModelClient(ModelConfig(base_url, "judge", **settings), api_key, session)
            try:
                return await use(client)
            finally:
                await client.close()

    return asyncio.run(call())


def chat(base_url, schema=None, **settings):
    return with_model(base_url, lambda client: client.chat(QUESTION, schema), **settings)


def error_of(function, *arguments, **settings):
    with pytest.raises(CallError) as caught:
        function(*arguments, **settings)
    return caught.value


def sending(body, content_type="text/plain", status=200, **headers):
    async def handler(request):
        content = body.encode() if isinstance(body, str) else body
        return web.Response(
            body=content, status=status, headers={"Content-Type": content_type, **headers}
        )

    return handler


def streaming(*chunks, hang_up=False):
    async def handler(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        for chunk in chunks:
            await response.write(chunk.encode() if isinstance(chunk, str) else chunk)
            await asyncio.sleep(0.001)
        if hang_up:
            request.transport.close()
        return response

    return handler
