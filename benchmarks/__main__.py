"""Runs the named benchmarks, or all of them, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.frame import machine


def main():
    scripts = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    known = [script.stem for script in scripts if "\ndef main(" in script.read_text()]
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"No such benchmark: {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    print(machine())
    failed = []
    for name in sys.argv[1:] or known:
        print(f"\n## {name}", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


main()
