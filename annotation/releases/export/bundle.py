"""A release's files, in a folder or a ZIP. The same revision gives the same bytes."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import IO

import orjson
from django.http import Http404

from annotation.models.releases import Download, Release
from annotation.releases.export import descriptions, harnesses, repositories
from annotation.releases.export.croissant import croissant
from annotation.releases.export.descriptions import DATA, NEGATIVES
from annotation.releases.export.files import ExportFiles
from annotation.releases.export.records import LEXICON_FIELDS, lexicon_records
from annotation.rules.splits import SIDES
from annotation.visibility import log_restricted, tiers_for
from slangq.accounts.models import User
from slangq.accounts.roles import Visitor
from slangq.errors import InputError
from slangq.tables import csv_chunks, jsonl_chunks
from slangq.tiers import Tier

MANIFEST = "release.json"
FOLDERS, ENDINGS = (DATA, NEGATIVES), ("jsonl", "csv", "parquet")
# Not every export has these, so an earlier one's must be removed.
OCCASIONAL_FILES = [
    *(f"{folder}/{split}.{ending}" for folder, split, ending in product(FOLDERS, SIDES, ENDINGS)),
    *(f"tasks/{name}.{ending}" for name in harnesses.TASKS for ending in ("jsonl", "yaml")),
    "tasks/bits_per_byte.yaml",
    "tasks/inspect_tasks.py",
    "croissant.json",
    ".zenodo.json",
]


def is_current(release: Release) -> bool:
    return Release.objects.filter(
        pk=release.pk, revision=release.revision, withdrawn_at=release.withdrawn_at
    ).exists()


@contextmanager
def handing_over(user: Visitor, release: Release, tier: str) -> Iterator[None]:
    """What the block writes may be handed over only if the block ends without an error."""

    def check() -> None:
        if tier == Tier.INTERNAL or tier not in tiers_for(user, release):
            raise Http404("This part of the release is not open to you.")

    check()
    release.refresh_from_db()
    yield
    check()
    if not is_current(release):
        raise InputError("The release was revised while its files were being written. Please try again.")
    account = user if isinstance(user, User) else None
    Download.objects.create(release=release, tier=tier, user=account)
    if account and tier == Tier.RESTRICTED:
        log_restricted(account, release, "downloaded", f"revision {release.revision}")


def write_files(user: Visitor, release: Release, tier: str, files: ExportFiles) -> dict[str, object]:
    """Returns the manifest."""
    # pyarrow is large, and most processes never export.
    from annotation.releases.export.tables import write_items

    counts, negatives = write_items(user, release, tier, files)
    lexicon = lexicon_records(release)
    files["lexicon.jsonl"].writelines(jsonl_chunks(lexicon))
    files["lexicon.csv"].writelines(csv_chunks(LEXICON_FIELDS, lexicon))
    part = descriptions.Part(
        release, tier, list(counts), files.checksums(".parquet"), harnesses.tasks_in(files), negatives
    )
    if part.tasks:
        harnesses.write_task_files(files, release, part.splits, part.cache_version)
    files["README.md"].write(descriptions.card(part).encode())
    files["CITATION.cff"].write(repositories.citation_file(part).encode())
    manifest = {
        "collection": release.collection.slug,
        "version": release.version,
        "revision": release.revision,
        "content_hash": release.content_hash,
        "tier": tier,
        "draft": not release.is_published,
        "items": sum(counts.values()),
        **counts,
    } | ({NEGATIVES: negatives} if negatives else {})
    described = {MANIFEST: manifest}
    if counts:
        described["croissant.json"] = croissant(part)
    if release.is_published and tier == Tier.PUBLIC:  # nothing else may be deposited
        described[".zenodo.json"] = repositories.zenodo_metadata(part)
    for name, content in described.items():
        files[name].write(orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return manifest


def export_to(user: User, release: Release, tier: str, out: Path) -> dict[str, object]:
    """An earlier export in `out` is replaced whole. Other files are left alone, and never overwritten."""
    with ExportFiles() as files:
        with handing_over(user, release, tier):
            manifest = write_files(user, release, tier, files)
            taken = [name for name in sorted(files.by_path) if (out / name).exists()]
            if taken and not (out / MANIFEST).exists():
                raise InputError(
                    f"{out / taken[0]} is not from an export, and would be overwritten. Choose another "
                    "folder."
                )
        for name in OCCASIONAL_FILES if (out / MANIFEST).exists() else []:
            (out / name).unlink(missing_ok=True)
        # The manifest goes first, so that an export that is cut short can be replaced by the next.
        for name, file in sorted(files.finished(), key=lambda pair: pair[0] != MANIFEST):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            with (out / name).open("wb") as copy:
                shutil.copyfileobj(file, copy)
    return manifest


def write_archive(user: Visitor, release: Release, tier: str, target: IO[bytes]) -> None:
    with (
        ExportFiles() as files,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        write_files(user, release, tier, files)
        for name, file in files.finished():
            with archive.open(name, "w", force_zip64=True) as entry:  # opened by name, it gets a fixed date
                shutil.copyfileobj(file, entry)
