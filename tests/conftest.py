"""A fixed cast around one collection, and the ways in: pages, the API, commands and a browser."""

import gc
import io
import json
import os
import shutil
from pathlib import Path

import pytest
from django.core.cache import caches
from django.core.management import call_command
from django.test import Client
from rest_framework.test import APIClient

from slangq.accounts.credentials import issue_token
from slangq.accounts.models import Role, User
from slangq.cli import collect_garbage_less_often
from tests import factories
from tests.browsing import Visit
from tests.endpoint import MockEndpoint
from tests.processes import Site
from tests.servers import Postgres, Redis, program

SLOW_MARKERS = ("models", "install", "browser")
SLOW_FIXTURES = {"site", "served", "small_disk", "postgres", "redis", "outside_data"}
SLOW_FOLDERS = {"backup", "leaks", "properties"}


def pytest_configure():
    collect_garbage_less_often()  # as every command does


def pytest_collection_finish():
    gc.freeze()  # or every full collection would look through all of torch


def pytest_unconfigure():
    gc.unfreeze()


def pytest_itemcollected(item):
    if item.get_closest_marker("django_db") or {"db", "transactional_db", "site"} & set(item.fixturenames):
        item.add_marker("database")
    has_slow_marker = any(map(item.get_closest_marker, SLOW_MARKERS))
    if has_slow_marker or SLOW_FIXTURES & set(item.fixturenames) or item.path.parent.name in SLOW_FOLDERS:
        item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _fresh_caches():
    for cache in caches.all():
        cache.clear()


@pytest.fixture
def collection(db):
    return factories.collection("queer")


@pytest.fixture
def administrator(db):
    return User.objects.create_superuser("administrator")


@pytest.fixture
def curator(collection):
    return factories.member(collection, Role.CURATOR)


@pytest.fixture
def annotator(collection):
    return factories.member(collection, Role.ANNOTATOR)


@pytest.fixture
def researcher(collection):
    return factories.member(collection, Role.RESEARCHER)


@pytest.fixture
def stranger(db):
    """The curator of another collection."""
    return factories.member(factories.collection("other"), Role.CURATOR, "stranger")


@pytest.fixture
def pages():
    """pages(user) is a test client signed in as that user."""

    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def api():
    """api(user) is an API client with that user's token."""

    def with_token(user):
        client = APIClient()
        client.default_format = "json"
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {issue_token(user, 'tests')[1]}")
        return client

    return with_token


@pytest.fixture
def slangq(db):
    """slangq("lexicon", "import", ...) runs a command in this process; with --json it parses the output."""

    def run(*arguments):
        out = io.StringIO()
        call_command(*map(str, arguments), stdout=out)
        return json.loads(out.getvalue()) if "--json" in arguments else out.getvalue()

    return run


@pytest.fixture
def site(tmp_path):
    """A separate installation, for tests with real processes."""
    with Site(tmp_path / "site") as installation:
        yield installation


@pytest.fixture
def endpoint():
    with MockEndpoint() as server:
        yield server


@pytest.fixture(scope="module")
def postgres():
    """The tests' own server, which they are free to kill."""
    if not program("postgres"):
        pytest.skip("needs PostgreSQL")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    if not program("redis-server"):
        pytest.skip("needs Redis")
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def outside_data():
    """Real files that cannot be shipped with the project."""
    if not os.environ.get("SLANGQ_TEST_DATA"):
        pytest.skip("SLANGQ_TEST_DATA is not set")
    return Path(os.environ["SLANGQ_TEST_DATA"])


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        if not found and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def browser(chromium):
    """browser(base_url, user=None, **context options) is a page. A script or policy error fails the test."""
    visits = []

    def open_page(base_url, user=None, **options):
        visits.append(Visit(chromium, str(base_url), user, **options))
        return visits[-1].page

    yield open_page
    for visit in visits:
        visit.page.context.close()
    assert [error for visit in visits for error in visit.errors] == []
