import json

from reports.result import result_of
from tests.api.calling import all_items, error_of
from tests.reports.scenes import finish, finished_run, paired


def test_the_result_is_the_command_lines_and_the_report_gives_reasons(as_reviewer):
    run = finished_run({"v1": "++++", "v2": "+--+"})
    result = as_reviewer.get(f"/api/runs/{run.pk}/result").json()
    assert result == json.loads(result_of(run).model_dump_json())
    report = as_reviewer.get(f"/api/runs/{run.pk}/report").json()
    assert [each["verdict"] for each in report["versions"]] == ["pass", "fail"]
    assert report["versions"][1]["sentence"].startswith("v2 fails")
    cost = as_reviewer.get(f"/api/runs/{run.pk}/usage").json()["versions"][0]["cost"]
    assert (cost["amount"], cost["gap"]) == (None, "no-record")


def test_paging_gives_each_case_once_and_filters_hold_across_pages(as_reviewer):
    run = finished_run({"v1": "+-+-+", "v2": "--!+-"}, "exact_match", "contains")
    cases = f"/api/runs/{run.pk}/cases"
    for limit in (1, 5, 7, 20):
        found = all_items(as_reviewer, f"{cases}?limit={limit}")
        assert len(found) == len({(c["version"], c["metric"], c["id"]) for c in found}) == 20
    wrong = all_items(as_reviewer, f"{cases}?limit=2&show=incorrect&version=v2&metric=contains")
    assert [(case["id"], case["success"]) for case in wrong] == [(n, False) for n in "125"]
    assert wrong[0]["row"]["query"] == "question 0"
    errors = all_items(as_reviewer, f"{cases}?show=errors")
    assert [(case["score"], bool(case["error"])) for case in errors] == [(None, True)] * 2
    error_of(as_reviewer.get(f"{cases}?version=v3"), 404)
    exported = as_reviewer.get(f"/api/runs/{run.pk}/export?format=jsonl").getvalue()
    assert len(exported.splitlines()) == 20


def test_versions_are_compared_either_way_round_and_across_runs(as_reviewer):
    run = finished_run(paired(only_a=17, only_b=13, both_correct=2, errored=1))
    later = finish(run.criteria)

    def compared(query):
        return as_reviewer.get(f"/api/runs/{run.pk}/comparison?{query}")

    (group,) = compared("a=v1&b=v2").json()
    assert group["sentence"] == "v2 loses 17 cases and gains 13: this could be chance (p = 0.58)."
    assert result_of(run).comparisons[0].model_dump().items() <= group["metrics"][0].items()
    assert compared("a=v2&b=v1").json()[0]["metrics"][0]["only_a"] == 13
    assert compared(f"a=v1&b=v1&b_run_id={later.pk}").json()[0]["metrics"][0]["both_correct"] == 20
    error_of(compared("a=v1&b=v1"), 422)
    error_of(compared("a=v1&b=v9"), 404)
