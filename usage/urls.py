from django.urls import path

from usage import views

app_name = "usage"
urlpatterns = [
    path("runs/<int:run_id>/usage/settings/", views.usage_settings, name="settings"),
    path("runs/<int:run_id>/usage/settings/try/", views.try_settings, name="try_settings"),
    path("runs/<int:run_id>/usage/progress/", views.progress, name="progress"),
    path("runs/<int:run_id>/usage/<int:version_id>/", views.rows, name="rows"),
    path("runs/<int:run_id>/usage/<int:version_id>.<slug:suffix>", views.rows, name="export"),
]
