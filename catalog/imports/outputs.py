"""Import a file as the outputs of an uploaded version, joined to a set's rows on their ids."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import orjson
from django.db import IntegrityError
from django.utils.translation import gettext as _

from catalog import keys
from catalog.bulk import insert, json_text
from catalog.imports.errors import ImportRefused
from catalog.imports.lease import Writer, writing
from catalog.imports.roles import KEPT, Roles, as_stored, id_column, with_role
from catalog.imports.rows import Progress
from catalog.imports.source import Entry, Source, batches, entries, no_rows, refuse_repeats
from catalog.keys import Role
from catalog.models import BenchmarkSet, OutputFile, Row, SetLease, UploadedOutput, Version
from catalog.row_hashes import row_hash
from catalog.tabular import Table

ALWAYS_OUTPUTS = (keys.RESPONSE, keys.RETRIEVED_CONTEXT, keys.THINKING, keys.HUMAN_LABEL)
# The hash of an output whose id is not in the set, so that no row added later takes it.
NO_ROW = 0
# An id, the hash of the inputs that it answers, and its outputs as JSON.
Output = tuple[str, int, str]


def import_outputs(
    version: Version,
    benchmark_set: BenchmarkSet,
    path: Path,
    *,
    name: str = "",
    sheet: str | None = None,
) -> OutputFile:
    """All or nothing. The file becomes the version's current one for the set."""
    return import_output_source(version, benchmark_set, Source(path, name, sheet))


def import_output_source(
    version: Version,
    benchmark_set: BenchmarkSet,
    source: Source,
    job_id: int | None = None,
    progress: Progress = lambda _share: None,
) -> OutputFile:
    with source.open() as table, writing(benchmark_set, job_id) as writer:
        table.columns = as_stored(table.columns, benchmark_set.roles)
        roles = output_roles(table.columns, benchmark_set)
        check_output_columns(roles, benchmark_set, table.header_row)
        join = Join(benchmark_set, benchmark_set.revision, roles)
        draft = OutputDraft(writer, source.name or source.path.name, join.keys)
        draft.fill(source, table, join, progress)
        join.check()
        current = version.output_files.filter(benchmark_set=benchmark_set, is_current=True).first()
        if current and current.digest == draft.digest.hexdigest():
            return current
        with writer.step():
            draft.publish(version, benchmark_set)
            writer.release()
        return draft.file


def output_roles(columns: list[str], benchmark_set: BenchmarkSet) -> Roles:
    """Every column is an output, but for the id and the set's own."""
    own = {name: role for name, role in benchmark_set.roles.items() if role in KEPT}
    fixed = own | dict.fromkeys(ALWAYS_OUTPUTS, Role.OUTPUT) | {keys.ID: Role.ID}
    return {column: fixed.get(column, Role.OUTPUT) for column in columns}


def check_output_columns(roles: Roles, benchmark_set: BenchmarkSet, header_row: int | None) -> None:
    names = {"row": header_row or 1, "set": benchmark_set.name}
    if not id_column(roles) and not benchmark_set.is_numbered:
        raise ImportRefused(
            _("The header in row %(row)s has no “id” column to join the outputs to “%(set)s”.")
            % names
        )
    if not set(with_role(roles, Role.OUTPUT)) - {keys.HUMAN_LABEL}:
        raise ImportRefused(
            _("The header in row %(row)s has no column of outputs, such as “response”.") % names
        )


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

    def outputs(self, batch: list[Entry]) -> Iterator[Output]:
        present = Row.objects.at(self.benchmark_set.pk, self.revision)
        inputs, output_keys = with_role(self.roles, Role.INPUT), self.keys
        fields = ["key", "inputs_hash", *(["values"] if inputs else [])]
        found = present.filter(key__in=[key for key, _cells in batch]).values(*fields)
        rows = {row["key"]: row for row in found}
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
            self.count += 1
            yield key, inputs_hash, json_text({name: given[name] for name in output_keys})

    def check(self) -> None:
        """Call it after the last entry."""
        if not self.count:
            raise no_rows()
        names = {"set": self.benchmark_set.name}
        in_order = self.matched == self.count == self.benchmark_set.row_count
        if not id_column(self.roles) and not in_order:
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


class OutputDraft:
    """An output file that belongs to no version until it is published."""

    def __init__(self, writer: Writer, name: str, output_keys: list[str]) -> None:
        self.writer, self.digest = writer, sha256()
        with writer.step():
            self.file = OutputFile.objects.create(name=name[-255:], keys=output_keys)
            SetLease.objects.filter(pk=writer.lease.pk).update(output_file_id=self.file.pk)

    def fill(
        self, source: Source, table: Table, join: Join, progress: Progress, first_number: int = 1
    ) -> None:
        column = id_column(join.roles)
        with source.locating_repeats(column):
            for batch in batches(entries(table, column, first_number)):
                self.add(list(join.outputs(batch)))
                progress(table.progress)

    def add(self, outputs: list[Output]) -> None:
        records = [(self.file.pk, *output) for output in outputs]
        try:
            with self.writer.step():
                insert(UploadedOutput, "file_id key inputs_hash values", records)
        except IntegrityError:
            ids = [output[0] for output in outputs]
            earlier = self.file.outputs.filter(key__in=ids).values_list("key", flat=True)
            refuse_repeats([*earlier, *ids])
            raise
        self.file.row_count += len(outputs)
        self.digest.update(orjson.dumps(outputs))

    def publish(self, version: Version, benchmark_set: BenchmarkSet) -> None:
        version.output_files.filter(benchmark_set=benchmark_set).update(is_current=False)
        self.file.version, self.file.benchmark_set = version, benchmark_set
        self.file.digest, self.file.is_current = self.digest.hexdigest(), True
        self.file.save()
