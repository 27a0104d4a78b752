"""The pipelines of docs/api.md, run as they are written."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from aiohttp import web

from tests.commands.test_evaluate import SUITE, write_suite
from tests.loopback import serving
from tests.runs.endpoints import service

DOCS = Path(__file__).parents[2] / "docs" / "api.md"


def run_as_written(name, site, folder, **variables):
    script = re.search(f"<!-- {name} -->\n```sh\n(.*?)```", DOCS.read_text(), re.S)[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = site.env | {"PATH": path, "no_proxy": "127.0.0.1"} | variables
    return subprocess.run(["sh", "-c", script], cwd=folder, env=env, capture_output=True, text=True)


def failures_in(folder):
    suites = ElementTree.parse(folder / "junit.xml").getroot()
    return {suite.get("name"): int(suite.get("failures")) for suite in suites}


def test_by_command(site, tmp_path):
    with serving(service()) as server:
        write_suite(tmp_path, server.url)
        done = run_as_written("gate-by-command", site, tmp_path)
    assert done.returncode == 0, done.stderr
    assert failures_in(tmp_path) == {"old": 1, "new": 0}
    assert "new loses 0 cases and gains 2" in (tmp_path / "comment.md").read_text()


@pytest.mark.skipif(not all(map(shutil.which, ["curl", "jq", "zip"])), reason="needs curl, jq, zip")
def test_by_api(site, tmp_path, as_operator):
    is_broken = False

    async def answer(request, body):
        return web.json_response({"answer": "no"}) if is_broken and "query" in body else None

    site.env["EVALSITE_RUN_PROCESSES"] = "1"
    site.serve()
    variables = {"EVALSITE_URL": site.url, "EVALSITE_TOKEN": as_operator.token}
    with serving(service(override=answer)) as server:
        write_suite(tmp_path, server.url, text=re.sub("(?m)^(price|tokens) = .*", "", SUITE))
        passed = run_as_written("gate-by-api", site, tmp_path, **variables)
        assert passed.returncode == 0, passed.stderr
        assert failures_in(tmp_path) == {"old": 1, "new": 0}
        is_broken = True
        assert run_as_written("gate-by-api", site, tmp_path, **variables).returncode == 1
    assert (
        json.loads((tmp_path / "result.json").read_text())["versions"]["new"]["verdict"] == "fail"
    )
    comment = (tmp_path / "comment.md").read_text()
    assert "❌ new fails" in comment and f"({site.url}/reports/" in comment
