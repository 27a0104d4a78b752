"""Callers for a run's versions and models: the snapshot's settings with the live secrets."""

import json
from collections import defaultdict
from typing import Any

from aiohttp import ClientSession
from django.utils.translation import gettext as _

from catalog.calls import ModelCaller, VersionCaller
from catalog.clients.application import ApplicationClient, Connection
from catalog.clients.gate import Gate
from catalog.clients.model import ModelClient, ModelConfig
from catalog.models import Endpoint
from catalog.secrets import API_KEY, SecretError
from runs.engine.brake import Brake, Halted
from runs.engine.lines import GuardedLine
from runs.models import RunModel, RunVersion

Snapshot = RunVersion | RunModel


class Callers:
    def __init__(
        self, session: ClientSession, gates: defaultdict[str, Gate], brake: Brake, is_retry: bool
    ) -> None:
        self.session, self.gates, self.brake, self.is_retry = session, gates, brake, is_retry
        self._callers: dict[Snapshot, Any] = {}
        self._secrets_used: dict[Snapshot, str] = {}

    def version(self, version: RunVersion) -> VersionCaller:
        if version not in self._callers:
            line, client = self._open(version)
            self._callers[version] = VersionCaller(line, client, version.token_paths)
        return self._callers[version]

    def model(self, model: RunModel) -> ModelCaller:
        if model not in self._callers:
            self._callers[model] = ModelCaller(*self._open(model))
        return self._callers[model]

    def refresh_secrets(self, endpoints: dict[str, Endpoint]) -> None:
        for snapshot, caller in self._callers.items():
            live = endpoints.get(snapshot.source.load_key) if snapshot.source else None
            if live and live.encrypted_secrets != self._secrets_used[snapshot]:
                caller.client = self._client(snapshot, live)

    def _open(self, snapshot: Snapshot) -> tuple[GuardedLine, Any]:
        if not snapshot.source:
            self.brake.pause(_("“%(name)s” has been deleted.") % {"name": snapshot.name})
            raise Halted
        gate = self.gates[snapshot.source.load_key]
        line = GuardedLine(gate, self.brake, snapshot.name, is_retry=self.is_retry)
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
