"""The site's keys, generated at first start."""

import base64
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def read_or_generate(path: Path, size: int) -> str:
    if not path.exists():
        key = base64.urlsafe_b64encode(secrets.token_bytes(size))
        # A link appears whole or not at all, so processes that start together agree on one key.
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(key)
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
