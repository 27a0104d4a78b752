import pytest

from catalog.models import Module, SubGroup, Task
from tests import factories
from tests.criteria.pages import submit, url


@pytest.fixture
def questions(criteria):
    return factories.benchmark_set(criteria.application, factories.questions(2))


def test_a_task_made_from_a_set_needs_only_save_to_have_a_metric(operator, criteria, questions):
    submit(operator, url("task_add", criteria=criteria, benchmark_set=questions, area=""))
    task = criteria.tasks.get()
    assert (task.name, task.area, task.metrics.get().kind) == (questions.name, "general", "rouge_l")


def test_with_every_recommendation_unticked_the_next_step_is_a_metric(operator, questions):
    response = submit(operator, url("task_add", benchmark_set=questions), {"metrics": []})
    assert response.url == url("metric_add", task=Task.objects.get(metrics=None))


def test_another_applications_sets_modules_and_sub_groups_are_refused(operator, questions):
    other = factories.criteria()
    foreign = {
        "benchmark_set": factories.benchmark_set(other.application, factories.questions(1)).pk,
        "module": Module.objects.create(application=other.application, name="Router").pk,
        "sub_group": SubGroup.objects.create(criteria=other, area="general", name="FAQ").pk,
    }
    response = submit(operator, url("task_add", benchmark_set=questions), foreign)
    assert set(response.context["form"].errors) == set(foreign)
    assert not Task.objects.exists()


def test_a_module_task_needs_a_module_and_loses_it_in_another_area(operator, task):
    address = url("task_change", task)
    assert "Choose the module" in submit(operator, address, {"area": "module"}).text
    module = Module.objects.create(application=task.criteria.application, name="Router")
    submit(operator, address, {"area": "module", "module": module.pk})
    assert Task.objects.get().module == module
    submit(operator, address, {"area": "policy"})
    assert Task.objects.values_list("area", "module").get() == ("policy", None)


def test_a_sub_group_takes_its_tasks_to_another_area_and_leaves_them_when_deleted(operator, task):
    submit(operator, url("subgroup_add", criteria=task.criteria, area="general"), {"name": "FAQ"})
    sub_group = SubGroup.objects.get()
    wrong = {"sub_group": sub_group.pk, "area": "safety"}
    assert "in another area" in submit(operator, url("task_change", task), wrong).text
    submit(operator, url("task_change", task), {"sub_group": sub_group.pk})
    submit(operator, url("subgroup_change", sub_group), {"area": "policy"})
    operator.post(url("subgroup_delete", sub_group), {"post": "yes"})
    assert Task.objects.values_list("area", "sub_group").get() == ("policy", None)
