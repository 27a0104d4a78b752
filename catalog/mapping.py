"""Key mapping: which column or output feeds each input of a metric."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from catalog import keys
from catalog.metrics import Scorer
from catalog.tabular import column_key, fold


def find(name: str, available: Collection[str]) -> str | None:
    """The column or output that `name` means, whatever its case, spacing or alias."""
    if name in available:
        return name
    wanted = fold(column_key(name))
    return next((key for key in available if fold(column_key(key)) == wanted), None)


@dataclass(frozen=True)
class Sources:
    from_outputs: dict[str, str]
    from_row: dict[str, str]
    # What the metric needs but cannot find, under the name that it looked for.
    missing: list[str]

    def values(self, row: Mapping[str, str], outputs: Mapping[str, Any]) -> dict[str, Any]:
        values = {name: row.get(column, "") for name, column in self.from_row.items()}
        return values | {
            name: outputs[key] for name, key in self.from_outputs.items() if key in outputs
        }


def resolve(
    scorer: Scorer,
    mapping: Mapping[str, str],
    columns: Collection[str],
    output_keys: Collection[str],
) -> Sources:
    """`columns` are the set's inputs and references. An output wins over a column of its name."""
    sources = Sources({}, {}, [])
    for name in (*scorer.inputs, *scorer.optional_inputs):
        wanted = mapping.get(name) or name
        # A version never supplies its own right answer unless the mapping says so.
        may_be_output = name in mapping or name not in keys.FROM_THE_ROW
        if may_be_output and (key := find(wanted, output_keys)):
            sources.from_outputs[name] = key
        elif column := find(wanted, columns):
            sources.from_row[name] = column
        elif name in scorer.inputs or wanted != name:
            sources.missing.append(wanted)
    if keys.EXPECTED_RESPONSE in sources.missing and keys.ACCEPTED_RESPONSES in sources.from_row:
        sources.missing.remove(keys.EXPECTED_RESPONSE)
    return sources
