"""Visits every route of the site as one person and reports the marks that came back."""

import io
import re
import zipfile
from importlib import import_module
from pathlib import Path

import pyarrow.parquet
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from slangq.accounts.credentials import issue_token
from tests.leaks.world import MARKS, World

AREAS = sorted(path.stem for path in Path(__file__).parent.glob("routes_*.py"))


def all_routes(resolver=None, namespace="", arguments=frozenset()):
    """Each route's full name, with the names of its arguments."""
    routes = {}
    for entry in (resolver or get_resolver()).url_patterns:
        inner_arguments = arguments | set(entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            routes |= all_routes(entry, inner, inner_arguments)
        else:
            routes[f"{namespace}{entry.name or entry.pattern}"] = inner_arguments
    return routes


def planted():
    world = World()
    world.visits = {}
    for area in AREAS:
        for name, visits in import_module(f"tests.leaks.{area}").plant(world).items():
            world.visits.setdefault(name, []).extend(visits)
    return world


def addresses(world):
    routes = all_routes()
    for name, visits in world.visits.items():
        slug = {"collection": world.collection.slug} if "collection" in routes[name] else {}
        for visit in visits:
            yield name, reverse(name, kwargs=slug | visit.arguments), visit.data


def readable(content):
    """A download's text, out of whatever container it came in."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return " ".join(readable(archive.read(name)) for name in archive.namelist())
    if content.startswith(b"PAR1"):
        return str(pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist())
    return content.decode(errors="replace")


def marks_in(text):
    return {mark for mark in MARKS if mark in text.lower()}


def walk(world, persona, only=""):
    """{mark: {where it was seen}}. Every request is rolled back, so none changes what the next one finds."""
    client, headers, seen = Client(), {}, {}
    if user := world.users.get(persona):
        client.force_login(user)
        headers = {"Authorization": f"Bearer {issue_token(user, 'walker')[1]}"}
    session = client.cookies.output(attrs=[], header="")
    for name, url, data in [*addresses(world), ("404", "/no/such/page/", {})]:
        for send in (client.get, client.post) if re.search(only, name) else ():
            with transaction.atomic():
                response = send(url, data, headers=headers)
                content = b"".join(response.streaming_content) if response.streaming else response.content
                transaction.set_rollback(True)
            client.cookies.load(session)
            assert response["Cache-Control"] == "no-store", url
            for mark in marks_in(readable(content) + str(response.headers)):
                seen.setdefault(mark, set()).add(f"{send.__name__.upper()} {name}")
    return seen
