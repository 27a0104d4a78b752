import pytest

from catalog.imports.edits import edit_row
from catalog.models import Metric, Module
from tests import factories
from tests.reports import scenes

pytestmark = pytest.mark.django_db(transaction=True)


def tab(client, run, area="general", **parameters):
    return client.get(f"/reports/{run.pk}/area/{area}/", parameters)


def cells(client, run, a, b, *names):
    urls = (scenes.cases_url(run, area="general", a=a, b=b, cell=name) for name in names)
    return [sorted(scenes.listed(client, url)) for url in urls]


def test_each_cell_lists_its_own_cases_either_way_round(reviewer):
    run = scenes.finished_run({"v1": "++-+-+!!", "v2": "--++-!-!"})
    v1, v2 = scenes.version_ids(run)
    names = ("only_a", "only_b", "both_correct", "both_incorrect", "conflicting", "errored")
    rest = [[4], [5], [1, 2, 3], [6, 7, 8]]
    assert cells(reviewer, run, v1, v2, *names) == [[1, 2], [3], *rest]
    assert cells(reviewer, run, v2, v1, *names) == [[3], [1, 2], *rest]


def test_a_card_has_both_outputs_their_difference_and_the_differing_words(reviewer):
    response = tab(reviewer, scenes.finished_run({"v1": "+", "v2": "-"}), cell="only_a")
    assert b"<mark>answer</mark> 0" in response.content
    assert b"<mark>wrong</mark> 0" in response.content
    assert "A − B = +1.00" in scenes.text_of(response)


def test_a_and_b_are_never_the_same(reviewer):
    run = scenes.finished_run({"v1": "+", "v2": "-"})
    for version in scenes.version_ids(run):
        comparison = tab(reviewer, run, a=version, b=version).context["comparison"]
        assert comparison.a.version.pk == version != comparison.b.version.pk


def test_chance_is_corrected_across_metrics(reviewer):
    alone = scenes.finished_run(scenes.paired(6))
    among = scenes.finished_run(scenes.paired(6), "exact_match", "contains")
    assert "unlikely to be chance (p = 0.031)" in scenes.text_of(tab(reviewer, alone))
    assert (
        "v2 loses 12 cases and gains 0: on every metric this could be chance (lowest p = 0.063)."
        in scenes.text_of(tab(reviewer, among))
    )


def test_a_loss_on_one_metric_is_not_hidden_by_gains_on_another(reviewer):
    criteria = factories.criteria()
    scenes.add_task(criteria, scenes.paired(only_a=10), "exact_match")
    scenes.add_task(criteria, scenes.paired(only_b=12), "contains")
    assert (
        "It is worse, beyond chance, on exact_match (p = 0.0020). "
        "It is better, beyond chance, on contains (p = 9.77e-4)."
    ) in scenes.text_of(tab(reviewer, scenes.finish(criteria)))


def test_a_metric_card_names_the_leader_and_ranks_all_versions(reviewer):
    run = scenes.finished_run({"v1": "+---", "v2": "-++-", "v3": "++--", "v4": "++++"})
    response = tab(reviewer, run)
    (metric,) = response.context["comparison"].metrics
    ranking = [(rank, result.version.name) for rank, result in metric.ranking]
    assert ranking == [(1, "v4"), (2, "v2"), (2, "v3"), (4, "v1")]
    assert "v2 leads, with 2 cases won" in scenes.text_of(response)
    _v1, v2, v3, _v4 = scenes.version_ids(run)
    assert "A tie" in scenes.text_of(tab(reviewer, run, a=v2, b=v3))


def test_each_module_has_its_own_versions(reviewer):
    criteria = factories.criteria()
    for name in ("Router", "Retriever"):
        module = Module.objects.create(application=criteria.application, name=name)
        scenes.add_task(
            criteria, {f"{name} 1": "+", f"{name} 2": "-"}, area="module", module=module
        )
    run = scenes.finish(criteria)
    assert "Router 2 loses 1 case" in scenes.text_of(tab(reviewer, run, "module"))
    assert "Retriever 2 loses" in scenes.text_of(tab(reviewer, run, "module", module="Retriever"))


def test_across_runs_only_unchanged_rows_and_metrics_pair(reviewer):
    criteria = factories.criteria()
    task = scenes.add_task(criteria, {"old": "++-+", "new": "+-++"}, "exact_match", "contains")
    earlier = scenes.finish(criteria)
    rows = task.benchmark_set
    edit_row(rows, rows.current_rows().get(key="4"), {"expected_response": "something else"})
    for text in ("another", "answer 1"):  # The same content again, in a new row.
        rows.refresh_from_db()
        edit_row(rows, rows.current_rows().get(key="2"), {"expected_response": text})
    Metric.objects.filter(kind="contains").update(options={"value": "answer"})
    run = scenes.finish(criteria)
    old, new = scenes.version_ids(earlier)[0], scenes.version_ids(run)[1]
    assert f"old ({earlier.name})" in scenes.text_of(tab(reviewer, run))
    names, unpaired = ("only_a", "only_b", "both_correct", "unpaired"), [1, 2, 3, 4, 4]
    assert cells(reviewer, run, old, new, *names) == [[2], [3], [1], unpaired]
    assert cells(reviewer, run, new, old, *names) == [[3], [2], [1], unpaired]
    response = tab(reviewer, run, a=new, b=old, cell="only_b")
    (card,) = response.context["cards"]
    assert [side.case.outputs["response"] for side in card.sides] == ["wrong 1", "answer 1"]
    assert "Unpaired in the other run: 5." in scenes.text_of(response)
