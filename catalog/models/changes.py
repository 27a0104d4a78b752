from django.db import models
from django.utils.translation import gettext_lazy as _


class Change(models.Model):
    """One edit to a limit, a price or a connection. Names are text, so they outlive deletion."""

    created_at = models.DateTimeField(_("when"), auto_now_add=True)
    # Blank for the command line.
    username = models.CharField(_("who"), max_length=150, blank=True)
    model = models.CharField(_("kind"), max_length=100)
    object_id = models.PositiveBigIntegerField()
    object_name = models.TextField(_("name"))
    field = models.CharField(_("field"), max_length=100)
    before = models.TextField(_("before"), blank=True)
    after = models.TextField(_("after"), blank=True)

    class Meta:
        verbose_name = _("change")
        verbose_name_plural = _("change log")
        ordering = ["-id"]
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.object_name}: {self.field}"
