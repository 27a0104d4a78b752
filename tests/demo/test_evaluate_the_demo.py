import json
import os
import subprocess
import sys
from importlib.resources import files
from shutil import copytree

import pytest


@pytest.fixture(scope="module")
def result(demo_url, tmp_path_factory):
    root = tmp_path_factory.mktemp("demo")
    copytree(files("catalog") / "task_templates", root / "catalog/task_templates")
    folder = copytree(files("evalsite.demo") / "suite", root / "evalsite/demo/suite")
    suite = folder / "suite.toml"
    suite.write_text(suite.read_text("utf-8").replace("http://127.0.0.1:8901", demo_url), "utf-8")
    env = os.environ | {"EVALSITE_DATA_DIR": str(root / "data")}
    env.pop("DATABASE_URL", None)
    env.pop("DJANGO_SETTINGS_MODULE", None)
    command = [sys.executable, "-m", "evalsite", "evaluate", str(suite), "--json"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def test_only_the_best_version_of_each_kind_passes_and_nothing_errs(result):
    versions = result["versions"]
    passing = {name for name, version in versions.items() if version["verdict"] == "pass"}
    assert passing == {"v3", "글자 검색", "문서 골라 인용"}
    assert not any(metric["errors"] for found in versions.values() for metric in found["metrics"])


def test_v2_both_gains_and_loses_on_v1(result):
    against_v2 = {
        found["metric"]: (found["only_a"], found["only_b"])
        for found in result["comparisons"]
        if found["b"] == "v2"
    }
    lost, gained = against_v2["답변 정확도"]
    assert 0 < lost < gained
    lost, gained = against_v2["정상 응대"]
    assert lost > gained


def test_better_versions_cost_more_and_one_cost_is_unknown(result):
    costs = {name: version["cost"] for name, version in result["versions"].items()}
    assert 0 < float(costs["v1"]) < float(costs["v2"]) < float(costs["v3"])
    assert [name for name, cost in costs.items() if cost is None] == ["단어 검색"]
