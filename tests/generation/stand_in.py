"""The demo's rule-based model, behind a switch that holds its replies or makes it fail."""

import asyncio
from dataclasses import dataclass
from typing import Any

import pytest
from aiohttp import web

from evalsite.demo import stand_ins
from tests import factories
from tests.loopback import serving


@dataclass
class StandIn:
    # Calls past this many wait until it is raised.
    allowed: float = float("inf")
    # Gives the reply instead of the rules.
    override: Any = None
    server: Any = None
    model: Any = None

    async def answer(self, request):
        number = len(self.server.calls)
        while number > self.allowed:  # noqa: ASYNC110 - another thread raises it
            await asyncio.sleep(0.02)
        if request.path == "/app":
            query = (await request.json())["query"]
            return web.json_response({"answer": query, "contexts": [query, "다른 문서입니다."]})
        return await (self.override or stand_ins.complete)(request)


@pytest.fixture
def stand_in(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "uploads"
    made = StandIn()
    with serving(made.answer) as made.server:
        made.model = factories.model(made.server.url, concurrency=2, rule_based=True)
        yield made
