"""Callers for a run's versions and models: the snapshot's settings with the live secrets."""

import json
from collections import defaultdict
from typing import Any

from aiohttp import ClientSession
from django.utils.translation import gettext as _

from catalog.calls import ModelCaller, VersionCaller
from catalog.clients.application import ApplicationClient, Connection
from catalog.clients.errors import CallError
from catalog.clients.gate import Gate
from catalog.clients.model import ModelClient, ModelConfig
from catalog.models import Endpoint
from catalog.secrets import API_KEY, SecretError
from runs.engine.brake import Brake
from runs.engine.lines import GuardedLine, Health
from runs.models import RunModel, RunVersion

Snapshot = RunVersion | RunModel


class Callers:
    def __init__(self, session: ClientSession, gates: defaultdict[str, Gate], brake: Brake) -> None:
        self.session, self.gates, self.brake = session, gates, brake
        # By the snapshot, and whether it is for rows that the endpoint has failed before.
        self._callers: dict[tuple[Snapshot, bool], Any] = {}
        self._health: dict[Snapshot, Health] = {}
        self._secrets_used: dict[Snapshot, str] = {}

    def version(self, version: RunVersion, is_retry: bool) -> VersionCaller:
        if (key := (version, is_retry)) not in self._callers:
            self._callers[key] = VersionCaller(*self._open(*key), version.token_paths)
        return self._callers[key]

    def model(self, model: RunModel, is_retry: bool) -> ModelCaller:
        if (key := (model, is_retry)) not in self._callers:
            self._callers[key] = ModelCaller(*self._open(*key))
        return self._callers[key]

    def refresh_secrets(self, endpoints: dict[str, Endpoint]) -> None:
        used = dict(self._secrets_used)
        for (snapshot, _is_retry), caller in self._callers.items():
            live = endpoints.get(snapshot.source.load_key) if snapshot.source else None
            if live and live.encrypted_secrets != used[snapshot]:
                caller.client = self._client(snapshot, live)

    def _open(self, snapshot: Snapshot, is_retry: bool) -> tuple[GuardedLine, Any]:
        if not snapshot.source:
            raise CallError(_("“%(name)s” has been deleted.") % {"name": snapshot.name})
        health = self._health.setdefault(snapshot, Health(snapshot.name))
        gate = self.gates[snapshot.source.load_key]
        line = GuardedLine(gate, self.brake, health, is_retry=is_retry)
        return line, self._client(snapshot, snapshot.source)

    def _client(self, snapshot: Snapshot, live: Endpoint) -> ApplicationClient | ModelClient:
        self._secrets_used[snapshot] = live.encrypted_secrets
        if isinstance(snapshot, RunVersion):
            connection = Connection(**json.loads(snapshot.connection))
            return ApplicationClient(connection, self._secrets(live, connection.url), self.session)
        config = ModelConfig(**snapshot.config)
        key = self._secrets(live, config.base_url).get(API_KEY, "")
        return ModelClient(config, key, self.session)

    def _secrets(self, live: Endpoint, url: str) -> dict[str, str]:
        try:
            return live.secrets_for(url)
        except SecretError as error:
            self.brake.pause(str(error))
            return {}
