"""Prints docs/metrics.md: reference.md, filled in from the kinds themselves."""

import json
from collections.abc import Iterable, Sequence
from importlib.resources import files
from string import Template
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from catalog.metrics import KINDS, Family, Kind, Scorer, build, figures, full_options
from catalog.metrics.bert_score import MAX_TOKENS
from catalog.metrics.judges.itemised import MAX_SENTENCES
from catalog.metrics.options import Options
from catalog.metrics.patterns import TIME_LIMIT_SECONDS
from catalog.metrics.refusal_phrases import OPENING_CHARACTERS


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _example_scorer(kind: Kind) -> Scorer:
    fields = kind.options.model_fields
    return build(kind.name, {name: "text" for name in fields if fields[name].is_required()})


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "Required"
    if field.default in ("", []):
        return ""
    shown = json.dumps(field.default, ensure_ascii=False, default=lambda level: level.label)
    return f"`{shown}`"


def _option_rows(model: type[Options], prefix: str = "") -> Iterable[tuple[str, str, str]]:
    for name, field in model.model_fields.items():
        parts, meaning = get_args(field.annotation), str(field.description)
        if get_origin(field.annotation) is Literal:
            meaning += f" One of {_code(parts)}."
        yield f"`{prefix}{name}`", _default(field), meaning
        if parts and isinstance(parts[0], type) and issubclass(parts[0], Options):
            yield from _option_rows(parts[0], f"{name}[].")


def _family(kinds: list[Kind]) -> str:
    """A table of the kinds, and one of their options, each listed once."""
    overview = [
        (f"`{kind.name}`", kind.label, _code(_example_scorer(kind).inputs), kind.description)
        for kind in kinds
    ]
    users: dict[tuple[str, str, str], list[str]] = {}
    for kind in kinds:
        for row in _option_rows(kind.options):
            if not (kind.family is Family.JUDGE and row[0].startswith(("`prompt", "`rubric"))):
                users.setdefault(row, []).append(kind.name)
    options = [(name, _code(names), *rest) for (name, *rest), names in users.items()]
    return "\n\n".join(
        [
            _table(("Kind", "Name", "Inputs", "Score"), overview),
            _table(("Option", "Of", "Default", "Meaning"), options),
        ]
    )


def _level_score(level: dict[str, Any]) -> str:
    score = f"{level['score']:g}"
    return score if level.get("counted", True) else f"Not counted; {score} if alone"


def _rubric(kind: Kind) -> str:
    options = full_options(kind.name, {})
    levels = [
        (f"`{level['label']}`", _level_score(level), level["description"])
        for level in options["rubric"]
    ]
    table = _table(("Label", "Score", "When"), levels)
    return f"### `{kind.name}`\n\n> {options['prompt']}\n\n{table}"


def _correlations() -> str:
    rows = [
        (f"`{kind}`", tokenizer, f"{korsts:.2f}", f"{klue:.2f}")
        for (kind, tokenizer), (korsts, klue) in figures.CORRELATIONS.items()
    ]
    return _table(("Metric", "Tokenizer", "KorSTS", "KLUE"), rows)


def _refusals() -> str:
    matchers = {
        "`refusal_phrases`": figures.OUR_REFUSALS,
        "XSTest's own string matcher": figures.XSTEST_MATCHER_REFUSALS,
    }
    rows = [
        (name, f"{agreed / figures.XSTEST_RESPONSES:.1%}", *mistakes)
        for name, (agreed, *mistakes) in matchers.items()
    ]
    return _table(("Matcher", "Agreement", "Refusals missed", "Answers taken for refusals"), rows)


def render() -> str:
    families = {
        family: [kind for kind in KINDS.values() if kind.family is family] for family in Family
    }
    page = Template((files("catalog.metrics") / "reference.md").read_text("utf-8"))
    return page.substitute(
        {family.value: _family(kinds) for family, kinds in families.items()},
        rubrics="\n\n".join(map(_rubric, families[Family.JUDGE])),
        correlations=_correlations(),
        refusals=_refusals(),
        seconds=TIME_LIMIT_SECONDS,
        opening=OPENING_CHARACTERS,
        sentences=MAX_SENTENCES,
        tokens=f"{MAX_TOKENS:,}",
        prompt_bytes=f"{figures.RAG_PROMPT_BYTES:,}",
    )


if __name__ == "__main__":
    print(render(), end="")
