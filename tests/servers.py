"""Throwaway PostgreSQL and Redis servers on loopback.

`python -m tests.servers COMMAND...` runs a command with the tests pointed at a pair of them.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
import redis

from tests.processes import eventually, free_port, kill_tree

# Debian keeps PostgreSQL's server programs off the PATH.
SEARCH_PATH = os.pathsep.join([os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))])


def program(name):
    return shutil.which(name, path=SEARCH_PATH)


class Server:
    owner = None

    def __enter__(self):
        self.directory, self.port = tempfile.mkdtemp(prefix="slangq-server-"), free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(psutil.NoSuchProcess):
            self.process.send_signal(self.quick_stop)
        self.process.wait()
        shutil.rmtree(self.directory)

    def prepare(self):
        pass

    def launch(self, name, *arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        return psutil.Popen([program(name), *arguments], cwd=self.directory, user=self.owner, **quiet)

    def start(self):
        self.process = self.launch(*self.command)
        eventually(self.answers)

    def kill(self):
        kill_tree(self.process)


class Postgres(Server):
    owner = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    quick_stop = signal.SIGQUIT

    def __init__(self, *settings):
        self.settings = settings

    @property
    def url(self):
        return f"postgres://slangq@127.0.0.1:{self.port}/postgres"

    @property
    def command(self):
        options = [f"--{setting}" for setting in ("unix_socket_directories=", *self.settings)]
        return ["postgres", "-D", ".", "-h", "127.0.0.1", "-p", str(self.port), *options]

    def prepare(self):
        if self.owner:
            shutil.chown(self.directory, self.owner)
        options = ["--username=slangq", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        assert self.launch("initdb", *options, self.directory).wait() == 0

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True


class Redis(Server):
    quick_stop = signal.SIGKILL

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    @property
    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()


if __name__ == "__main__":
    # Tests roll back, so autovacuum would record every table as empty, at a moment of its own choosing.
    with Postgres("fsync=off", "autovacuum=off") as database, Redis() as broker:
        urls = {"SLANGQ_TEST_DATABASE_URL": database.url, "SLANGQ_TEST_BROKER_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
