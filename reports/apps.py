from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        from catalog.signals import metadata_changed
        from reports.breakdowns.asking import note_revision
        from reports.breakdowns.stored import note_metadata_change
        from reports.build import note_completion
        from reports.signals import revision_ready
        from runs.signals import run_completed

        run_completed.connect(note_completion)
        revision_ready.connect(note_revision)
        metadata_changed.connect(note_metadata_change)
