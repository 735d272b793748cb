"""What the web server takes from whom, on a site of the test's own."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

import pytest
import requests

from slangq.hosting.data_directory import exclusive
from tests.processes import Site, eventually
from tests.site.test_serve import health

pytestmark = pytest.mark.sqlite

PEOPLE = """
import json
from django.test import Client
from slangq.accounts.credentials import issue_token
from slangq.accounts.models import User
from tests import factories
people = {"curator": factories.member(factories.collection("queer"), "curator")}
people["plain"] = User.objects.create_user("plain")
headers = {"nobody": "Cookie: sessionid=unknown"}
for name, user in people.items():
    client = Client()
    client.force_login(user)
    headers[name] = "Cookie: sessionid=" + client.cookies["sessionid"].value
    headers[name + "'s token"] = "Authorization: Bearer " + issue_token(user, "tests")[1]
print(json.dumps(headers))
"""
UPLOAD = "/c/queer/lexicon/import/"


@pytest.fixture(scope="module")
def served(tmp_path_factory, pytestconfig):
    variables = {"SLANGQ_LARGEST_UPLOAD_MB": "100", "PYTHONPATH": str(pytestconfig.rootpath)}
    with Site(tmp_path_factory.mktemp("strangers") / "site", **variables) as site:
        site.headers = json.loads(site.skip_migrating().run("shell", "--no-imports", "-c", PEOPLE))
        site.start("web")
        eventually(lambda: health(site))
        yield site


def begin_post(site, path, size, sender="nobody", more=""):
    connection = socket.create_connection(("127.0.0.1", int(site.env["SLANGQ_PORT"])), timeout=20)
    length = f"Content-Length: {size}" if size else "Transfer-Encoding: chunked"
    connection.sendall(
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{site.headers[sender]}\r\n{length}\r\n{more}"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode()
    )
    return connection


@pytest.mark.parametrize(
    ("sender", "path", "megabytes", "status"),
    [
        ("nobody", "/health/", 1, 413),
        ("nobody", UPLOAD, 1, 413),
        ("plain", "/health/", 11, 100),
        ("plain", UPLOAD, 50, 413),
        ("plain's token", "/api/v1/collections/queer/lexicon/import/", 50, 413),
        ("curator", "/health/", 50, 413),
        ("curator", UPLOAD, 50, 100),
        ("curator's token", "/api/v1/collections/queer/lexicon/import/", 50, 100),
        ("curator", UPLOAD, 101, 413),
    ],
)
def test_a_body_is_judged_before_it_is_sent(served, sender, path, megabytes, status):
    with begin_post(served, path, megabytes * 2**20, sender, "Expect: 100-continue\r\n") as connection:
        assert connection.recv(1000).split()[1] == str(status).encode()


def test_one_account_cannot_send_many_large_bodies_at_once(served):
    def status(sender):
        begun = begin_post(served, "/health/", 2**20, sender, "Expect: 100-continue\r\n")
        return int(open_connections.enter_context(begun).recv(1000).split()[1])

    with ExitStack() as open_connections:
        senders = ["plain", "plain", "plain's token", "plain", "plain", "curator"]
        assert list(map(status, senders)) == [100, 100, 100, 100, 413, 100]
    with ExitStack() as open_connections:
        eventually(lambda: status("plain") == 100)


def test_a_stranger_cannot_send_more_in_chunks(served):
    with begin_post(served, "/health/", None) as connection:
        connection.sendall(b"40000\r\n" + b"x" * 128 * 2**10)
        assert b" 413 " in connection.recv(1000)


def test_slow_bodies_block_neither_pages_nor_an_upload(served):
    with ExitStack() as open_connections:
        upload = open_connections.enter_context(begin_post(served, UPLOAD, 200_000, "curator"))
        for _ in range(700):
            open_connections.enter_context(begin_post(served, "/health/", 1000))
        assert requests.get(f"{served.url}/sign-in/", timeout=20).status_code == 200
        upload.sendall(b"x" * 200_000)
        assert upload.recv(1000).startswith(b"HTTP/1.1 400")  # from Django, which finds no form in it


RELEASE = """
from slangq.accounts.models import Collection
from tests.voting import build, labelled
collection = Collection.objects.get(slug="queer")
labelled(collection, "Some tea.")
print(build(collection, published=True).public_path)
"""


def test_downloads_that_wait_for_their_file_hold_up_no_page(served):
    address = served.url + served.run("shell", "--no-imports", "-c", RELEASE).strip()
    with ThreadPoolExecutor(12) as pool:
        with exclusive(served.directory / "downloads.lock"):  # as a long build holds it
            asked = [pool.submit(requests.get, f"{address}download/public.csv") for _ in range(12)]
            assert not wait(asked, timeout=2).done
            assert requests.get(address, timeout=30).ok
        assert all("Some tea." in each.result().text for each in asked)
