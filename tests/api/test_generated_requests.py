"""No worker runs here and no route calls out, so no generated address is ever called."""

import json
from collections import Counter

import schemathesis
from django.core.serializers.json import DjangoJSONEncoder
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from evalsite.api.urls import openapi_schema
from tests import factories
from tests.api.calling import caller
from tests.reports.scenes import finished_run

EXAMPLES_OF_EACH_KIND = 8


def test_schemathesis_finds_no_server_error(transactional_db):
    run = finished_run({"v1": "++-", "v2": "+-!"})
    real_ids = {
        "run_id": run.pk,
        "criteria_id": run.criteria_id,
        "application_id": run.application_id,
        "set_id": run.tasks.get().benchmark_set_id,
        "benchmark_set_id": run.tasks.get().benchmark_set_id,
        "version_id": run.versions.first().source_id,
    }
    headers = {
        "Authorization": f"Bearer {caller(factories.user(is_superuser=True)).token}",
        "Host": "localhost",
        "Accept-Encoding": "identity",
    }
    described = json.loads(json.dumps(openapi_schema(), cls=DjangoJSONEncoder))
    schema = schemathesis.openapi.from_dict(described)
    schema.app = get_wsgi_application()
    statuses = Counter()

    @settings(
        max_examples=EXAMPLES_OF_EACH_KIND,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(data=st.data())
    def fuzz(cases, data):
        case = data.draw(cases)
        # Random ids would nearly all stop at 404.
        if data.draw(st.integers(0, 3)) < 3:
            for part in (case.path_parameters, case.body):
                if isinstance(part, dict):
                    part.update({name: real_ids[name] for name in part.keys() & real_ids})
        checks = [not_a_server_error, response_schema_conformance]
        statuses[case.call_and_validate(headers=headers, checks=checks).status_code] += 1

    for found in schema.get_all_operations():
        for mode in schemathesis.GenerationMode:
            fuzz(found.ok().as_strategy(generation_mode=mode))
    assert min(statuses[status] for status in (200, 404, 409, 422)) > 0, statuses
