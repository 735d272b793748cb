"""Mining's other processes, when they or the command that started them are killed."""

import json
import sys
from contextlib import suppress

import psutil
import pytest

from tests.processes import Site, eventually

# Two cores, shared at once, whatever the machine has. Reading stops for good while the file "wait" is there.
PROGRAM = """
import pathlib, time, loky
from slangq import cores
from slangq.cli import main

def hand_over(self, task, original=cores.Cores.hand_over):
    handed = original(self, task)
    while pathlib.Path("wait").exists():
        handed.result()
        pathlib.Path("waiting").touch()
        time.sleep(0.05)
    return handed

loky.cpu_count, cores.SECONDS_ALONE, cores.Cores.hand_over = lambda: 2, 0, hand_over
main()
"""
POSTS = 3000
MINE = ("corpus", "mine", "posts.jsonl", "--collection", "own", "--json")


@pytest.fixture
def reading(tmp_path):
    """A site, its command that is part of the way through a file, and that command's processes."""
    posts = [{"text": f"Number {number} is pure tea.", "padding": "x" * 1000} for number in range(POSTS)]
    (tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, posts)))
    (tmp_path / "terms.txt").write_text("tea")
    (tmp_path / "wait").touch()
    with Site(tmp_path / "site", (sys.executable, "-c", PROGRAM)).skip_migrating() as site:
        site.run("lexicon", "import", "terms.txt", "--collection", "own")
        command = site.start(*MINE)
        eventually((tmp_path / "waiting").exists)
        yield site, command, command.children(recursive=True)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
def test_a_killed_command_leaves_no_process_and_can_be_run_again(reading, tmp_path):
    site, command, others = reading
    command.kill()
    eventually(lambda: not any(map(is_running, others)))
    (tmp_path / "wait").unlink()
    assert site.run(*MINE)["usages"] == POSTS


@pytest.mark.slow
def test_a_killed_process_stops_the_job_with_nothing_stored(reading, tmp_path):
    site, command, others = reading
    [miner] = [each for each in others if "LokyProcess" in " ".join(each.cmdline())]
    miner.kill()
    eventually(lambda: not is_running(miner))
    (tmp_path / "wait").unlink()
    assert command.wait(60) == 1
    assert "Try fewer --cores" in site.log.read_text()
    eventually(lambda: not any(map(is_running, others)))
    assert site.value("SELECT count(*) FROM annotation_usage") == 0
