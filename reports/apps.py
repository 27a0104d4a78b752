from django.apps import AppConfig


class ReportsConfig(AppConfig):
    name = "reports"

    def ready(self) -> None:
        from reports.build import note_completion
        from runs.signals import run_completed

        run_completed.connect(note_completion)
