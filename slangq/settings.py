"""Settings. The defaults are the production ones; docs/deployment.md lists the variables."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from django.utils.csp import CSP

from slangq.hosting import environment
from slangq.hosting.data_directory import last_address, prepare_directory, private_file, stored_secret
from slangq.hosting.environment import ESCAPED, setting

django_stubs_ext.monkeypatch()

DATA_DIR = prepare_directory()
PACKAGE_DIR = Path(__file__).parent
# The wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSET_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

SECRET_KEY = os.environ.get("SLANGQ_SECRET_KEY") or stored_secret(DATA_DIR)
DEBUG = setting("SLANGQ_DEBUG", False, environment.yes_or_no, "be yes or no")

# Address

PORT = setting("SLANGQ_PORT", 8000, environment.port, "be a number from 1 to 65535")
PUBLIC_URL = setting(
    "SLANGQ_PUBLIC_URL", "", environment.site_address, "look like https://slang.example.org, with no path"
)
OWN_URL = PUBLIC_URL or f"http://127.0.0.1:{PORT}"
# What links start with.
SITE_URL = PUBLIC_URL or last_address(DATA_DIR) or OWN_URL
ALLOWED_HOSTS = ["127.0.0.1", "localhost", urlsplit(OWN_URL).hostname]
CSRF_TRUSTED_ORIGINS = [OWN_URL]
# Only `slangq demo` sets this, to the directory of its own that it uses.
IS_DEMO = not PUBLIC_URL and os.environ.get("SLANGQ_DEMO_DIR") == str(DATA_DIR)

SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = OWN_URL.startswith("https://")
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if SECURE_SSL_REDIRECT else 0
SECURE_REDIRECT_EXEMPT = [r"^health/$"]

SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF],
    "img-src": [CSP.SELF],
    "connect-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

# Django

INSTALLED_APPS = [
    "evaluation",
    "annotation",
    "slangq.inference",
    "slangq.jobs",
    "slangq.accounts",
    "slangq",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "slangq.web.middleware.private_by_default",
    "slangq.web.page_language.PageLanguage",
    "slangq.web.middleware.refuse_nul",
    "slangq.web.repeats.AnswerRepeats",  # outside the session and CSRF, whose cookies it repeats too
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "slangq.web.middleware.SignInFirst",
    "slangq.web.kept_files.restore_kept_files",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "slangq.web.middleware.ExplainErrors",
]

ROOT_URLCONF = "slangq.urls"
FORM_RENDERER = "slangq.web.forms.Renderer"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSET_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "slangq.web.navigation.navigation",
                "evaluation.web.demo.role_switcher",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "slangq.templatetags.controls",
                "slangq.templatetags.figures",
                "slangq.templatetags.languages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSET_DIR / "static"]
WHITENOISE_USE_FINDERS = True

MEDIA_ROOT = DATA_DIR / "uploads"
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "tmp"
FILE_UPLOAD_PERMISSIONS = 0o600
LARGEST_UPLOAD = int(
    setting("SLANGQ_LARGEST_UPLOAD_MB", 4096.0, environment.positive, "be a number above 0") * 2**20
)
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

IN_MEMORY = "django.core.cache.backends.locmem.LocMemCache"
CACHES = {
    "default": {"BACKEND": IN_MEMORY},
    # Apart and roomy, or a flood of other attempts would push out the counter that matters.
    "throttles": {"BACKEND": IN_MEMORY, "LOCATION": "throttles", "OPTIONS": {"MAX_ENTRIES": 200_000}},
}

LANGUAGE_CODE = "en-gb"
LANGUAGE_COOKIE_NAME = "language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
TRANSLATIONS_DIR = DATA_DIR / "translations"
TIME_ZONE = setting("SLANGQ_TIME_ZONE", "UTC", environment.time_zone, "be a name like Europe/London")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "default": {
            "class": "logging.Formatter" if DEBUG else "slangq.hosting.logs.TextFreeFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "default"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}

# Accounts

AUTH_USER_MODEL = "accounts.User"
SESSION_ENGINE = "slangq.accounts.sessions"
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS: list[dict[str, Any]] = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]

_mail: dict[str, Any] = setting(
    "EMAIL_URL", {}, environment.mail_server, f"look like smtp+tls://user:password@host:587{ESCAPED}"
)
SENDS_EMAIL = bool(_mail)
MAILERS = {"default": _mail or {"BACKEND": "django.core.mail.backends.dummy.EmailBackend"}}
SILENCED_SYSTEM_CHECKS = [] if _mail else ["mail.E001"]  # a site may do without e-mail
DEFAULT_FROM_EMAIL = setting(
    "SLANGQ_FROM_EMAIL", f"slangq@{urlsplit(SITE_URL).hostname}", environment.sender, "be an e-mail address"
)

# Database

DATABASE: dict[str, Any] = setting(
    "DATABASE_URL", {}, environment.database, f"look like postgres://user:password@host/name{ESCAPED}"
) or {"ENGINE": "django.db.backends.sqlite3", "NAME": private_file(DATA_DIR / "slangq.sqlite3")}
if DATABASE["ENGINE"] == "django.db.backends.sqlite3":
    DATABASE["OPTIONS"] = {
        # A deferred transaction that starts to write fails at once, where an immediate one waits its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # secure_delete overwrites what a takedown deletes.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
    # A connection reads the planner's statistics only when it opens.
    DATABASE["CONN_MAX_AGE"] = 5
else:
    DATABASE["OPTIONS"] = {
        # Without these two, a server that vanishes would hold its callers for a quarter of an hour.
        "connect_timeout": 5,
        "keepalives_idle": 30,
        "prepare_threshold": 5,  # applies to the queries of slangq/db/sql.py alone
    } | DATABASE.get("OPTIONS", {})
DATABASES = {"default": {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True} | DATABASE}

# What each layer offers to those below it: see slangq/registry.py.

REGISTRIES = {
    "JOBS": [
        "annotation.corpus.duplicates",
        "annotation.corpus.jobs",
        "annotation.corpus.prefilter",
        "annotation.corpus.scenarios",
        "annotation.corpus.statistics",
        "annotation.discovery.drafting",
        "annotation.discovery.jobs",
        "annotation.discovery.kept_text",
        "annotation.labelling.files.importing",
        "annotation.labelling.learning.jobs",
        "annotation.labelling.meanings.groups",
        "annotation.labelling.rounds.after_reading",
        "annotation.labelling.rounds.filling",
        "annotation.lexicon.alternatives",
        "annotation.lexicon.file_import",
        "annotation.lexicon.merging",
        "annotation.releases.adoption",
        "annotation.releases.building",
        "annotation.workflows.collection_deletion",
        "annotation.workflows.undoing",
        "evaluation.runs.jobs",
        "slangq.inference.jobs",
    ],
    "QUESTIONNAIRES": [
        "annotation.labelling.questionnaires.usages",
        "annotation.labelling.questionnaires.entries",
        "evaluation.review.questionnaires",
    ],
    "LABEL_LISTENERS": ["annotation.workflows.label_changes"],
    "RIGHTS_LISTENERS": ["annotation.workflows.sources"],
    "UPGRADE_LISTENERS": ["annotation.workflows.upgrading"],
    "WITHDRAWAL_LISTENERS": ["evaluation.workflows.withdrawals"],
    "QUOTING_PLACES": ["annotation.releases.prose", "evaluation.workflows.withdrawals"],
    "DELETION_LISTENERS": ["annotation.discovery.jobs", "evaluation.workflows.deleting"],
    "RELEASE_WITHDRAWAL_LISTENERS": ["evaluation.workflows.releases"],
    "DRAFT_DELETION_LISTENERS": ["evaluation.workflows.releases"],
    "CARRIED_OVER": ["annotation.workflows.restoring", "annotation.workflows.restored_access"],
    "CHORES": ["annotation.workflows.learning"],
    "TASKS": ["evaluation.tasks"],
    "PRESETS": ["evaluation.presets"],
}

# Jobs

JOB_LEASE_SECONDS = setting("SLANGQ_JOB_LEASE_SECONDS", 20.0, environment.positive, "be a number above 0")

CELERY_BROKER_URL = setting(
    "CELERY_BROKER_URL",
    "filesystem://localhost",
    environment.broker,
    f"look like redis://host:6379/0{ESCAPED}",
)
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {"socket_timeout": 10, "socket_connect_timeout": 2}
if CELERY_BROKER_URL.startswith("filesystem://"):
    CELERY_BROKER_TRANSPORT = "slangq.jobs.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(DATA_DIR / "broker"),
        "data_folder_out": str(DATA_DIR / "broker"),
        "polling_interval": 0.1,
    }
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # in memory: no schedule file for a kill to damage
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "slangq.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "slangq.api.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "slangq.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "slangq.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "slangq.api.errors.explain",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "slangq",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": r"/api/v1(/collections/\{collection\})?",
    "COMPONENT_SPLIT_REQUEST": True,
    # Enums stay inline: many models have a `status` or a `kind`, and shared names would collide.
    "POSTPROCESSING_HOOKS": [],
}
