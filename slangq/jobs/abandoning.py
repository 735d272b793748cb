"""A takedown must not leave its sentence in files that wait to be read, nor cost anyone their other files."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from django.db import transaction

from slangq.accounts.notices import notify
from slangq.jobs.kinds import kind_of
from slangq.jobs.models import ACTIVE, RESUMABLE, Job, JobStatus
from slangq.jobs.uploads import folders_with_text, located, spool_folder
from slangq.jobs.work import lock

AFTER_A_TAKEDOWN = (
    "Its files were deleted, as they may hold a sentence that was taken down from this site. Start it again."
)
# A file in each folder that has to go once no job is reading it.
MARK = ".taken-down"


def paths_in(params: object) -> Iterator[Path]:
    if isinstance(params, dict | list):
        for each in params.values() if isinstance(params, dict) else params:
            yield from paths_in(each)
    elif isinstance(params, str) and params.startswith("incoming/"):
        yield located(params)


def folders_of(job: Job) -> set[Path]:
    further = kind_of(job).uploads
    uploads = [*paths_in(job.params), *(further(job) if further else ())]
    return {spool_folder(job), *(each.parent for each in uploads)}


def folders_in_use() -> set[Path]:
    return {folder for job in Job.objects.filter(status__in=ACTIVE) for folder in folders_of(job)}


def mark_folders(may_hold_it: Callable[[Path], bool]) -> None:
    """This reads every waiting file, so call it outside a transaction."""
    folders, unread = folders_with_text(), set[Path]()
    for job in list(Job.objects.filter(status__in=(*ACTIVE, *RESUMABLE))) if folders else ():
        spool = spool_folder(job)
        if folders_of(job) != {spool}:
            folders.discard(spool)  # it has only what is in the uploads, and goes with them
        elif job.is_active:
            unread.add(spool)  # it is still being written
    for folder in folders:
        if folder in unread or any(may_hold_it(each) for each in folder.rglob("*") if each.is_file()):
            with suppress(FileNotFoundError):
                (folder / MARK).touch()


def marked_folders() -> set[Path]:
    return {each for each in folders_with_text() if (each / MARK).exists()}


def abandon(job: Job, why: str) -> None:
    """Delete a stopped job's files, if it has any. Were it resumed, it would miss what it had spooled."""
    with transaction.atomic():
        current, own = lock(job), folders_of(job) & folders_with_text()
        own = own and own - folders_in_use()
        if not (current.is_resumable and own):
            return
        if was_paused := current.status == JobStatus.PAUSED:
            current.status = JobStatus.CANCELLED
        current.is_abandoned, current.message = True, f"{current.message} {why}".strip()
        current.save(update_fields=["status", "is_abandoned", "message"])
        for folder in own:
            shutil.rmtree(folder, ignore_errors=True)
        if why == AFTER_A_TAKEDOWN:
            notify([job.created_by], f"Job {job.pk} cannot be resumed. {why}", job.get_absolute_url())
    if was_paused and (on_end := kind_of(job).on_end):
        on_end(current)


def discard_waiting(folders: set[Path], why: str) -> None:
    """Those of them that no job is reading: stopped jobs' files, and previews that nobody has confirmed."""
    for job in list(Job.objects.filter(status__in=RESUMABLE, is_abandoned=False)) if folders else ():
        if not folders.isdisjoint(folders_of(job)):
            abandon(job, why)
    for folder in folders - folders_in_use():
        shutil.rmtree(folder, ignore_errors=True)
