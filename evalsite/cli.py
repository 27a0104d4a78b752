"""The `evalsite` command: Django's, on this project's settings."""

import atexit
import gc
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Collecting finds next to nothing in all that is imported, and slows the start and the exit.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    os.environ["DJANGO_SETTINGS_MODULE"] = "evalsite.settings"
    if sys.argv[1:2] == ["demo"]:
        # Made-up runs stay out of the real site unless the user says where they go.
        os.environ.setdefault("EVALSITE_DATA_DIR", "demo-data")
    execute_from_command_line(["evalsite", *sys.argv[1:]])
