"""Where text came from, and under which licence."""

from typing import Any

from django.db import transaction

from annotation.labelling.harm import heed_source
from annotation.lexicon import history
from annotation.models.lexicon import Source
from slangq.accounts.models import Collection, User
from slangq.errors import InputError

FIELDS = ["name", "licence", "url", "is_redistributable", "is_synthetic"]


def source_named(collection: Collection, name: str, licence: str = "", is_synthetic: bool = False) -> Source:
    """Found or made. An import may fill in a licence, but it changes nothing that a curator has stated."""
    defaults = {"licence": licence[:200], "is_synthetic": is_synthetic}
    source, _ = collection.sources.get_or_create(name=name[:200], defaults=defaults)
    if is_synthetic and not source.is_synthetic:
        raise InputError(f"The source “{name}” holds people’s text. Give model-written text another source.")
    if licence and not source.licence:
        source.licence = licence[:200]
        source.save(update_fields=["licence"])
    return source


def described(source: Source) -> dict[str, Any]:
    labels = ["name", "licence", "address", "right to redistribute", "model-written mark"]
    return {label: getattr(source, name) for label, name in zip(labels, FIELDS, strict=True)}


@transaction.atomic
def save_source(source: Source, *, by: User) -> Source:
    if source.collection.sources.filter(name=source.name).exclude(pk=source.pk).exists():
        raise InputError(f"There is already a source called “{source.name}”.")
    old = Source.objects.filter(pk=source.pk).first()
    source.save()
    if old:
        history.record_differences(source, "the source", described(old), described(source), by=by)
        if old.is_redistributable != source.is_redistributable:
            heed_source(source)
    else:
        history.record(source, "Added the source", after=source.licence, by=by)
    return source
