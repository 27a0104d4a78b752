"""`evalsite evaluate`, from start-up to the finished report, beside a bare aiohttp floor."""

import sys
from pathlib import Path

from benchmarks.harness import BENCH, compare, show

COMMANDS = {
    "floor": [sys.executable, str(BENCH / "floor.py")],
    "evalsite": [
        str(Path(sys.executable).with_name("evalsite")),
        "evaluate",
        "suite.toml",
        "--json",
    ],
}


def _timed(name, rows, *options, command=None):
    timing = compare().measure(name, command or COMMANDS[name], rows, list(options))
    label = " ".join([f"{name}, {rows:,} rows", *options])
    show(
        label, f"{timing.wall_s:6.1f} s {timing.peak_mb:6.0f} MB {timing.peak_in_flight:4} at once"
    )
    return timing


def beside_peers(ragas_python):
    _timed("floor", 5000)
    ours = _timed("evalsite", 5000)
    if ragas_python:
        ragas = _timed("ragas", 5000, command=[ragas_python, str(BENCH / "peer_ragas.py")])
        show("speed against Ragas", f"{ragas.wall_s / ours.wall_s:.2f}x")


def with_latency():
    for options in (["--latency-ms", "200"], ["--latency-ms", "200", "--tail-sigma", "1"]):
        floor, ours = (_timed(name, 5000, *options) for name in COMMANDS)
        show("time against the floor", f"{ours.wall_s / floor.wall_s:.2f}x")


def at_ten_times_the_rows():
    small, large = _timed("evalsite", 3000), _timed("evalsite", 30_000)
    show("time", f"{large.wall_s / small.wall_s:.1f}x")
    show("memory", f"{large.peak_mb / small.peak_mb:.2f}x")
