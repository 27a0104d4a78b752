"""A route's summary is translated when the schema is read, though ninja declares it as `str`."""

from collections.abc import Callable
from typing import cast

from django.utils import translation

gettext_lazy = cast(Callable[[str], str], translation.gettext_lazy)
