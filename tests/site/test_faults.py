"""SIGKILL and a full disk, on real processes, while people label and jobs run."""

import json
import shutil
import subprocess
from contextlib import suppress

import pytest
import requests

from tests.jobs.watching import finishes_like_a_clean_run, written
from tests.processes import Site, eventually, kill_tree
from tests.site.composed import OURS, Composed
from tests.site.crowd import Crowd, open_round
from tests.small_study import write_files

MINED = 48_000


def both_jobs_advance(site):
    before = len(written(site))
    eventually(lambda: {chunk.partition(":")[0] for chunk, _ in written(site)[before:]} >= {"3", "4"})


def test_each_part_of_a_lab_s_server_is_killed_in_turn(tmp_path, postgres, redis):
    with Composed(tmp_path / "site", postgres, redis) as site:
        tokens = open_round(site)
        for name in OURS:
            site.up(name)
        for queue in ("default", "models"):
            site.run("launch", 1, 150, queue)
        with Crowd(site, tokens) as crowd:

            def all_carries_on():
                crowd.carries_on()
                both_jobs_advance(site)

            all_carries_on()
            for name in OURS:
                site.kill(name)
                site.up(name)
                all_carries_on()

            redis.kill()
            site.run("launch", 0, 2, "default", "models")
            crowd.carries_on()
            redis.start()

            postgres.kill()
            assert requests.get(f"{site.inner_url}/health/").status_code == 503
            postgres.start()
            all_carries_on()

        (site.directory / "hurry").touch()
        finishes_like_a_clean_run(site, 150, "default", job=3)
        finishes_like_a_clean_run(site, 150, "models", job=4)
        finishes_like_a_clean_run(site, 2, "default", "models", job=5)
        crowd.check_that_each_label_is_stored_once()


def stored(site, collection):
    joined = "annotation_usage JOIN accounts_collection ON collection_id = accounts_collection.id"
    return site.value(f"SELECT count(*) FROM {joined} WHERE slug = '{collection}'")


def exported(site, collection):
    lines = site.run("corpus", "export", "--collection", collection).splitlines()
    return [json.loads(line) | {"id": None} for line in lines]


def kill_while_storing(site, collection, process):
    eventually(lambda: stored(site, collection))
    process.kill()
    assert stored(site, collection) < MINED


@pytest.mark.sqlite
def test_mining_ends_like_a_clean_run_when_its_command_or_its_worker_is_killed(site, tmp_path):
    tokens = open_round(site.skip_migrating())
    terms, posts, _ = write_files(tmp_path, MINED)
    results = {}
    for name in ("clean", "command", "worker"):
        site.run("lexicon", "import", terms, "--collection", name)

    def mining(name):
        return ["corpus", "mine", posts, "--collection", name, "--json"]

    results["clean"] = site.run(*mining("clean"))
    kill_while_storing(site, "command", site.start(*mining("command")))
    results["command"] = site.run(*mining("command"))

    site.serve()
    with Crowd(site, tokens) as crowd:
        eventually(lambda: site.value("SELECT count(*) FROM jobs_worker") == 2)
        waiting = site.start(*mining("worker"))
        kill_while_storing(site, "worker", site.child("worker", "default"))
        kill_tree(waiting)  # from here on, the job has only the site to finish it
        site.child("web").kill()
        eventually(lambda: site.value("SELECT status FROM jobs_job ORDER BY id DESC") == "done")
        crowd.carries_on()

    crowd.check_that_each_label_is_stored_once()
    assert results["command"] == results["clean"]
    clean, *killed = (exported(site, name) for name in ("clean", "command", "worker"))
    assert len(clean) == MINED
    assert [export == clean for export in killed] == [True, True]


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("needs to mount a small disk, as root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while ballast.write(bytes(4096)):
            pass
    assert shutil.disk_usage(disk).free == 0


def test_a_full_disk_gives_a_clear_error_and_harms_nothing(small_disk, tmp_path):
    with Site(small_disk / "site", DATABASE_URL="", CELERY_BROKER_URL="") as site:
        site.log = tmp_path / "site.log"
        tokens = open_round(site.skip_migrating())
        site.run("backup", small_disk / "backup.zip")
        older_backup = (small_disk / "backup.zip").read_bytes()
        _, posts, _ = write_files(tmp_path, 6000)
        site.serve()
        with Crowd(site, tokens) as crowd:
            crowd.carries_on()
            fill(small_disk)
            for command in (
                ["corpus", "mine", posts, "--collection", "queer"],
                ["backup", small_disk / "backup.zip"],
            ):
                refused = site.attempt(*command)
                assert refused.returncode == 1
                assert "The disk is full" in refused.stderr.splitlines()[-1]
            eventually(lambda: "The disk is full" in crowd.refusals)

            (small_disk / "ballast").unlink()
            crowd.carries_on()
            site.run("corpus", "mine", posts, "--collection", "queer")

        crowd.check_that_each_label_is_stored_once()
        assert stored(site, "queer") == 6000
        assert site.value("PRAGMA integrity_check") == "ok"
        assert (small_disk / "backup.zip").read_bytes() == older_backup
