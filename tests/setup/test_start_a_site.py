import sqlite3
import zipfile
from contextlib import closing

import pytest

from evalsite.backups import DATABASE


@pytest.fixture
def folder(site, tmp_path):
    """The empty data folder of the site's commands."""
    (folder := tmp_path / "site").mkdir()
    del site.env["DATABASE_URL"]
    site.env["EVALSITE_DATA_DIR"] = str(folder)
    return folder


def test_creating_a_superuser_can_be_the_first_command(site, folder):
    done = site.command("createsuperuser", "--noinput", "--username", "first")
    assert done.returncode == 0, done.stderr
    with closing(sqlite3.connect(folder / DATABASE)) as database:
        users = database.execute("SELECT username, is_superuser FROM auth_user").fetchall()
    assert users == [("first", 1)]


def test_a_restore_refuses_a_folder_that_still_has_another_databases_log(site, folder, tmp_path):
    with zipfile.ZipFile(backup := tmp_path / "backup.zip", "w") as archive:
        archive.writestr(DATABASE, "")
    (log := folder / f"{DATABASE}-wal").write_text("left by a crash")

    refused = site.command("restore", backup)
    assert (refused.returncode, (folder / DATABASE).exists()) == (2, False)
    assert f"{log.name} exists" in refused.stderr
    log.unlink()
    assert site.command("restore", backup).returncode == 0
