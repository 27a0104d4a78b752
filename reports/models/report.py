from django.db import models
from django.utils.translation import gettext_lazy as _

from runs.models import Run


class Report(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, related_name="report")

    class Meta:
        verbose_name = _("run report")
        default_permissions = ("view",)
        permissions = [("review", "Can mark cases and sign off versions")]

    def __str__(self) -> str:
        return str(self.run)
