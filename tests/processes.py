"""A slangq installation driven from outside, as real processes."""

import json
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import psutil
import psycopg

CHECKOUT = Path(__file__).parent.parent


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def kill_tree(process):
    family = []
    with suppress(psutil.NoSuchProcess):
        family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    process.wait()


@cache
def empty_database():
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder, "site"), DATABASE_URL="") as site:
        site.run("migrate", "--skip-checks")
        with closing(sqlite3.connect(site.directory / "slangq.sqlite3")) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return (site.directory / "slangq.sqlite3").read_bytes()


class Site:
    """On SQLite and the filesystem broker, or on the PostgreSQL and Redis that the tests were given."""

    def __init__(self, directory, program=(sys.executable, "-m", "slangq"), **variables):
        self.directory, self.program, self.started = directory, program, []
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        self.log = directory.with_suffix(".log")
        self.env = os.environ | {"SLANGQ_DATA_DIR": str(directory), "SLANGQ_PORT": str(port)} | variables
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.postgres, self.database_name = self.env.get("DATABASE_URL"), f"site_{uuid4().hex}"
        if self.postgres:
            self.tell_postgres(f"CREATE DATABASE {self.database_name}")
            self.env["DATABASE_URL"] = (
                urlsplit(self.postgres)._replace(path=f"/{self.database_name}").geturl()
            )
        if broker := self.env.get("CELERY_BROKER_URL"):
            # A Redis database for each test process, so that no site eats another's messages.
            worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
            self.env["CELERY_BROKER_URL"] = urlsplit(broker)._replace(path=f"/{worker + 1}").geturl()

    def skip_migrating(self):
        """On SQLite, start from a copy of an empty database, which saves seconds."""
        if not self.postgres:
            self.directory.mkdir()
            (self.directory / "slangq.sqlite3").write_bytes(empty_database())
        return self

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        for process in self.started:
            kill_tree(process)
        if self.postgres:
            self.tell_postgres(f"DROP DATABASE IF EXISTS {self.database_name} WITH (FORCE)")

    def tell_postgres(self, statement):
        with closing(psycopg.connect(self.postgres, autocommit=True)) as connection:
            connection.execute(statement)

    def rows(self, query):
        """What is really in the database, read from outside."""
        if self.postgres:
            connection = psycopg.connect(self.env["DATABASE_URL"])
        else:
            connection = sqlite3.connect(self.directory / "slangq.sqlite3", timeout=30)
        with closing(connection):
            return connection.execute(query).fetchall()

    def value(self, query):
        return self.rows(query)[0][0]

    def attempt(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.directory.parent, capture_output=True, text=True
        )

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [*self.program, *map(str, arguments)]
            # Tests that a shell runs in the background ignore Ctrl-C, and only a handler is not inherited.
            signal.signal(signal.SIGINT, signal.default_int_handler)
            process = psutil.Popen(command, env=self.env, cwd=self.directory.parent, stdout=log, stderr=log)
        self.started.append(process)
        return process

    def serve(self):
        self.log.write_text("")
        self.server = self.start("serve")
        self.printed("Press Ctrl-C")
        return self.server

    def printed(self, pattern, seconds=60):
        return eventually(lambda: re.search(pattern, self.log.read_text()), seconds).group()

    def child(self, *arguments):
        """The running child of `serve` that was started with these arguments, or None."""
        for child in self.server.children():
            with suppress(psutil.Error):
                if tuple(child.cmdline()[3 : 3 + len(arguments)]) == arguments:
                    return child
        return None
