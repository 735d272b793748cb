"""The entry point of `slangq` and `manage.py`."""

import gc
import io
import os
import sys

from django.core.management import execute_from_command_line

from slangq.hosting.data_directory import configured_directory

COMMANDS = """\
Usage: slangq COMMAND [--help]

  demo        Load an example study and serve it
  serve       Run the site and its workers
  collection  Create, change, list, archive and delete collections
  source      List sources, and take imports back
  lexicon     Import and export terms
  corpus      Mine, filter and export usages
  round       Open and manage labelling rounds
  labels      Import and export labels
  agreement   Measure agreement between annotators
  release     Build, import, publish and export releases
  profile     Set up the models that runs use
  eval        Run evaluations and read their samples
  score       Score definitions written elsewhere
  report      Gather a model’s results on one page
  jobs        List, cancel and resume background jobs
  account     Manage accounts, roles, sign-in links and API tokens
  translation Correct a translation of the pages, or add one
  backup      Write the database and the uploads to one file
  restore     Load a backup

`slangq help` lists every command, Django's own included.
"""


def collect_garbage_less_often() -> None:
    # At Python's 700, the collector spends a sixth of a large import looking through rows that hold no cycle.
    gc.set_threshold(50_000)


def main() -> None:
    collect_garbage_less_often()
    # An export is UTF-8 whatever the locale, and keeps its line ends.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "slangq.settings"
    command = sys.argv[1] if sys.argv[1:] else "--help"
    if command in {"--help", "-h"}:
        sys.stdout.write(COMMANDS)
        return
    if command == "demo":
        isolate_demo()
    execute_from_command_line(["slangq", *sys.argv[1:]])


def isolate_demo() -> None:
    """Settings are read once, so the demo has to step away from real data before they load."""
    os.environ["SLANGQ_DATA_DIR"] = os.environ["SLANGQ_DEMO_DIR"] = str(configured_directory() / "demo")
    for name in ("DATABASE_URL", "CELERY_BROKER_URL", "SLANGQ_PUBLIC_URL", "EMAIL_URL"):
        os.environ.pop(name, None)
