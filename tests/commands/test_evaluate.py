import csv
import json
import signal

import pytest
from aiohttp import web

from catalog.models import Application, Change, EvaluationModel, Row
from runs.models import Case, Output, Run
from tests.loopback import serving
from tests.processes import wait_until
from tests.runs.endpoints import service, times_asked

SUITE = """
application = "Bot"
criteria = "Release"

[models.judge]
base_url = "{url}/v1"
model = "judge"

[versions.old]
file = "old.csv"

[versions.new]
url = "{url}/app"
body = {{ query = "{{{{query}}}}" }}
outputs = {{ response = "answer" }}
tokens = {{ input = "usage.prompt_tokens", output = "usage.completion_tokens" }}
price = {{ input = 2.5, output = 10 }}

[[tasks]]
name = "Questions"
area = "general"
benchmark = "rows.csv"
metrics = [{{ kind = "exact_match" }}, {{ kind = "answer_accuracy", model = "judge" }}]
"""


def write_suite(folder, url, rows=10, text=SUITE):
    questions = "".join(f"{n},question {n},answer {n},앱\n" for n in range(rows))
    (folder / "rows.csv").write_text(f"id,질문,정답,channel\n{questions}", encoding="cp949")
    answers = "".join(f"{n},{f'answer {n}' if n % 5 else '=1+1'}\n" for n in range(rows))
    (folder / "old.csv").write_text(f"id,response\n{answers}")
    (folder / "suite.toml").write_text(text.format(url=url))
    return folder / "suite.toml"


def test_the_result_the_export_and_the_exit_code(site, tmp_path):
    with serving(service()) as server:
        suite = write_suite(tmp_path, server.url)
        done = site.command("evaluate", suite, "--json", "--export", tmp_path / "cases.csv")
        gated = site.command("evaluate", suite, "--gate", "new")
    result = json.loads(done.stdout)
    assert (done.returncode, gated.returncode) == (1, 0)
    assert "old fails" in gated.stdout
    assert "new passes" in gated.stdout
    assert (result["is_trial"], result["is_partial"]) == (False, False)
    old, new = result["versions"].values()
    assert (old["verdict"], old["cost"], new["verdict"], new["cost"]) == (
        *("fail", None),
        *("pass", "0.035"),
    )
    assert old["metrics"][0] == {
        "task": "Questions",
        "metric": "exact_match",
        "verdict": "fail",
        "scored": 10,
        "incorrect": 2,
        "errors": 0,
        "mean": 0.8,
    }
    assert result["comparisons"][0] == {
        "task": "Questions",
        "metric": "exact_match",
        "a": "old",
        "b": "new",
        "only_a": 0,
        "only_b": 2,
        "both_correct": 8,
        "both_incorrect": 0,
        "unpaired": 0,
        "p_value": 0.5,
    }
    with (tmp_path / "cases.csv").open(encoding="utf-8-sig", newline="") as file:
        header, first, *rest = csv.reader(file)
    assert header[:12] == [
        *("task", "id", "version", "metric", "score", "success", "reason", "error"),
        *("query", "expected_response", "channel", "response"),
    ]
    assert first[:6] == ["Questions", "0", "old", "exact_match", "0.0", "FALSE"]
    assert first[10:12] == ["앱", "'=1+1"]
    assert len(rest) == 39
    assert Row.objects.count() == 10


def test_errors_are_inconclusive_and_resume_retries_them(site, tmp_path):
    is_broken = [True]

    async def refuse(request, body):
        fails = is_broken[0] and body.get("query") not in (None, "question 0")
        return web.Response(status=400) if fails else None

    with serving(service(override=refuse)) as server:
        suite = write_suite(tmp_path, server.url)
        assert site.command("evaluate", suite, "--gate", "new").returncode == 3
        is_broken[0] = False
        assert site.command("resume", "--gate", "new").returncode == 0
    assert sorted(times_asked(server).values()) == [1] + [2] * 9


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_resume_finishes_an_interrupted_run(site, tmp_path, ending):
    site.env["EVALSITE_LEASE_SECONDS"] = "4"
    with serving(service(delay=0.03)) as server:
        command = site.start("evaluate", write_suite(tmp_path, server.url, 800), "--json")
        wait_until(lambda: Output.objects.filter(fetch__version__name="new").exists())
        command.send_signal(ending)
        assert command.wait() == (3 if ending == signal.SIGINT else -ending)
        assert Case.objects.count() < 3200
        resumed = site.command("resume", Run.objects.get().pk, "--json")
    metrics = json.loads(resumed.stdout)["versions"]["new"]["metrics"]
    assert [metric["scored"] for metric in metrics] == [800, 800]
    assert Case.objects.count() == 3200


def test_a_paused_run_gives_its_counts_and_says_why(site, tmp_path):
    async def reject(request, body):
        return web.Response(status=401)

    with serving(service(override=reject)) as server:
        done = site.command("evaluate", write_suite(tmp_path, server.url), "--json")
    assert done.returncode == 3
    assert {each["verdict"] for each in json.loads(done.stdout)["versions"].values()} == {
        "inconclusive"
    }
    assert "rejected the key" in done.stderr


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (("criteria =", "critera ="), [], "critera"),
        (('"rows.csv"', '"gone.csv"'), [], "gone.csv"),
        (('"exact_match"', '"precision_at_k"'), [], "retrieved_context"),
        (("", ""), ["--gate", "newest"], "newest"),
        (("", ""), ["--export", "cases.pdf"], ".xlsx"),
    ],
)
def test_bad_input_gets_one_message_and_stores_nothing(site, tmp_path, edit, arguments, cause):
    suite = write_suite(tmp_path, "http://127.0.0.1:1", text=SUITE.replace(*edit))
    done = site.command("evaluate", suite, *arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr
    assert not any(m.objects.exists() for m in (Application, EvaluationModel, Row, Change, Run))


def test_five_real_systems_get_their_known_counts(site, shared):
    done = site.command("evaluate", shared / "data/evouna/suite.toml", "--json")
    versions = json.loads(done.stdout)["versions"]
    assert {name: (v["metrics"][0]["incorrect"], v["verdict"]) for name, v in versions.items()} == {
        "fid": (89, "fail"),
        "gpt35": (93, "fail"),
        "chatgpt": (74, "fail"),
        "gpt4": (58, "pass"),
        "newbing": (59, "pass"),
    }
