from catalog.models import Criteria, Metric, SubGroup
from tests.criteria.pages import submit, url


def defaults():
    return [each.name for each in Criteria.objects.filter(is_default=True)]


def test_an_application_always_has_exactly_one_default(operator, criteria):
    submit(operator, url("criteria_add"), {"name": "Nightly"})
    nightly = Criteria.objects.get(name="Nightly")
    assert defaults() == ["Pre-release"]
    operator.post(url("criteria_default", nightly))
    assert defaults() == ["Nightly"]
    operator.post(url("criteria_delete", nightly), {"post": "yes"})
    assert defaults() == ["Pre-release"]
    operator.post(url("criteria_delete", criteria), {"post": "yes"})
    assert defaults() == ["Pre-release"]


def test_a_criteria_is_renamed_unless_the_name_is_taken(operator, criteria):
    Criteria.objects.create(application=criteria.application, name="Nightly")
    address = url("criteria_rename", criteria)
    assert submit(operator, address, {"name": "Nightly"}).text.count("already") == 1
    submit(operator, address, {"name": "Weekly"})
    assert defaults() == ["Weekly"]


def test_a_duplicate_has_its_own_tasks_and_metrics_and_shares_the_sets(operator, task):
    task.sub_group = SubGroup.objects.create(criteria=task.criteria, area="general", name="FAQ")
    task.save()
    Metric.objects.update(max_failure_rate=3)
    for _time in range(2):
        operator.post(url("criteria_duplicate", task.criteria))
    copied = Criteria.objects.get(name="Copy of Pre-release (2)").tasks.get()
    assert copied.sub_group.criteria == copied.criteria != task.criteria
    assert (copied.benchmark_set, copied.metrics.get().max_failure_rate) == (task.benchmark_set, 3)
    assert (task.metrics.count(), defaults()) == (1, ["Pre-release"])
