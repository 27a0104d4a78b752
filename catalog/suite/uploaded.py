"""A suite that came in a request, and so is trusted with nothing outside itself."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from catalog.suite.loading import LoadedSuite, load_suite, preview_suite


def load_uploaded_suite(upload: Any, user: Any, confirmed: bool) -> LoadedSuite:
    """Unless it is `confirmed`, nothing is stored."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, upload.name[-60:])
        with path.open("wb") as file:
            file.writelines(upload.chunks())
        if confirmed:
            return load_suite(path, user=user, trusted=False)
        return preview_suite(path, user=user)
