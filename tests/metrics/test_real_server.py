"""Every judge through a real `llama-server`. Its model cannot judge: this proves the protocol."""

import shutil
import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest

from catalog.metrics import KINDS
from runs.models import Call, CaseDetail, Scoring
from tests import factories
from tests.metrics import small_model
from tests.metrics.rows import REQUIRED_OPTIONS
from tests.processes import wait_until, work

JUDGES = [name for name, kind in KINDS.items() if "generative" in kind.model_kinds]
ROWS = [
    ("When can I get a refund?", "Within seven days.", "Refunds are given within seven days."),
    ("Is delivery free?", "Yes, it is free.", "Delivery is free."),
    ("When do you open?", "At nine.", "The shop opens at nine."),
]

pytestmark = [
    pytest.mark.extras,
    pytest.mark.timeout(1800),
    pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on PATH"),
]


@pytest.fixture
def llama(tmp_path):
    small_model.convert(tmp_path / "model.gguf")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = ["-m", tmp_path / "model.gguf", "--port", str(port), "-c", "4096", "-t", "1"]
    server = subprocess.Popen(["llama-server", *options], stderr=subprocess.DEVNULL)

    def is_ready():
        with suppress(OSError), urllib.request.urlopen(f"{url}/health"):
            return True

    try:
        wait_until(is_ready)
        yield url
    finally:
        server.kill()
        server.wait()


def test_every_judge_is_understood_and_answered_in_its_schema(llama, transactional_db):
    # Left to itself, so small a model never ends its reason.
    parameters = {"max_tokens": 300, "seed": 1, "temperature": 0.3, "repeat_penalty": 1.2}
    model = factories.model(llama, concurrency=1, timeout=600, parameters=parameters)
    criteria = factories.criteria()
    task = factories.task(
        criteria,
        [{"query": q, "expected_response": a, "reference_context": c} for q, a, c in ROWS],
        *({"kind": k, "model": model, "options": REQUIRED_OPTIONS.get(k, {})} for k in JUDGES),
    )
    outputs = [{"response": c, "retrieved_context": [c]} for _q, _a, c in ROWS]
    factories.uploaded_version(task, "v1", outputs)
    factories.start(criteria)
    work()
    scored = dict(Scoring.objects.values_list("metric__kind", "scored"))
    print(scored, list(CaseDetail.objects.exclude(error="").values_list("error", "raw_reply")))
    assert len(scored) == 13
    assert all(scored.values())
    assert not Call.objects.filter(outcome="failed").exists()
    assert not Call.objects.filter(input_tokens=None).exists()
