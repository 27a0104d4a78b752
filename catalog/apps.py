from django.apps import AppConfig
from django.utils.translation import gettext, gettext_lazy

from catalog.translation import translate_with


class CatalogConfig(AppConfig):
    name = "catalog"
    verbose_name = gettext_lazy("Catalog")

    def ready(self) -> None:
        translate_with(gettext)
