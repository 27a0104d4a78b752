"""Backups, keys, the move to PostgreSQL and the production settings, on sites of their own."""

import json
import stat
import urllib.request

import pytest
from django.db import connection

from catalog.models import BenchmarkSet, Version, Worker
from runs.export import case_table, scorings_of
from runs.models import Run
from tests.commands.test_evaluate import SUITE, write_suite
from tests.loopback import serving
from tests.processes import database_url, wait_until
from tests.runs.endpoints import calls_to, service

SECRET = "Bearer planted-0123456789"
WITH_SECRET = SUITE.replace("outputs =", 'headers_env = {{ Authorization = "TOKEN" }}\noutputs =')


@pytest.fixture
def server():
    with serving(service()) as started:
        yield started


@pytest.fixture
def own_site(site, server, tmp_path):
    """A SQLite site with a secret and one finished run."""
    del site.env["DATABASE_URL"]
    site.env |= {"EVALSITE_DATA_DIR": str(tmp_path / "site"), "TOKEN": SECRET}
    suite = write_suite(tmp_path, server.url, text=WITH_SECRET)
    done = site.command("evaluate", suite, "--json", "--export", tmp_path / "before.jsonl")
    site.result = json.loads(done.stdout)
    suite.write_text(SUITE.format(url=server.url))
    return site


def still_sends_the_secret(site, server, tmp_path):
    server.calls.clear()
    site.command("evaluate", tmp_path / "suite.toml")
    return {call.headers.get("Authorization") for call in calls_to(server, "/app")} == {SECRET}


def test_a_backup_of_a_running_site_restores_whole(own_site, server, tmp_path):
    (tmp_path / "site/uploads").mkdir(exist_ok=True)
    (tmp_path / "site/uploads/waiting.csv").write_text("query\n가")
    own_site.serve()
    archive = tmp_path / "backup.zip"
    assert own_site.command("backup", archive).returncode == 0
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert "exists" in own_site.command("restore", archive).stderr
    own_site.env["EVALSITE_DATA_DIR"] = str(tmp_path / "restored")
    assert "not a whole" in own_site.command("restore", tmp_path / "rows.csv").stderr
    assert own_site.command("restore", archive).returncode == 0
    assert json.loads(own_site.command("resume", "--json").stdout) == own_site.result
    assert (tmp_path / "restored/uploads/waiting.csv").read_text() == "query\n가"
    assert still_sends_the_secret(own_site, server, tmp_path)


def test_a_rotated_key_reads_every_secret_and_the_old_one_none(own_site, server, tmp_path):
    key = tmp_path / "site/encryption.key"
    old = key.read_text()
    assert own_site.command("rotate_key").returncode == 0
    assert old not in key.read_text()
    assert still_sends_the_secret(own_site, server, tmp_path)
    key.write_text(old)
    refused = own_site.command("worker")
    assert refused.returncode == 2
    assert "encryption key" in refused.stderr
    assert "Removed the secret of new" in own_site.command("rotate_key", "--lost").stdout


@pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")
def test_a_sqlite_site_moves_to_postgresql(own_site, server, tmp_path):
    own_site.env["DATABASE_URL"] = database_url()
    assert own_site.command("move_to_postgresql").returncode == 0
    moved = own_site.command("resume", "--json", "--export", tmp_path / "after.jsonl")
    assert json.loads(moved.stdout) == own_site.result
    assert (tmp_path / "after.jsonl").read_text() == (tmp_path / "before.jsonl").read_text()
    assert still_sends_the_secret(own_site, server, tmp_path)
    assert (Version.objects.count(), BenchmarkSet.objects.count()) == (2, 1)
    assert len(list(case_table(scorings_of(Run.objects.get(pk=2)))[1])) == 40
    assert "already holds" in own_site.command("move_to_postgresql").stderr


def test_the_production_settings_pass_djangos_checks(site):
    site.env["EVALSITE_URL"] = "https://evalsite.example"
    done = site.command("check", "--deploy", "--fail-level", "WARNING")
    assert done.returncode == 0, done.stderr


def test_behind_https_cookies_are_secure(site):
    site.env["EVALSITE_URL"] = "https://evalsite.example"
    site.serve()
    headers = {"Host": "evalsite.example", "X-Forwarded-Proto": "https"}
    with urllib.request.urlopen(
        urllib.request.Request(f"{site.url}/login/", None, headers)
    ) as page:
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]


def test_health_needs_the_database_and_a_worker(site, client):
    assert client.get("/health/").status_code == 503
    site.serve()
    wait_until(Worker.objects.exists)
    with urllib.request.urlopen(f"{site.url}/health/") as response:
        assert json.load(response) == {"database": True, "workers": 1}
