"""Timing, reporting and peers, for every benchmark."""

import os
import platform
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks import SCRATCH, SITE

MB = 2**20
PEERS = Path(os.environ.get("SLANGQ_BENCH_PEERS") or Path(sys.prefix) / "peers")


def machine():
    memory = psutil.virtual_memory().total / 2**30
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{cores} {platform.machine()} cores, {memory:.0f} GiB, Python {platform.python_version()}"


def timed(action):
    """(seconds, result) of one call."""
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def median_seconds(action, repeats=5):
    return statistics.median(timed(action)[0] for _ in range(repeats))


@dataclass
class Finished:
    seconds: float
    peak_mb: float
    stdout: str


def command(*arguments):
    """Run `slangq ARGUMENTS` on the scratch site as a user would, start-up included."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen([*SITE.program, *map(str, arguments)], cwd=SCRATCH, stdout=out, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        assert process.returncode == 0, errors.read()
        return Finished(seconds, peak / MB, out.read())


def peer_python(name, *requirements):
    """The Python of an environment that has `requirements` on top of ours, so that both share one torch."""
    home = PEERS / name
    python = home / "bin" / "python"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
        ours = [path for path in sys.path if path.endswith("site-packages")]
        (packages / "ours.pth").write_text("\n".join(ours))
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
        (home / "ready").touch()
    return python


def table(title, header, rows):
    """Print Markdown, as docs/performance.md has it."""

    def line(cells):
        return "| " + " | ".join(map(shown, cells)) + " |"

    print("", f"### {title}", "", line(header), "|---" * len(header) + "|", *map(line, rows), sep="\n")
    sys.stdout.flush()


def shown(cell):
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
    return f"{cell:,}" if type(cell) is int else str(cell)
