"""The good path, against `transformers serve` on loopback."""

import socket
import sys

import psutil
import pytest

from slangq.inference import profiles
from slangq.inference.backends import open_backend
from slangq.inference.interface import Ability, Message, Prompt
from tests.processes import eventually, free_port, kill_tree

pytestmark = pytest.mark.models

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def base_url(tmp_path):
    port, program = free_port(), [sys.executable, "-m", "transformers.cli.transformers"]
    options = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]

    def is_listening():
        assert server.poll() is None, (tmp_path / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with (tmp_path / "log").open("w") as log:
        server = psutil.Popen([*program, "serve", MODEL, *options], stdout=log, stderr=log)
    try:
        eventually(is_listening, 300)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        kill_tree(server)


def test_a_real_server_says_what_the_same_model_says_locally(base_url, administrator, slangq):
    slangq("profile", "add", MODEL, "--name", "served", "--provider", "vllm", "--base-url", base_url, "--own")
    prompts = [
        Prompt((Message("user", "What is the capital of France?"),), max_tokens=20),
        Prompt((Message("system", "Be kind."), Message("user", "Tell me a long story. 💅")), max_tokens=6),
    ]
    served, local = (
        open_backend(profiles.profile_named(name, administrator), Ability.CHAT).reply(prompts)
        for name in ("served", MODEL)
    )
    assert [reply.status for reply in served] == ["ok", "truncated"]
    assert [(each.text, each.prompt_tokens) for each in served] == [
        (each.text, each.prompt_tokens) for each in local
    ]
