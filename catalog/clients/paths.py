"""Paths into a reply, written as people type them: `answer`, `$.data[0].text`, `docs[*].text`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from catalog.clients.errors import excerpt
from catalog.translation import gettext as _

Step = str | int | None  # a key, an index, or every item

QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_STEP = re.compile(
    rf"""\.?\[\s*+(?:(?P<index>-?[0-9]{{1,9}})|(?P<quoted>{QUOTED})|\*?)\s*\]
    |\.(?P<dotted>{QUOTED})
    |\.(?P<key>[^.\[\]"'{{}}]+)""",
    re.VERBOSE,
)
_ROOT = re.compile(r"\$(?=$|[.\[])")
_INDEX = re.compile(r"-?[0-9]{1,9}")
_BARE_KEY = re.compile(r"\w[\w-]*")


class PathError(ValueError):
    pass


@dataclass(frozen=True)
class Path:
    text: str
    steps: tuple[Step, ...]

    def read(self, body: Any) -> Any:
        """The value at this path, or with `[*]` a flat list. Raises PathError if there is none."""
        value = self.find(body)
        if value is None:
            raise PathError(self._misfit(body))
        return value

    def find(self, body: Any) -> Any:
        """The value at this path, or None."""
        return _find(body, self.steps)

    def _misfit(self, body: Any) -> str:
        reached: list[Step] = []
        for step in self.steps:
            if step is None and isinstance(body, list) and body:
                step = 0
            if not _has(body, step):
                break
            body = _find(body, (step,))
            reached.append(step)
        message = _("The path %(path)s does not fit the reply. At %(place)s it has: %(found)s")
        return message % {"path": self.text, "place": write_path(reached), "found": _outline(body)}


class Node(NamedTuple):
    steps: tuple[Step, ...]
    value: Any

    @property
    def path(self) -> str:
        return write_path(self.steps)

    @property
    def path_of_all(self) -> str:
        """The same place in every item of the nearest list: `docs[*].text` for `docs[2].text`."""
        steps = list(self.steps)
        if indexes := [at for at, step in enumerate(steps) if isinstance(step, int)]:
            steps[indexes[-1]] = None
        return write_path(steps)


@lru_cache(maxsize=1024)
def compile_path(text: str) -> Path:
    text = text.strip()
    rest = text[1:] if _ROOT.match(text) else text if text.startswith((".", "[")) else f".{text}"
    steps, position = [], 0
    try:
        while match := _STEP.match(rest, position):
            steps.append(_step(match))
            position = match.end()
    except orjson.JSONDecodeError:
        position = -1
    if position != len(rest):
        message = _("“%(path)s” is not a path. Write it like answer, data.answer or docs[*].text.")
        raise PathError(message % {"path": text})
    return Path(text, tuple(steps))


def nodes(body: Any, steps: tuple[Step, ...] = ()) -> Iterator[Node]:
    """Every part of a reply, each before its children. A node's depth is `len(node.steps)`."""
    yield Node(steps, body)
    if isinstance(body, dict | list):
        for step, child in body.items() if isinstance(body, dict) else enumerate(body):
            yield from nodes(child, (*steps, step))


def write_path(steps: tuple[Step, ...] | list[Step]) -> str:
    return "".join(map(_write_step, steps)).removeprefix(".") or "$"


def _write_step(step: Step) -> str:
    if step is None:
        return "[*]"
    if isinstance(step, str) and _BARE_KEY.fullmatch(step):
        return f".{step}"
    return f"[{orjson.dumps(step).decode()}]"


def _step(match: re.Match[str]) -> Step:
    if match["index"]:
        return int(match["index"])
    if quoted := match["quoted"] or match["dotted"]:
        return orjson.loads(quoted) if quoted[0] == '"' else re.sub(r"\\(.)", r"\1", quoted[1:-1])
    return None if match["key"] in (None, "*") else match["key"].strip()


def _find(value: Any, steps: tuple[Step, ...]) -> Any:
    for at, step in enumerate(steps):
        if step is None:
            return _find_in_each(value, steps[at + 1 :])
        if isinstance(value, dict):
            value = value.get(str(step))
        elif _has(value, step):
            value = value[int(step)]
        else:
            return None
    return value


def _find_in_each(items: Any, steps: tuple[Step, ...]) -> list[Any] | None:
    """Items without the path are skipped, as in JSONPath; if none has it, it does not fit."""
    if isinstance(items, dict):
        items = list(items.values())
    if not isinstance(items, list):
        return None
    found = [value for item in items if (value := _find(item, steps)) is not None]
    if items and not found:
        return None
    return [value for inner in found for value in inner] if None in steps else found


def _has(value: Any, step: Step) -> bool:
    if step is None:
        return False
    if isinstance(value, list) and (isinstance(step, int) or _INDEX.fullmatch(step)):
        return -len(value) <= int(step) < len(value)
    return isinstance(value, dict) and str(step) in value


def _outline(value: Any) -> str:
    """A value with each of its parts cut short, so that one long answer hides no other key."""
    if not isinstance(value, dict):
        return excerpt(orjson.dumps(value).decode(), 200)
    parts = (f'"{key}": {excerpt(orjson.dumps(item).decode(), 60)}' for key, item in value.items())
    return excerpt("{" + ", ".join(parts) + "}")
