"""What others feel on `slangq serve` while a round opens, labels are imported or a release is downloaded.

python -m benchmarks.contention [USAGES]
"""

import socket
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from urllib.parse import urlsplit

import requests

from benchmarks import SCRATCH, SITE
from benchmarks.frame import table, timed
from benchmarks.labelling import Annotator, open_round
from benchmarks.releases import labels
from benchmarks.study import Study
from slangq.accounts.credentials import issue_token
from slangq.tables import csv_chunks

USAGES, DOWNLOADS = 200_000, 12
API = f"{SITE.url}/api/v1"


def longest_lock(stop):
    """The longest time for which SQLite's write lock was never seen free, trying every 5 ms."""
    longest, free_at = 0, time.perf_counter()
    with closing(sqlite3.connect(SITE.directory / "slangq.sqlite3", timeout=0, autocommit=True)) as database:
        while not stop.wait(0.005):
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                longest = max(longest, time.perf_counter() - free_at)
            else:
                database.execute("ROLLBACK")
                free_at = time.perf_counter()
    return longest


def saves(person, stop):
    """The slowest save, and how many there were. A 503 fails the benchmark."""
    person.cycles.clear()
    while not stop.wait(0.2):
        person.work(60, len(person.cycles) + 1)
    return max(person.cycles), len(person.cycles)


def meanwhile(person, action):
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        lock, saving = pool.submit(longest_lock, stop), pool.submit(saves, person, stop)
        try:
            seconds, _ = timed(action)
        finally:
            stop.set()
    return seconds, lock.result(), *saving.result()


def finish(curator, route, **body):
    reply = curator.post(f"{API}/collections/study/{route}/", **body)
    reply.raise_for_status()
    job = reply.json()["id" if reply.status_code == 202 else "job"]
    while job and (found := curator.get(f"{API}/jobs/{job}/").json())["status"] != "done":
        assert found["status"] in ("queued", "running"), (found["message"], SITE.log.read_text()[-3000:])
        time.sleep(0.5)


def slowest_page(address, until):
    times = []
    while not times or not until():
        times.append(timed(lambda: requests.get(address).raise_for_status())[0])
        time.sleep(0.1)
    return max(times)


def downloads(release):
    page, path = f"{SITE.url}/sign-in/", f"{release.public_path}download/public.zip"

    def for_seconds(seconds):
        end = time.monotonic() + seconds
        return slowest_page(page, lambda: time.monotonic() > end)

    for_seconds(0)
    yield "None", for_seconds(3)
    for title in ("The first, which wait for the file to be built", "Of the kept file"):
        with ThreadPoolExecutor(DOWNLOADS) as pool:
            asked = [pool.submit(requests.get, SITE.url + path) for _ in range(DOWNLOADS)]
            yield title, slowest_page(page, lambda asked=asked: all(each.done() for each in asked))
        assert {each.result().status_code for each in asked} == {200}
    with ExitStack() as held:
        for _ in range(DOWNLOADS):
            reader = held.enter_context(socket.create_connection(("127.0.0.1", urlsplit(SITE.url).port)))
            reader.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
        yield "Open and never read", for_seconds(3)


def main():
    usages = int(sys.argv[1]) if sys.argv[1:] else USAGES
    study, path = Study(usages=usages), SCRATCH / "labels.csv"
    header = ["term", "sentence", "annotator", "sense", "harm", "in_group"]
    path.write_bytes(b"".join(csv_chunks(header, labels(study))))
    release, small = study.add_release(usages), open_round(study, 3000)
    curator = requests.Session()
    curator.headers["Authorization"] = f"Bearer {issue_token(study.curator, 'benchmark')[1]}"
    SITE.serve()
    person = Annotator(study, small, 0)
    with path.open("rb") as file:
        actions = {
            f"Opening a round of {usages - 3000:,}": partial(
                finish, curator, "rounds", json={"name": "All", "sample": {}}
            ),
            f"Importing {usages * 3:,} labels": partial(
                finish, curator, "labels/import", files={"file": file}
            ),
        }
        rows = [[title, *meanwhile(person, action)] for title, action in actions.items()]
    table("While someone labels", ["", "Takes, s", "Longest lock, s", "Slowest save, s", "Saves"], rows)
    table(f"While {DOWNLOADS} ZIP downloads are open", ["Downloads", "Slowest page, s"], downloads(release))


if __name__ == "__main__":
    main()
