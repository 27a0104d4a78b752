"""The one error of a suite, and how it comes to name its place."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from catalog.clients.paths import PathError
from catalog.imports import ImportRefused
from catalog.metrics import OptionsError
from catalog.tabular import TableError


class SuiteError(Exception):
    """A suite cannot be loaded. The message names the file, and the key or the row."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Put `place` before the message of whatever is refused inside."""
    try:
        yield
    except ValidationError as error:
        raise SuiteError(f"{place}: {error.messages[0]}") from None
    except (SuiteError, OptionsError, PathError, TableError, ImportRefused) as error:
        message = str(error)
        raise SuiteError(message if message.startswith(place) else f"{place}: {message}") from None
