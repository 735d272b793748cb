"""A takedown must not leave its sentence in files that wait to be read.

They may be packed, and gigabytes long, so they are deleted unread. Whoever uploaded them still has them.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from django.db import transaction

from slangq.jobs.kinds import kind_of
from slangq.jobs.models import ACTIVE, RESUMABLE, Job, JobStatus
from slangq.jobs.uploads import folders_with_text, located, spool_folder
from slangq.jobs.work import lock

AFTER_A_TAKEDOWN = "Its files were deleted, as a sentence was taken down from this site. Start it again."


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


@transaction.atomic
def abandon(job: Job, why: str) -> None:
    """Delete a stopped job's files, if it has any. Were it resumed, it would miss what it had spooled."""
    current, own = lock(job), folders_of(job) & folders_with_text()
    own = own and own - folders_in_use()
    if current.status in RESUMABLE and own:
        current.status = JobStatus.CANCELLED if current.status == JobStatus.PAUSED else current.status
        current.is_abandoned, current.message = True, f"{current.message} {why}".strip()
        current.save(update_fields=["status", "is_abandoned", "message"])
        for folder in own:
            shutil.rmtree(folder, ignore_errors=True)


def discard_waiting(folders: set[Path], why: str) -> None:
    """Those of them that no job is reading: stopped jobs' files, and previews that nobody has confirmed."""
    for job in list(Job.objects.filter(status__in=RESUMABLE, is_abandoned=False)) if folders else ():
        if not folders.isdisjoint(folders_of(job)):
            abandon(job, why)
    for folder in folders - folders_in_use():
        shutil.rmtree(folder, ignore_errors=True)
