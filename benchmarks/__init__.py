"""Each module with a `main()` is a benchmark: `python -m benchmarks.NAME`, or `make bench` for all.

Importing the package points Django at an empty scratch site, `SITE`, so a benchmark can never touch real
data. It is on SQLite unless SLANGQ_TEST_DATABASE_URL and SLANGQ_TEST_BROKER_URL name servers to use.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import django

from tests.processes import Site

SCRATCH = Path(tempfile.mkdtemp(prefix="slangq-bench-"))
SITE = Site(
    SCRATCH / "site",
    DJANGO_SETTINGS_MODULE="slangq.settings",
    DATABASE_URL=os.environ.get("SLANGQ_TEST_DATABASE_URL", ""),
    CELERY_BROKER_URL=os.environ.get("SLANGQ_TEST_BROKER_URL", ""),
)
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
atexit.register(SITE.stop)

os.environ.update(SITE.env)
django.setup()

from slangq.management.base import prepare_database  # noqa: E402

prepare_database()
