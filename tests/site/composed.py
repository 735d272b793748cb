"""docker-compose.yml, run as plain processes: its commands, environment, health checks and Caddyfile."""

import json
import os
import shutil
import subprocess

import psutil
import pytest

from tests.jobs.program import PROGRAM
from tests.processes import CHECKOUT, Site, free_port, kill_tree
from tests.servers import program

SETTINGS = {"SLANGQ_DOMAIN": "localhost", "POSTGRES_PASSWORD": "0123abcd"}
OURS = ["web", "worker", "models-worker", "beat"]


def compose_config(**variables):
    command = [found] if (found := shutil.which("docker-compose")) else [shutil.which("docker"), "compose"]
    if not command[0] or subprocess.run([*command, "version"], capture_output=True).returncode:
        pytest.skip("needs Docker Compose")
    options = ["--env-file", os.devnull, "--profile", "gpu", "config", "--no-env-resolution", "--format=json"]
    environment = {name: os.environ[name] for name in ("PATH", "HOME")} | variables
    return subprocess.run([*command, *options], cwd=CHECKOUT, env=environment, capture_output=True, text=True)


class Composed(Site):
    """Only addresses and folders differ from the file's: everything is on loopback, on a port of its own."""

    def __init__(self, directory, postgres, redis):
        if not program("caddy"):
            pytest.skip("needs Caddy")
        self.tls_port = free_port()
        self.config = json.loads(
            compose_config(**SETTINGS | {"SLANGQ_DOMAIN": f"localhost:{self.tls_port}"}).stdout
        )
        environment = {
            name: value.replace("database:5432/slangq", f"127.0.0.1:{postgres.port}/postgres").replace(
                "broker:6379", f"127.0.0.1:{redis.port}"
            )
            for name, value in self.config["services"]["web"]["environment"].items()
        }
        # Short leases, so that the test need not wait long for a chunk that a dead database cut off.
        super().__init__(directory, PROGRAM, **environment, SLANGQ_JOB_LEASE_SECONDS="4")
        self.services, self.inner_url, self.url = {}, self.url, environment["SLANGQ_PUBLIC_URL"]
        self.proxy_home = directory.with_name("proxy")
        self.authority = self.proxy_home / "caddy/pki/authorities/local/root.crt"

    def up(self, name):
        command = self.config["services"][name]["command"]
        self.services[name] = self.start(*(word.replace("0.0.0.0", "127.0.0.1") for word in command))

    def kill(self, name):
        kill_tree(self.services[name])

    def is_healthy(self, name):
        _, _, *arguments = self.config["services"][name]["healthcheck"]["test"]
        return self.attempt(*arguments).returncode == 0

    def up_proxy(self):
        """For "localhost", Caddy signs its own certificate and calls nobody."""
        caddyfile = self.config["configs"]["caddy"]["content"].replace("web:8000", self.inner_url)
        ports = f"admin off\nhttp_port {free_port()}\nhttps_port {self.tls_port}\ndefault_bind 127.0.0.1"
        self.proxy_home.mkdir()
        (self.proxy_home / "Caddyfile").write_text(caddyfile.replace("admin off", ports))
        home = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(self.proxy_home))
        with self.proxy_home.with_suffix(".log").open("w") as log:
            command = [program("caddy"), "run"]
            self.started.append(psutil.Popen(command, cwd=self.proxy_home, env=home, stdout=log, stderr=log))
