from django.apps import AppConfig
from django.utils.translation import gettext_lazy


class RunsConfig(AppConfig):
    name = "runs"
    verbose_name = gettext_lazy("Runs")
