from tests import factories
from tests.api.calling import all_items


def test_the_catalog_is_read_in_pages_and_without_its_secrets(as_operator):
    criteria, _other = factories.criteria(), factories.criteria()
    rows = [row | {"channel": "앱"} for row in factories.questions(5)]
    task = factories.task(criteria, rows, "exact_match")
    version = factories.http_version(criteria, "http://127.0.0.1:1/", input_price="2.50")
    for endpoint in (version, factories.model("http://127.0.0.1:1")):
        endpoint.set_secrets({"Authorization": "very-secret"})
        endpoint.save()
    for path in ("/api/versions", "/api/models"):
        reply = as_operator.get(path)
        assert reply.json()["items"][0]["has_secret"] is True
        assert not any(part in reply.text for part in ("very-secret", "gAAAA"))
    assert all_items(as_operator, "/api/versions?name=v1")[0]["input_price"] == "2.5"
    assert len(all_items(as_operator, "/api/applications?limit=1")) == 2
    (listed,) = all_items(as_operator, f"/api/criteria?application_id={criteria.application_id}")
    (metric,) = as_operator.get(f"/api/criteria/{listed['id']}").json()["tasks"][0]["metrics"]
    assert (metric["pass_score"], metric["max_failure_rate"]) == ("0.5", "10")
    (listed,) = all_items(as_operator, "/api/benchmark-sets")
    assert listed["columns"][-1] == {"name": "channel", "role": "metadata"}
    read = all_items(as_operator, f"/api/benchmark-sets/{task.benchmark_set_id}/rows?limit=2")
    assert read == [{"id": str(n), **row} for n, row in enumerate(rows, 1)]
