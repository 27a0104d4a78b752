"""The catalog as the API shows it. Headers, bodies and parameters may hold keys, and stay out."""

from datetime import datetime

from ninja import Schema

from catalog.api.fields import Exact
from catalog.keys import Role
from catalog.models import Area, BenchmarkSet, Endpoint


class Named(Schema):
    id: int
    name: str


class ApplicationReply(Named):
    type: str
    domain: str
    language: str
    modules: list[Named]


class EndpointReply(Named):
    kind: str
    url: str
    model: str
    has_secret: bool
    concurrency: int
    rate_limit: int | None
    timeout: float
    input_price: Exact | None
    output_price: Exact | None
    cached_price: Exact | None

    @staticmethod
    def resolve_has_secret(endpoint: Endpoint) -> bool:
        return bool(endpoint.encrypted_secrets)


class VersionReply(EndpointReply):
    application_id: int
    module_id: int | None
    outputs: dict[str, str]


class MetricReply(Named):
    kind: str
    model_id: int | None
    pass_score: Exact
    max_failure_rate: Exact
    min_value: Exact | None


class TaskReply(Named):
    area: Area
    sub_group: Named | None
    module_id: int | None
    benchmark_set_id: int
    metrics: list[MetricReply]


class CriteriaReply(Named):
    application_id: int
    is_default: bool
    max_error_rate: Exact


class CriteriaTree(CriteriaReply):
    tasks: list[TaskReply]


class Column(Schema):
    name: str
    role: Role


class SetReply(Named):
    application_id: int
    origin: str
    columns: list[Column]
    row_count: int
    updated_at: datetime

    @staticmethod
    def resolve_columns(benchmark_set: BenchmarkSet) -> list[dict[str, str]]:
        return [{"name": name, "role": role} for name, role in benchmark_set.columns]
