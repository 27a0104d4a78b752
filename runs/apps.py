from django.apps import AppConfig
from django.db.models.signals import post_delete
from django.utils.translation import gettext_lazy


class RunsConfig(AppConfig):
    name = "runs"
    verbose_name = gettext_lazy("Runs")

    def ready(self) -> None:
        from runs.schedules import remove_timer

        post_delete.connect(remove_timer, sender=self.get_model("RunSchedule"))
