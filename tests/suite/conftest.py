import pytest

from catalog.suite import load_suite
from tests.suite.files import FILES, SUITE


@pytest.fixture
def load(db, tmp_path):
    """Load the sample suite from the command line, after each (old, new) replacement in it."""

    def load_edited(*edits, files=None):
        text = SUITE
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        for name, content in (FILES | {"suite.toml": text} | (files or {})).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, "utf-8")
        return load_suite(tmp_path / "suite.toml", trusted=True)

    return load_edited
