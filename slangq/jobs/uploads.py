"""Files that users upload, kept until the job that reads them is over."""

import mimetypes
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile

from slangq.jobs.models import Job


def incoming() -> Path:
    """Holds a folder for each upload, and for each job's scratch files."""
    return Path(settings.MEDIA_ROOT) / "incoming"


def spool_folder(job: Job) -> Path:
    """Where a job keeps what it has read, until it is stored."""
    return incoming() / f"mining-{job.pk}"


def folders_with_text() -> set[Path]:
    """All but those with a round's ids or a checkpoint's weights."""
    return {each for each in incoming().glob("*") if not each.name.startswith(("sample-", "training-"))}


def reference(path: Path) -> str:
    """How a job names a file. Another worker, or a restored site, may have the uploads somewhere else."""
    return str(path.relative_to(settings.MEDIA_ROOT) if path.is_relative_to(incoming()) else path.absolute())


def located(reference: str) -> Path:
    return Path(settings.MEDIA_ROOT) / reference


def keep_upload(file: UploadedFile) -> Path:
    """Store under the file's own name, whose ending tells readers the format."""
    name = default_storage.generate_filename(f"incoming/{uuid4().hex}/{file.name}")
    return Path(default_storage.path(default_storage.save(name, file)))


def discard_upload(path: Path) -> None:
    """Delete what `keep_upload` stored. A file named on the command line is the user's, and stays."""
    if path.parent.parent == incoming():
        shutil.rmtree(path.parent, ignore_errors=True)


@contextmanager
def kept(files: Sequence[UploadedFile], *, for_a_job: bool) -> Iterator[list[Path]]:
    """The uploads on disk. They go again unless a job has been launched to read them."""
    paths: list[Path] = []
    with ExitStack() as discarding:
        for file in files:
            paths.append(keep_upload(file))
            discarding.callback(discard_upload, paths[-1])
        yield paths
        if for_a_job:
            discarding.pop_all()


def refused() -> Path:
    """Holds a folder for each file of a form that was refused, until it is sent again."""
    return Path(settings.FILE_UPLOAD_TEMP_DIR) / "refused"


def discard_refused_text() -> None:
    """After a takedown. Their forms ask for them again. An applicant's PDF or image holds no data set."""
    for path in list(refused().glob("*/*")):
        if not (mimetypes.guess_file_type(path)[0] or "").startswith(("image/", "application/pdf")):
            shutil.rmtree(path.parent, ignore_errors=True)
