"""A file uploaded in the admin: kept while it is previewed, then imported and removed."""

from collections.abc import Iterable
from datetime import timedelta
from zipfile import is_zipfile

from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.changes import save_logged
from catalog.imports.errors import ImportRefused
from catalog.imports.join import Join
from catalog.imports.lease import Writer, set_deleted, writing
from catalog.imports.needs import Lack, Needs
from catalog.imports.outputs import OutputDraft, write_outputs
from catalog.imports.roles import as_stored, decide_roles, with_role
from catalog.imports.rows import Progress, RowImport
from catalog.imports.source import Source
from catalog.keys import Role
from catalog.models import BenchmarkSet, Job, Upload, Version
from catalog.tabular import Table

KEPT_FOR = timedelta(days=1)
# What can be imported while the browser waits. A workbook is packed, and slower to read.
SMALL_TEXT_BYTES = 2_000_000
SMALL_WORKBOOK_BYTES = 200_000
# In place of a role, an upload may give a column a standard key: "key:query".
AS_KEY = "key:"


def receive(upload: Upload, chunks: Iterable[bytes]) -> Upload:
    remove_old_uploads()
    upload.folder().mkdir(parents=True, exist_ok=True)
    upload.save()
    with upload.path.open("wb") as file:
        file.writelines(chunks)
    return upload


def remove_old_uploads() -> None:
    """Those that were never confirmed, and files whose application or version has gone."""
    old = Upload.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    for upload in old.exclude(job__state__in=Job.UNFINISHED):
        abandon(upload)
        upload.delete()
    files = list(Upload.folder().glob("*"))
    for path in set(files) - {upload.path for upload in Upload.objects.all()}:
        path.unlink(missing_ok=True)


def is_large(upload: Upload) -> bool:
    limit = SMALL_WORKBOOK_BYTES if is_zipfile(upload.path) else SMALL_TEXT_BYTES
    return upload.path.stat().st_size > limit


def source_of(upload: Upload) -> Source:
    sheet, encoding = upload.sheet or None, upload.encoding or None
    read_as = {
        choice.removeprefix(AS_KEY): column
        for column, choice in upload.roles.items()
        if choice.startswith(AS_KEY)
    }
    return Source(upload.path, upload.file_name, sheet, upload.header_row, encoding, read_as)


def target_of(upload: Upload) -> BenchmarkSet:
    """A new set is not saved until its import starts."""
    if upload.benchmark_set:
        return upload.benchmark_set
    if not upload.new_set_name:
        raise set_deleted()
    return BenchmarkSet(application=upload.application, name=upload.new_set_name)


def plan(upload: Upload, table: Table, needs: Needs) -> RowImport:
    stored = needs.set.roles
    # Roles that somebody settled in an earlier preview stand, whatever a placeholder names now.
    settled = {name: stored[name] for name in as_stored(table.columns, stored) if name in stored}
    chosen = {name: role for name, role in upload.roles.items() if not role.startswith(AS_KEY)}
    roles = decide_roles(table.columns, stored, settled | chosen, needs.senders, needs.mapped)
    return RowImport(needs.set, source_of(upload), table, roles, upload.replace)


def check_plan(upload: Upload, rows: RowImport, needs: Needs) -> list[Lack]:
    """Refuses what would break a task, and returns what is only worth a warning."""
    rows.check()
    outputs = with_role(rows.roles, Role.OUTPUT)
    roles = rows.roles if rows.replaces else needs.set.roles | rows.roles
    lacks = needs.lacks(roles, outputs if upload.version_name else ())
    names = {"row": rows.table.header_row or 1}
    for lack in lacks:
        if lack.breaks_a_task:
            message = _("The header in row %(row)s lacks a needed column. %(reason)s")
            raise ImportRefused(message % (names | {"reason": lack.message}))
    if not with_role(roles, Role.INPUT, Role.REFERENCE, Role.OUTPUT):
        message = _(
            "The header in row %(row)s has no “query” column; give the column of questions that "
            "header, or choose Question above it in the preview."
        )
        raise ImportRefused(message % names)
    if outputs and upload.version_name:
        _version_for_outputs(upload)
    return lacks


def create_set(upload: Upload) -> None:
    if upload.benchmark_set:
        return
    new = target_of(upload)
    if BenchmarkSet.objects.filter(application=new.application, name=new.name).exists():
        raise name_taken(new.name)
    new.save()
    upload.benchmark_set = new
    upload.save(update_fields=["benchmark_set"])


def name_taken(name: str) -> ImportRefused:
    return ImportRefused(
        _("The application already has a benchmark set named “%(name)s”.") % {"name": name}
    )


def remove_empty_set(upload: Upload) -> None:
    """The one that was made for an import which did not happen."""
    if upload.new_set_name and upload.benchmark_set_id:
        BenchmarkSet.objects.filter(pk=upload.benchmark_set_id, revision=0, tasks=None).delete()
        upload.benchmark_set = None


def abandon(upload: Upload) -> None:
    if upload.rows_imported is None:
        remove_empty_set(upload)
    upload.path.unlink(missing_ok=True)


def import_upload(upload: Upload, progress: Progress = lambda _share: None) -> None:
    if not (benchmark_set := upload.benchmark_set):
        raise set_deleted()
    waiting = Upload.objects.filter(pk=upload.pk, rows_imported=None)
    if waiting.exists():
        with source_of(upload).open() as table, writing(benchmark_set, upload.job_id) as writer:
            # Asked again now that the set is ours: a second click must not append twice.
            if waiting.exists():
                store = _store_outputs if upload.version else _store_rows
                store(upload, benchmark_set, table, writer, progress)
    upload.path.unlink(missing_ok=True)


def _store_outputs(
    upload: Upload, benchmark_set: BenchmarkSet, table: Table, writer: Writer, progress: Progress
) -> None:
    outputs = write_outputs(writer, benchmark_set, source_of(upload), table, progress)
    with writer.step():
        outputs.publish(_version_for_outputs(upload), benchmark_set)
        _record(upload, outputs.file.row_count, progress)
        writer.release()


def _store_rows(
    upload: Upload, benchmark_set: BenchmarkSet, table: Table, writer: Writer, progress: Progress
) -> None:
    needs = Needs(benchmark_set)
    rows = plan(upload, table, needs)
    check_plan(upload, rows, needs)
    digest = rows.digest() if rows.replaces else ""
    passes = 2 if upload.version_name and with_role(rows.roles, Role.OUTPUT) else 1
    draft = rows.write(writer, lambda share: progress(share / passes))
    outputs = None
    if passes == 2:
        outputs = _output_columns(upload, rows, writer, lambda share: progress((1 + share) / 2))

    def also() -> None:
        if outputs:
            version = _version_for_outputs(upload)
            if not version.pk:
                save_logged(version, upload.user)
            outputs.publish(version, benchmark_set)
        _record(upload, draft.count, progress)

    draft.publish(also, digest=digest, is_numbered=rows.is_numbered)


def _output_columns(
    upload: Upload, rows: RowImport, writer: Writer, progress: Progress
) -> OutputDraft:
    """A second pass over the file, joined to the rows that the first has written."""
    join = Join(rows.benchmark_set, rows.benchmark_set.revision + 1, rows.roles)
    outputs = OutputDraft(writer, upload.file_name, join.keys)
    with rows.source.table() as table:
        outputs.fill(rows.source, table, join, progress, rows.first_number)
    version = _version_for_outputs(upload)
    if version.pk and not rows.replaces and (earlier := version.output_file(rows.benchmark_set.pk)):
        outputs.keep(earlier)
    return outputs


def _version_for_outputs(upload: Upload) -> Version:
    """One that does not exist yet is returned unsaved."""
    if upload.version:
        return upload.version
    name = upload.version_name
    version = upload.application.versions.filter(name=name).first()
    if version and version.kind != Version.Kind.UPLOADED:
        raise ImportRefused(
            _("The version “%(name)s” is not an uploaded one; choose another name for the outputs.")
            % {"name": name}
        )
    return version or Version(application=upload.application, name=name, kind=Version.Kind.UPLOADED)


def _record(upload: Upload, count: int, progress: Progress) -> None:
    progress(1)  # Raises if the job was stopped, which undoes the publishing around it.
    upload.rows_imported = count
    Upload.objects.filter(pk=upload.pk).update(rows_imported=count)
