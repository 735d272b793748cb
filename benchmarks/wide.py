"""Every page, API route and model-free command, on a study of SLAyiNG's size and on ten times that.

`python -m benchmarks.wide 1` takes the first size alone.
"""

import json
import statistics
import subprocess
import sys

from benchmarks import SCRATCH
from benchmarks.frame import table

# Seconds in which a page should answer, at each scale.
TARGETS = {1: 0.2, 10: 1.0}
SLOWEST = 12


def measure(scale):
    """Each size has a process, and so a site, of its own."""
    figures = SCRATCH / "figures.json"
    subprocess.run([sys.executable, "-m", "benchmarks.wide_site", str(scale), figures], check=True)
    return json.loads(figures.read_text())


def summary(routes, target):
    times = [each["seconds"] * 1000 for each in routes.values()]
    over = sum(each["seconds"] > target for each in routes.values())
    first_over = sum(each["first"] > target for each in routes.values())
    return [len(times), statistics.median(times), max(times), over, first_over]


def report_routes(sizes):
    table(
        "Pages and API routes",
        ["What", "Size", "Routes", "Median, ms", "Slowest, ms", "Over target", "Over it the first time"],
        [
            [kind, f"×{scale}", *summary(size[kind], TARGETS.get(scale, 1))]
            for kind in ("pages", "API reads")
            for scale, size in sizes.items()
        ],
    )
    header = [f"{what} ×{scale}" for scale in sizes for what in ("ms", "First time, ms", "Queries")]
    largest = sizes[max(sizes)]
    for kind in ("pages", "API reads", "actions", "downloads"):
        slowest = sorted(largest[kind], key=lambda route, kind=kind: -largest[kind][route]["first"])
        rows = [[f"`{route}`", *cells(sizes, kind, route)] for route in slowest[:SLOWEST]]
        table(f"The slowest {kind}", ["Route", *header], rows)
    smallest = sizes[min(sizes)]
    growing = [
        [f"`{route}`", smallest[kind][route]["queries"], each["queries"]]
        for kind in ("pages", "API reads")
        for route, each in largest[kind].items()
        if each["queries"] > smallest[kind].get(route, each)["queries"]
    ]
    table("Reads that make more queries on the larger study", ["Route", "Smaller", "Larger"], growing)


def cells(sizes, kind, route):
    for size in sizes.values():
        each = size[kind].get(route)
        yield from (each["seconds"] * 1000, each["first"] * 1000, each["queries"]) if each else "–––"


def main():
    sizes = {scale: measure(scale) for scale in map(json.loads, sys.argv[1:] or map(str, TARGETS))}
    report_routes(sizes)
    first = sizes[min(sizes)]
    table(
        "Commands, start-up included",
        ["Command", *(f"{what} ×{scale}" for scale in sizes for what in ("s", "Peak MB"))],
        [
            [f"`{name}`", *(figure for size in sizes.values() for figure in size["commands"][name])]
            for name in first["commands"]
        ],
    )
    table(
        "Starting and idling",
        ["", *(f"×{scale}" for scale in sizes)],
        [[name, *(size["serving"][name] for size in sizes.values())] for name in first["serving"]],
    )


if __name__ == "__main__":
    main()
