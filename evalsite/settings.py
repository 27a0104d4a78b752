"""The one settings module. docs/deployment.md lists the environment variables."""

import os
import socket
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from evalsite.keyfiles import read_or_generate

django_stubs_ext.monkeypatch()


def listed(variable: str) -> list[str]:
    return os.environ.get(variable, "").replace(",", " ").split()


PACKAGE_DIR = Path(__file__).resolve().parent
DATA_DIR = Path(os.environ.get("EVALSITE_DATA_DIR") or "~/.evalsite").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
MEDIA_ROOT = DATA_DIR / "uploads"

SECRET_KEY = os.environ.get("EVALSITE_SECRET_KEY") or read_or_generate(DATA_DIR / "secret.key", 48)
ENCRYPTION_KEYS = (
    listed("EVALSITE_ENCRYPTION_KEYS") or read_or_generate(DATA_DIR / "encryption.key", 32).split()
)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", socket.gethostname()]
ALLOWED_HOSTS += listed("EVALSITE_ALLOWED_HOSTS")

SITE_URL = os.environ.get("EVALSITE_URL", "").rstrip("/")
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CURRENCY = os.environ.get("EVALSITE_CURRENCY", "USD").upper()
RUN_PROCESSES = int(os.environ.get("EVALSITE_RUN_PROCESSES") or min(os.cpu_count() or 1, 4))
LEASE_SECONDS = float(os.environ.get("EVALSITE_LEASE_SECONDS") or 15)

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(os.environ["DATABASE_URL"])
    if os.environ.get("DATABASE_URL")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA_DIR / "evalsite.sqlite3")}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
    # Worker threads and processes cannot open an in-memory test database.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "evalsite.apps.EvalsiteConfig",
    "reports",
    "usage",
    "runs",
    "catalog",
    "unfold.apps.BasicAppConfig",
    "evalsite.apps.SiteAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_q",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "evalsite.middleware.content_security_policy",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "evalsite.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the templates inside the package; a checkout has them beside it.
        "DIRS": [PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
# The API reference's files. As an installed app, django-ninja would slow every command's start.
STATICFILES_DIRS = [Path(str(getattr(find_spec("ninja"), "origin", ""))).with_name("static")]
WHITENOISE_USE_FINDERS = True

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# Not by address alone: behind a proxy, everyone has the same one.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "locked_out.html"
AXES_ENABLE_ADMIN = False
# The log says whose login failed, and from where. Passwords are masked regardless.
AXES_SENSITIVE_PARAMETERS: list[str] = []
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ko", "한국어")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
FORMAT_MODULE_PATH = "evalsite.formats"
TIME_ZONE = os.environ.get("EVALSITE_TIME_ZONE", "UTC")
USE_TZ = True

_A_MONTH = 30 * 24 * 3600
Q_CLUSTER = {
    "name": "evalsite",
    "orm": "default",
    "poll": 0.1,
    "queue_limit": 1,
    # Our leases recover lost work, so django-q2 must not time out, redeliver or recycle it.
    "timeout": _A_MONTH,
    "retry": 2 * _A_MONTH,
    "recycle": 10**9,
    # After downtime a schedule fires once, not once for each time that it missed.
    "catch_up": False,
    "ack_failures": True,
    "save_limit": -1,
    "log_level": "WARNING",
}

UNFOLD = {
    "SITE_TITLE": "Evalsite",
    "SITE_HEADER": "Evalsite",
    "SITE_ICON": f"{STATIC_URL}evalsite/icons/logo.svg",
    "SITE_FAVICONS": [{"rel": "icon", "href": f"{STATIC_URL}evalsite/icons/logo.svg"}],
    "SITE_URL": None,
    "SHOW_LANGUAGES": True,
    "SHOW_HISTORY": False,
    "DASHBOARD_CALLBACK": "evalsite.home.home_context",
    "STYLES": [f"{STATIC_URL}evalsite/admin.css"],
    "COLORS": {
        "primary": {
            "50": "#eff4ff",
            "100": "#dde7fe",
            "200": "#c2d3fd",
            "300": "#9cb7fa",
            "400": "#8aa8f8",
            "500": "#6c8ff2",
            "600": "#3558cf",
            "700": "#2b47ab",
            "800": "#273d8a",
            "900": "#24366d",
            "950": "#182143",
        }
    },
    "SIDEBAR": {"navigation": "evalsite.navigation.sidebar"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        # Says why a form was refused, which is how a proxy's wrong headers show.
        "django.security": {"level": "WARNING"},
        "waitress.queue": {"level": "ERROR"},
        **{
            package: {"level": os.environ.get("EVALSITE_LOG_LEVEL", "INFO").upper()}
            for package in ("evalsite", "reports", "usage", "runs", "catalog")
        },
    },
}
