"""Import a file as the outputs of an uploaded version."""

from hashlib import sha256
from pathlib import Path

import orjson
from django.db import IntegrityError

from catalog.bulk import insert, json_text
from catalog.imports.join import Join, Output, join_for
from catalog.imports.lease import Writer, writing
from catalog.imports.roles import id_index
from catalog.imports.rows import Progress
from catalog.imports.source import Source, batches, entries, refuse_repeats
from catalog.imports.tables import output_pages
from catalog.models import BenchmarkSet, OutputFile, SetLease, UploadedOutput, Version
from catalog.tabular import Table


def import_outputs(
    version: Version,
    benchmark_set: BenchmarkSet,
    path: Path,
    *,
    name: str = "",
    sheet: str | None = None,
) -> OutputFile:
    """All or nothing. The file becomes the version's current one for the set."""
    source = Source(path, name, sheet)
    with source.open() as table, writing(benchmark_set) as writer:
        draft = write_outputs(writer, benchmark_set, source, table)
        current = version.output_files.filter(benchmark_set=benchmark_set, is_current=True).first()
        if current and current.digest == draft.digest.hexdigest():
            return current
        with writer.step():
            draft.publish(version, benchmark_set)
            writer.release()
        return draft.file


def write_outputs(
    writer: Writer,
    benchmark_set: BenchmarkSet,
    source: Source,
    table: Table,
    progress: Progress = lambda _share: None,
) -> "OutputDraft":
    join = join_for(table, benchmark_set)
    draft = OutputDraft(writer, source.name or source.path.name, join.keys)
    draft.fill(source, table, join, progress)
    join.check()
    return draft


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
        id_at = id_index(join.roles)
        with source.locating_repeats(id_at):
            for batch in batches(entries(table, id_at, first_number)):
                self.add(join.outputs(batch))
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

    def keep(self, earlier: OutputFile) -> None:
        """Take over an earlier file's outputs for the ids that this one lacks."""
        self.file.keys = list(dict.fromkeys([*earlier.keys, *self.file.keys]))
        for page in output_pages(earlier):
            newer = self.file.outputs.filter(key__in=[output.key for output in page])
            taken = set(newer.values_list("key", flat=True))
            kept = (output for output in page if output.key not in taken)
            self.add([(each.key, each.inputs_hash, json_text(each.values)) for each in kept])

    def publish(self, version: Version, benchmark_set: BenchmarkSet) -> None:
        version.output_files.filter(benchmark_set=benchmark_set).update(is_current=False)
        self.file.version, self.file.benchmark_set = version, benchmark_set
        self.file.digest, self.file.is_current = self.digest.hexdigest(), True
        self.file.save()
