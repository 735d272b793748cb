"""A release as one file to download.

What strangers can ask for is built once for each revision. The rest is built each time, for people whom the
curators know, so that no file on the disk holds it.
"""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import metadata
from typing import IO

from django.conf import settings
from django.forms import model_to_dict
from django.http import Http404

from annotation.models.releases import Release
from annotation.releases import credit, kept_downloads
from annotation.releases.export.bundle import handing_over, is_current, write_archive
from annotation.releases.export.dictionary import dictionary_html
from annotation.releases.export.files import nameless_file
from annotation.releases.export.records import fields_of, item_batches
from annotation.releases.statistics import has_items
from slangq.accounts.roles import Visitor
from slangq.hosting.data_directory import exclusive
from slangq.hosting.threads import WEB_THREADS
from slangq.tables import csv_chunks, jsonl_chunks
from slangq.tiers import Tier

ENDINGS = ("zip", "jsonl", "csv", "html")


def file_name(release: Release, tier: str, ending: str) -> str:
    mark = "" if release.is_published else f"-{release.status}"
    return f"{release.collection.slug}-v{release.version}-r{release.revision}-{tier}{mark}.{ending}"


def download(user: Visitor, release: Release, tier: str, ending: str) -> IO[bytes]:
    """The export as a ZIP, the items as a table or the dictionary. The caller closes it."""
    if ending not in ENDINGS:
        raise Http404(f"Downloads come as {', '.join(ENDINGS)}.")
    if ending == "html" and tier != Tier.PUBLIC:
        raise Http404("The dictionary holds public text only.")
    with ExitStack() as unless_complete:
        with handing_over(user, release, tier):
            if ending == "zip" and not has_items(release, tier):
                raise Http404(f"{release} has no {tier} sentences to download.")
            make = built_once if release.is_published and tier == Tier.PUBLIC else built_afresh
            file = unless_complete.enter_context(make(user, release, tier, ending))
        unless_complete.pop_all()
    file.seek(0)
    return file


@contextmanager
def turn_to_build() -> Iterator[None]:
    """One file is built at a time, and those who wait for theirs keep nobody else waiting."""
    with WEB_THREADS.with_a_stand_in(), exclusive(settings.DATA_DIR / "downloads.lock"):
        yield


def built_afresh(user: Visitor, release: Release, tier: str, ending: str) -> IO[bytes]:
    with turn_to_build():
        return built(user, release, tier, ending)


def built_once(user: Visitor, release: Release, tier: str, ending: str) -> IO[bytes]:
    stamp = stamp_of(release)
    if kept := kept_downloads.opened(release, stamp, ending):
        return kept
    with turn_to_build():
        if kept := kept_downloads.opened(release, stamp, ending):  # another request built it meanwhile
            return kept
        file = built(user, release, tier, ending)
        kept_downloads.keep(release, stamp, ending, file)
        # A takedown that committed during the build found nothing to remove.
        if not is_current(release):
            kept_downloads.discard(release)
    return file


def stamp_of(release: Release) -> str:
    """Differs whenever the files would."""
    own = (release.created_at, release.revision, release.content_hash, credit.address_of(release))
    inputs = (own, model_to_dict(release.collection), metadata.version("slangq"))
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]


def built(user: Visitor, release: Release, tier: str, ending: str) -> IO[bytes]:
    with ExitStack() as unless_complete:
        file = unless_complete.enter_context(nameless_file())
        records = (record for batch in item_batches(user, release, tier) for record in batch)
        if ending == "zip":
            write_archive(user, release, tier, file)
        elif ending == "html":
            file.write(dictionary_html(user, release).encode())
        elif ending == "csv":
            file.writelines(csv_chunks(list(fields_of(release)), records))
        else:
            file.writelines(jsonl_chunks(records))
        unless_complete.pop_all()
    file.seek(0)
    return file
