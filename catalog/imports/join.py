"""Join a file's outputs to a set's rows on their ids."""

import unicodedata
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef
from django.utils.translation import gettext as _

from catalog import keys
from catalog.bulk import json_text
from catalog.imports.errors import ImportRefused
from catalog.imports.roles import KEPT, Roles, as_stored, id_index, with_role
from catalog.imports.source import Entry, no_rows
from catalog.keys import Role
from catalog.models import BenchmarkSet, OutputFile, Row
from catalog.row_hashes import row_hash
from catalog.tabular import Table

ALWAYS_OUTPUTS = (keys.RESPONSE, keys.RETRIEVED_CONTEXT, keys.THINKING, keys.HUMAN_LABEL)
# The hash of an output whose id is not in the set, so that no row added later takes it.
NO_ROW = 0
# An id, the hash of the inputs that it answers, and its outputs as JSON.
Output = tuple[str, int, str]


def output_roles(columns: list[str], benchmark_set: BenchmarkSet) -> Roles:
    """Every column is an output, but for the id and the set's own."""
    own = {name: role for name, role in benchmark_set.roles.items() if role in KEPT}
    fixed = own | dict.fromkeys(ALWAYS_OUTPUTS, Role.OUTPUT) | {keys.ID: Role.ID}
    return {column: fixed.get(column, Role.OUTPUT) for column in as_stored(columns, own)}


def join_for(table: Table, benchmark_set: BenchmarkSet) -> "Join":
    """Refuses a file of outputs whose header cannot be joined to the set."""
    roles = output_roles(table.columns, benchmark_set)
    names = {"row": table.header_row or 1, "set": benchmark_set.name}
    if id_index(roles) is None and not benchmark_set.is_numbered:
        raise ImportRefused(
            _("The header in row %(row)s has no “id” column to join the outputs to “%(set)s”.")
            % names
        )
    if not set(with_role(roles, Role.OUTPUT)) - {keys.HUMAN_LABEL}:
        raise ImportRefused(
            _("The header in row %(row)s has no column of outputs, such as “response”.") % names
        )
    return Join(benchmark_set, benchmark_set.revision, roles)


@dataclass
class Join:
    """Finds the row of each entry, and counts what it finds."""

    benchmark_set: BenchmarkSet
    revision: int
    roles: Roles
    count: int = 0
    matched: int = 0
    # The id and column of the first entry whose inputs are not its row's.
    disagreement: tuple[str, str] | None = None

    @property
    def keys(self) -> list[str]:
        return [
            column
            for column, role in self.roles.items()
            if role == Role.OUTPUT or column == keys.HUMAN_LABEL
        ]

    def outputs(self, batch: list[Entry]) -> list[Output]:
        present = Row.objects.at(self.benchmark_set.pk, self.revision)
        inputs, output_keys = with_role(self.roles, Role.INPUT), self.keys
        fields = ["key", "inputs_hash", *(["values"] if inputs else [])]
        found = present.filter(key__in=[key for key, _cells in batch]).values(*fields)
        rows = {row["key"]: row for row in found}
        outputs = []
        for key, cells in batch:
            given = dict(zip(self.roles, cells, strict=True))
            inputs_hash = NO_ROW
            if row := rows.get(key):
                if other := [c for c in inputs if _differs(given[c], row["values"].get(c, ""))]:
                    self.disagreement = self.disagreement or (key, other[0])
                    inputs_hash = row_hash({column: given[column] for column in inputs})
                else:
                    self.matched += 1
                    inputs_hash = row["inputs_hash"]
            outputs.append((key, inputs_hash, json_text({n: given[n] for n in output_keys})))
        self.count += len(batch)
        return outputs

    def check(self) -> None:
        """Call it after the last entry."""
        if not self.count:
            raise no_rows()
        names = {"set": self.benchmark_set.name}
        in_order = self.matched == self.count == self.benchmark_set.row_count
        if id_index(self.roles) is None and not in_order:
            raise ImportRefused(
                _(
                    "The file has no “id” column, and its rows are not those of “%(set)s” in the "
                    "same order; add the ids."
                )
                % names
            )
        if not self.matched and self.disagreement:
            raise ImportRefused(
                _(
                    "The file answers other inputs than those of “%(set)s”: the column "
                    "“%(column)s” differs, first at the id “%(id)s”."
                )
                % (names | dict(zip(("id", "column"), self.disagreement, strict=True)))
            )
        if not self.matched:
            raise ImportRefused(_("None of the ids in the file is an id of “%(set)s”.") % names)


def _differs(given: str, stored: str) -> bool:
    """Spacing, line ends and Unicode forms change on the way through other programs."""
    if given == stored or not given.strip():
        return False
    first, second = (unicodedata.normalize("NFC", text).split() for text in (given, stored))
    return first != second


@dataclass(frozen=True)
class Coverage:
    """Of a set's present rows, and of the outputs that have no row."""

    matched: int
    detached: int
    missing: int
    unknown: int


def coverage(file: OutputFile, benchmark_set: BenchmarkSet) -> Coverage:
    row = benchmark_set.current_rows().filter(key=OuterRef("key"))
    counts = file.outputs.aggregate(
        all=Count("pk"),
        joined=Count("pk", filter=Exists(row)),
        matched=Count("pk", filter=Exists(row.filter(inputs_hash=OuterRef("inputs_hash")))),
    )
    return Coverage(
        matched=counts["matched"],
        detached=counts["joined"] - counts["matched"],
        missing=benchmark_set.row_count - counts["joined"],
        unknown=counts["all"] - counts["joined"],
    )
