from django.urls import path

from reports.views import analysis, cases, group, overview, review, trend, workbook

app_name = "reports"
urlpatterns = [
    path("", overview.dashboard, name="dashboard"),
    path("reports/", overview.index, name="index"),
    path("reports/<int:run_id>/", overview.summary, name="summary"),
    path("reports/<int:run_id>/area/<slug:area>/", group.group_tab, name="group"),
    path("reports/<int:run_id>/cases/", cases.cases, name="cases"),
    path("reports/<int:run_id>/usage/", overview.usage, name="usage"),
    path("reports/<int:run_id>/run/", overview.run_detail, name="run_detail"),
    path("reports/<int:run_id>/criteria/", overview.criteria_detail, name="criteria_detail"),
    path("reports/<int:run_id>/revisions/", overview.revisions, name="revisions"),
    path("reports/<int:run_id>/revisions/<int:number>/sign/", review.sign, name="sign_off"),
    path("reports/<int:run_id>/metrics/<int:metric_id>/", review.metric, name="metric"),
    path("reports/<int:run_id>/trend/", trend.trend, name="trend"),
    path("reports/<int:run_id>/report.xlsx", workbook.workbook, name="workbook"),
    path("marks/<int:scoring_id>/<int:row_id>/", review.mark, name="mark"),
    path("reports/<int:run_id>/state/", overview.state, name="state"),
    path("reports/<int:run_id>/retry/", overview.retry, name="retry"),
    path("reports/<int:run_id>/analysis/<int:job_id>/", analysis.state, name="analysis_state"),
    path("reports/<int:run_id>/analysis/retry/", analysis.retry, name="analysis_retry"),
]
