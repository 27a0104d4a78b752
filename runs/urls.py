from django.urls import path

from runs import views

app_name = "runs"
urlpatterns = [
    path("runs/<int:run_id>/results/", views.tasks, name="results"),
    path("runs/<int:run_id>/results.<slug:suffix>", views.export_run, name="export"),
    path("runs/<int:run_id>/results/<int:task_id>/", views.rows, name="task"),
    path(
        "runs/<int:run_id>/results/<int:task_id>.<slug:suffix>",
        views.export_rows,
        name="export_task",
    ),
]
