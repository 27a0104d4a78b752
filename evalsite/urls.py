from django.contrib import admin
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from evalsite.health import health
from evalsite.passwords import OwnPasswordView

admin.autodiscover()

urlpatterns = [
    path("health/", health, name="health"),
    path("login/", auth_views.LoginView.as_view(), name="login"),
    path("logout/", auth_views.LogoutView.as_view(), name="logout"),
    path("password/", OwnPasswordView.as_view(), name="password_change"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("admin/", admin.site.urls),
    path("api/", include("evalsite.api.urls")),
    path("", include("runs.urls")),
    path("", include("usage.urls")),
    path("", include("reports.urls")),
]
