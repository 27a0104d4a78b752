"""Measure the figures of docs/performance.md. DATABASE_URL moves `workers` and `pages` there.

python -m benchmarks [peers] [latency] [scale] [workers] [pages] [--ragas PYTHON]
"""

import argparse
import os
from tempfile import TemporaryDirectory

import django

PARTS = ("peers", "latency", "scale", "workers", "pages")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--ragas", help="a Python that has Ragas installed")
    parser.add_argument("--cases", type=int, default=1_000_000, help="of the large report")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    with TemporaryDirectory() as folder:
        os.environ |= {"EVALSITE_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "evalsite.settings"}
        os.environ["EVALSITE_LOG_LEVEL"] = "WARNING"
        django.setup()
        from benchmarks import command_line, pages, workers

        measures = {
            "peers": lambda: command_line.beside_peers(options.ragas),
            "latency": command_line.with_latency,
            "scale": command_line.at_ten_times_the_rows,
            "workers": workers.measure,
            "pages": lambda: pages.measure(options.cases),
        }
        for part in options.parts or PARTS:
            print(f"\n{part}")
            measures[part]()


main()
