"""Compiles the translations when the package is built, so that no machine needs gettext."""

from pathlib import Path

import polib
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTranslations(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        for catalog in Path(self.root, "evalsite", "locale").rglob("*.po"):
            polib.pofile(str(catalog)).save_as_mofile(str(catalog.with_suffix(".mo")))
