from django.apps import AppConfig
from django.db.models.signals import post_delete


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        from catalog.signals import metadata_changed
        from reports.breakdowns.asking import note_revision
        from reports.breakdowns.stored import note_metadata_change
        from reports.build import note_completion
        from reports.review.jobs import note_reading_deleted
        from reports.review.marks import drop_outdated_marks
        from reports.signals import revision_ready
        from reports.webhook import note_end, note_refusal
        from runs.signals import run_completed, run_paused, start_refused

        run_completed.connect(note_completion)
        run_completed.connect(drop_outdated_marks)
        run_completed.connect(note_end)
        run_paused.connect(note_end)
        start_refused.connect(note_refusal)
        revision_ready.connect(note_revision)
        metadata_changed.connect(note_metadata_change)
        post_delete.connect(note_reading_deleted, self.get_model("LabelReading"))
