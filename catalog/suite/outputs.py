"""The output files of a suite's uploaded versions."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from catalog.imports import import_outputs
from catalog.imports.source import Source
from catalog.imports.tables import output_pages
from catalog.keys import ID
from catalog.models import BenchmarkSet, Criteria, OutputFile, Version
from catalog.suite.errors import SuiteError
from catalog.suite.load import Load
from catalog.suite.schema import VersionSpec
from catalog.suite.sets import holds_table


def load_outputs(load: Load, criteria: Criteria, version: Version, spec: VersionSpec) -> None:
    if spec.kind != Version.Kind.UPLOADED:
        return
    files = _files_by_set(criteria, version, spec)
    for benchmark_set, written in files.items():
        source = Source(load.file(written), written)
        current = version.output_file(benchmark_set.pk)
        if current and _is_unchanged(source, current, benchmark_set):
            continue
        file = import_outputs(version, benchmark_set, source.path, name=written)
        if file != current:
            label = _("outputs for “%(set)s”") % {"set": benchmark_set}
            load.record("changed", version, label, str(current or ""), file.name)
    _retire_the_rest(load, criteria, version, list(files))


def _files_by_set(
    criteria: Criteria, version: Version, spec: VersionSpec
) -> dict[BenchmarkSet, str]:
    tasks = criteria.tasks.filter(module=version.module).select_related("benchmark_set")
    sets = {task.name: task.benchmark_set for task in tasks}
    if spec.file is not None:
        if len(set(sets.values())) > 1:
            raise SuiteError(
                _("Its tasks use several benchmark sets, so give “files”, with one for each task.")
            )
        return dict.fromkeys(sets.values(), spec.file)
    files: dict[BenchmarkSet, str] = {}
    for name, written in (spec.files or {}).items():
        if name not in sets:
            raise SuiteError(_("“files.%(task)s” names no task of this version.") % {"task": name})
        if files.setdefault(sets[name], written) != written:
            message = _("Tasks that share the set “%(set)s” must share one file of outputs.")
            raise SuiteError(message % {"set": sets[name]})
    return files


def _is_unchanged(source: Source, current: OutputFile, benchmark_set: BenchmarkSet) -> bool:
    header, rows = attached_outputs(current, benchmark_set)
    with source.open() as table:
        same_columns = table.columns == header
    return same_columns and holds_table(source, header, rows)


def _retire_the_rest(
    load: Load, criteria: Criteria, version: Version, named: list[BenchmarkSet]
) -> None:
    """Outputs that the suite no longer names must not be scored, unless other Criteria use them."""
    others = Criteria.objects.exclude(pk=criteria.pk)
    files = version.output_files.filter(is_current=True, benchmark_set__tasks__criteria=criteria)
    files = files.exclude(benchmark_set__in=named)
    for file in files.exclude(benchmark_set__tasks__criteria__in=others).distinct():
        file.is_current = False
        file.save(update_fields=["is_current"])
        load.record("removed", file)


def attached_outputs(
    file: OutputFile, benchmark_set: BenchmarkSet
) -> tuple[list[str], Iterator[list[str]]]:
    """Without the detached ones, which a new import would attach to their changed rows."""

    def rows() -> Iterator[list[str]]:
        for page in output_pages(file):
            found = benchmark_set.current_rows().filter(key__in=[output.key for output in page])
            hashes = dict(found.values_list("key", "inputs_hash"))
            for output in page:
                if hashes.get(output.key) == output.inputs_hash:
                    yield [output.key, *(output.values.get(key, "") for key in file.keys)]

    return [ID, *file.keys], rows()
