"""What would otherwise pile up over the years."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from slangq.accounts.models import SignInLink
from slangq.db.erasing import empty_write_ahead_log
from slangq.db.statistics import analyse_large_tables
from slangq.hosting.scratch import remove_abandoned_folders
from slangq.jobs.abandoning import AFTER_A_TAKEDOWN, discard_waiting, mark_folders, marked_folders
from slangq.jobs.models import ACTIVE, Job
from slangq.jobs.uploads import discard_refused_text, incoming, refused

DAY = 24 * 3600
AFTER_A_WEEK = "Its files were deleted after a week. Start it again."


def tidy() -> None:
    analyse_large_tables()
    SessionStore.clear_expired()
    SignInLink.objects.filter(ends_at__lt=timezone.now()).delete()
    empty_write_ahead_log()
    remove_leftovers(days=1)
    for folder in untouched(refused(), days=1 / 24):
        shutil.rmtree(folder, ignore_errors=True)
    # Previews that nobody confirmed, and the files of jobs that nobody resumed. They may hold authors' names.
    if not Job.objects.filter(status__in=ACTIVE).exists():
        discard_waiting(set(untouched(incoming(), days=7)), AFTER_A_WEEK)


def tidy_after_takedown(may_hold_it: Callable[[Path], bool]) -> None:
    """A job that is queued or at work keeps its files until it stops."""
    discard_refused_text()
    remove_leftovers(days=10 * 60 / DAY)
    empty_write_ahead_log()
    mark_folders(may_hold_it)
    discard_waiting(marked_folders(), AFTER_A_TAKEDOWN)


def remove_leftovers(days: float) -> None:
    remove_abandoned_folders()
    # A kill leaves behind the upload that was arriving. slangq 0.1 left whole folders.
    for path in untouched(settings.FILE_UPLOAD_TEMP_DIR, days):
        if path.is_file():
            path.unlink(missing_ok=True)
        elif path.name.startswith("tmp"):
            shutil.rmtree(path, ignore_errors=True)


def untouched(folder: Path, days: float) -> Iterator[Path]:
    for path in folder.glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - days * DAY:
                yield path
