"""Import a 200 MB CSV through a served site, and compare it with a bare `csv.reader` pass.

    python benchmarks/import_csv.py [--megabytes 200] [--row-bytes 1000]

The file goes through the upload page, its preview and the background job. Meanwhile the script
keeps opening the rows of another set and saving its settings. Set DATABASE_URL to an empty
PostgreSQL database to measure that instead of SQLite.
"""

import argparse
import csv
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path
from urllib.parse import urlencode

import psutil

TIMES_THE_BARE_PASS = 15
MEMORY_LIMIT_MB = 300
WORDS = [
    "계좌",
    "이체",
    "한도는",
    "얼마인가요?",
    "card,",
    '"fee"',
    "balance",
    "limit",
    "2024",
    "rate",
]
MB = 2**20


def write_file(path: Path, megabytes: int, row_bytes: int) -> int:
    """Korean and English text with commas and quotes, in five columns."""
    chance = random.Random(0)
    word_bytes = statistics.mean(len(word.encode()) + 1 for word in WORDS)

    def texts(share: float) -> list[str]:
        count = max(1, round(row_bytes * share / word_bytes))
        return [" ".join(chance.choices(WORDS, k=count)) for _ in range(997)]

    queries, answers, contexts = texts(0.15), texts(0.25), texts(0.5)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer, rows = csv.writer(file), 0
        writer.writerow(["id", "query", "expected_response", "reference_context", "topic"])
        while rows % 20 or file.tell() < megabytes * MB - 40 * row_bytes:
            rows += 1
            cells = [chance.choice(column) for column in (queries, answers, contexts, WORDS)]
            writer.writerow([rows, *cells])
    return rows


def bare_pass(path: Path) -> tuple[float, float]:
    """Seconds on the clock and of CPU."""
    started, cpu = time.perf_counter(), time.process_time()
    with path.open(encoding="utf-8", newline="") as file:
        for _row in csv.reader(file):
            pass
    return time.perf_counter() - started, time.process_time() - cpu


@contextmanager
def served(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    log = folder / "serve.log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "evalsite", "serve", "--port", "0"]
        site = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
    try:
        while not (address := re.search(r"http://[\d.:]+", log.read_text())):
            if site.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.1)
        yield address[0], psutil.Process(site.pid)
    finally:
        site.terminate()
        site.wait()


class Browser:
    def __init__(self, address: str) -> None:
        from django.contrib.auth.models import User
        from django.test import Client

        login, token = Client(), "x" * 32
        login.force_login(User.objects.create_superuser("benchmark"))
        cookies = f"sessionid={login.cookies['sessionid'].value}; csrftoken={token}"
        self.host = address.removeprefix("http://")
        self.headers = {"Cookie": cookies, "X-CSRFToken": token}

    def request(self, page: str, body: Iterable[bytes] | None = None, kind: str = "") -> str:
        """Returns where a form leads."""
        with closing(HTTPConnection(self.host, timeout=300)) as connection:
            headers = self.headers | ({"Content-Type": kind} if body else {})
            connection.request("POST" if body else "GET", page, body, headers)
            response = connection.getresponse()
            response.read()
        if response.status != (302 if body else 200):
            sys.exit(f"{page} answered {response.status}")
        return response.getheader("Location", "")

    def timed(self, page: str, form: dict[str, str] | None = None) -> float:
        started = time.perf_counter()
        body = [urlencode(form).encode()] if form else None
        self.request(page, body, "application/x-www-form-urlencoded")
        return time.perf_counter() - started

    def upload(self, page: str, application_id: int, path: Path) -> str:
        part = "--edge\r\nContent-Disposition: form-data; name="
        start = (
            f'{part}"application"\r\n\r\n{application_id}\r\n{part}"file"; filename="{path.name}"'
        )
        with path.open("rb") as file:
            content = iter(lambda: file.read(MB), b"")
            body = chain([f"{start}\r\n\r\n".encode()], content, [b"\r\n--edge--\r\n"])
            return self.request(page, body, "multipart/form-data; boundary=edge")


def show_latency(label: str, seconds: list[float]) -> None:
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{label}: median {median:.0f} ms, worst {worst:.0f} ms of {len(seconds)}")


def measure(
    address: str, site: psutil.Process, path: Path, rows: int
) -> tuple[float, float, float]:
    """The import's seconds on the clock, its seconds of CPU, and any process's peak megabytes."""
    from catalog.imports import import_rows
    from catalog.models import Application, BenchmarkSet, Job

    application = Application.objects.create(name="Benchmark")
    other = application.benchmark_sets.create(name="Other")
    (small := path.with_name("small.csv")).write_text("query\n" + "question\n" * 100)
    import_rows(other, small)
    client, pages = Browser(address), "/admin/catalog/benchmarkset/"
    rows_page, settings_page = f"{pages}{other.pk}/change/", f"{pages}{other.pk}/settings/"
    settings = {"name": "Other", "role:query": "input", "new_role": "metadata"}
    show_latency("Page, idle", [client.timed(rows_page) for _ in range(11)][1:])

    started = time.perf_counter()
    preview = client.upload(f"{pages}add/", application.pk, path)
    print(f"Sending: {time.perf_counter() - started:.1f} s")
    print(f"Preview: {client.timed(preview):.1f} s")

    cpu_before = {each.pid: sum(each.cpu_times()[:2]) for each in site.children(recursive=True)}
    started, peak, reads, writes = time.perf_counter(), 0, [], []
    client.timed(preview, {"import": ""})
    while (job := Job.objects.earliest("pk")).is_unfinished:
        reads.append(client.timed(rows_page))
        writes.append(client.timed(settings_page, settings))
        for _ in range(5):
            peak = max(peak, *(each.memory_info().rss for each in site.children(recursive=True)))
            time.sleep(0.05)
    seconds = time.perf_counter() - started
    if job.error or BenchmarkSet.objects.get(name=path.stem).row_count != rows:
        sys.exit(f"The import failed. {job.error}")
    show_latency("Page, meanwhile", reads)
    show_latency("Save, meanwhile", writes)
    # The process that worked hardest is the one that imported.
    cpu = max(
        sum(each.cpu_times()[:2]) - cpu_before.get(each.pid, 0)
        for each in site.children(recursive=True)
    )
    return seconds, cpu, peak / MB


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=200)
    parser.add_argument("--row-bytes", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"EVALSITE_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "evalsite.settings"}
        path = Path(folder) / "large.csv"
        rows = write_file(path, options.megabytes, options.row_bytes)
        print(f"File: {path.stat().st_size / MB:.0f} MB, {rows:,} rows")
        bare, bare_cpu = sorted(bare_pass(path) for _ in range(3))[1]
        with served(Path(folder)) as (address, site):
            import django

            django.setup()
            seconds, cpu, peak = measure(address, site, path, rows)
    print(f"Bare csv.reader: {bare:.1f} s, {bare_cpu:.1f} s of CPU")
    print(f"Import: {seconds:.1f} s, {cpu:.1f} s of CPU")
    print(f"Ratio: {seconds / bare:.1f}, {cpu / bare_cpu:.1f} by CPU (limit {TIMES_THE_BARE_PASS})")
    print(f"Largest process: {peak:.0f} MB (limit {MEMORY_LIMIT_MB})")
    sys.exit(seconds > TIMES_THE_BARE_PASS * bare or peak > MEMORY_LIMIT_MB)


if __name__ == "__main__":
    main()
