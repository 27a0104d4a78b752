"""Pages and exports of a served site, on real runs of 10,000 cases and of a million."""

import json
import random
import shutil
import statistics
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
from django.db import connection

from benchmarks.harness import compare, scratch_site, seconds, show
from benchmarks.workers import finish, launch, suite_against
from evalsite import roles
from reports.tally import completion_now, tally
from runs.models import Case, Run
from tests.fixtures import CHROMIUM_FLAGS, logged_in
from tests.usage.scenes import save_settings

SUITE = """
application = "Pages {rows}"
criteria = "Benchmark"
{versions}
[[tasks]]
name = "Questions"
area = "general"
benchmark = "rows.jsonl"
metrics = [
  {{ kind = "exact_match" }},
  {{ kind = "contains" }},
  {{ kind = "contains", name = "support", value = "고객센터" }},
  {{ kind = "regex", pattern = "#[1-9a-f]" }},
  {{ kind = "regex", name = "not c", pattern = "#c", expect = "no_match" }},
]
"""
VERSION = """
[versions.{name}]
url = "{url}/app/{name}"
body = {{ query = "{{{{query}}}}" }}
outputs = {{ response = "answer" }}
concurrency = 32
tokens = {{ input = "usage.prompt_tokens", output = "usage.completion_tokens" }}
price = {{ input = 2.5, output = 10 }}
"""
CASES_PER_ROW = 10
TOPICS = [
    "대출 금리 한도 상환",
    "카드 분실 재발급 결제",
    "송금 이체 수수료 계좌",
    "예금 만기 해지 이자",
]
REVIEWERS = 20


def made_run(site, rows):
    chance, right_answer = random.Random(0), compare().right_answer
    with (site.folder / "rows.jsonl").open("w") as file:
        for number in range(rows):
            query = f"{' '.join(chance.choices(chance.choice(TOPICS).split(), k=6))} {number}번"
            row = {"query": query, "expected_response": right_answer(query)}
            print(json.dumps(row | {"channel": chance.choice(["앱", "웹", "전화"])}), file=file)
    with compare().standin([]) as url:
        versions = "".join(VERSION.format(name=name, url=url) for name in ("v1", "v2"))
        (site.folder / "pages.toml").write_text(SUITE.format(rows=rows, versions=versions))
        run = launch(site.folder / "pages.toml")
        show(f"running {rows * CASES_PER_ROW:,} cases", f"{seconds(lambda: finish(run)):.1f} s")
    return Run.objects.get(pk=run.pk)


def addresses(run):
    task = run.tasks.get()
    report, results = f"/reports/{run.pk}", f"/runs/{run.pk}/results/{task.pk}"
    middle = task.row_count // 2
    return {
        "summary": f"{report}/",
        "comparison and version detail": f"{report}/area/general/",
        "an open cell": f"{report}/area/general/?cell=only_a",
        "usage": f"{report}/usage/",
        "run list": f"/admin/runs/run/?open={run.pk}",
        "cases, first page": f"{report}/cases/",
        "cases, middle page": f"{report}/cases/?page={middle + middle // 10}",
        "a cell's cases, middle page": f"{report}/cases/?area=general&cell=both_correct"
        f"&page={middle // 4}",
        "cases by score, first page": f"{report}/cases/?sort=score",
        "cases by score, middle page": f"{report}/cases/?sort=score&page={middle}",
        "cases, search": f"{report}/cases/?q=777",
        "results, last page": f"{results}/?page={middle}",
        "results, incorrect": f"{results}/?show=incorrect",
        "results, search": f"{results}/?q=777",
        "usage rows": f"/runs/{run.pk}/usage/{run.versions.first().pk}/",
        "API, result": f"/api/runs/{run.pk}/result",
        "API, comparison": f"/api/runs/{run.pk}/comparison?a=v1&b=v2",
        "API, incorrect cases": f"/api/runs/{run.pk}/cases?show=incorrect",
    }


class Browser:
    def __init__(self, site, role):
        self.site, self.session = site, logged_in(role).cookies["sessionid"].value

    def read(self, path, after_each_megabyte=lambda: None):
        cookie = {"Cookie": f"sessionid={self.session}"}
        with urllib.request.urlopen(
            urllib.request.Request(self.site.url + path, None, cookie)
        ) as r:
            assert "/login/" not in r.url
            while r.read(2**20):
                after_each_megabyte()

    def milliseconds(self, path):
        return 1000 * statistics.median(seconds(lambda: self.read(path)) for _try in range(3))


def _building(run):
    cases = Case.objects.filter(scoring__fetch__run=run).values_list("scoring", "row", "score")
    bare, built = seconds(lambda: list(cases)), seconds(lambda: tally(run, completion_now(run)))
    show("counting for the report", f"{built:.2f} s, {built / bare:.1f}x a bare read")


def _repricing(run):
    staff, version = logged_in(roles.PRICING_ADMINISTRATOR), run.versions.first()
    staff.defaults["HTTP_HOST"] = "localhost"
    changes = {"input_tokens_path": "usage.total_tokens"}
    saved = seconds(lambda: save_settings(staff, run, version, **changes))
    done = seconds(lambda: finish(run))
    assert run.versions.first().input_tokens_path == changes["input_tokens_path"]
    show("counting one version's tokens again", f"saved in {saved:.1f} s, done in {done:.1f} s")


def _export(browser, command, run):
    web, sizes = psutil.Process(command.pid).children()[0], []

    def note_memory():
        sizes.append(web.memory_info().rss / 2**20)

    taken = seconds(lambda: browser.read(f"/runs/{run.pk}/results.csv", note_memory))
    memory = f"server from {sizes[0]:.0f} to at most {max(sizes):.0f} MB"
    show("exporting every case", f"{taken:.0f} s, {len(sizes)} MB, {memory}")


def _first_load(browser, run):
    from playwright.sync_api import sync_playwright

    sizes = """() => ['navigation', 'resource'].flatMap(kind => performance.getEntriesByType(kind))
        .reduce((sum, entry) => sum + entry.transferSize, 0)"""
    pages, url = list(addresses(run).items())[:2], browser.site.url
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        for name, path in pages:
            page = chromium.new_page()
            page.context.add_cookies([{"name": "sessionid", "value": browser.session, "url": url}])
            page.goto(url + path, wait_until="networkidle")
            show(f"first load: {name}", f"{page.evaluate(sizes) / 1000:.0f} KB")


def _reviewers_during_a_run(site, run):
    browsers = [Browser(site, roles.REVIEWER) for _reviewer in range(REVIEWERS)]
    paths = [path for path in addresses(run).values() if not path.startswith("/admin")]
    times, errors, is_running = [], [], [True]

    def browse(browser):
        chance = random.Random(browser.session)
        while is_running:
            try:
                times.append(seconds(lambda: browser.read(chance.choice(paths))))
            except OSError as error:
                errors.append(error)

    with suite_against(site, 2000, "--latency-ms", "100") as (_url, suite):
        busy = launch(suite)
        with ThreadPoolExecutor(REVIEWERS) as pool:
            browsing = [pool.submit(browse, browser) for browser in browsers]
            try:
                finish(busy)
            finally:
                is_running.clear()
    for each in browsing:
        each.result()
    locked = site.started[0].log.read_text().count("is locked")
    figure = f"{len(times)} pages, median {statistics.median(times):.2f} s, {len(errors)} errors"
    show(f"{REVIEWERS} reviewers, never pausing, during a run", f"{figure}, {locked} locks")


def measure(cases):
    show("database", connection.vendor)
    with scratch_site() as site:
        command, browser = site.serve(), Browser(site, roles.OPERATOR)
        small = made_run(site, 10_000 // CASES_PER_ROW)
        before = {name: browser.milliseconds(path) for name, path in addresses(small).items()}
        large = made_run(site, cases // CASES_PER_ROW)
        for name, path in addresses(large).items():
            show(name, f"{before[name]:5.0f} ms, then {browser.milliseconds(path):5.0f} ms")
        _building(large)
        _repricing(large)
        _export(browser, command, large)
        _first_load(browser, large)
        _reviewers_during_a_run(site, small)
