"""A file's ids, dates and long texts, which are kept beside its labels and exported with them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from annotation.models.corpus import Usage
from annotation.models.labelling import LabelDetails
from slangq.accounts.models import Collection
from slangq.db.bulk import BATCH, as_json, batched, insert_rows

type Cells = dict[str, str]
type Owner = tuple[int, int | None]  # a usage and an annotator, who is None for a verdict


def details_in(collection: Collection) -> dict[Owner, Cells]:
    """A later file's cell replaces an earlier one's."""
    found = defaultdict[Owner, Cells](dict)
    rows = LabelDetails.objects.filter(usage__collection=collection).order_by("pk")
    for usage, annotator, cells in rows.values_list("usage", "annotator", "cells").iterator(BATCH):
        found[usage, annotator] |= cells or {}
    return dict(found)


def new_details(collection: Collection, given: Iterable[tuple[Owner, Cells]]) -> list[tuple[Owner, Cells]]:
    known = cache(lambda: details_in(collection))
    return [
        (owner, cells) for owner, cells in given if cells and cells.items() - known().get(owner, {}).items()
    ]


def store_details(details: list[tuple[Owner, Cells]]) -> None:
    """Less those of a usage that has been taken down since the file was read."""
    usages = Usage.objects.values_list("pk", flat=True)
    there = {
        pk for batch in batched({usage for (usage, _), _ in details}) for pk in usages.filter(pk__in=batch)
    }
    rows = ((*owner, as_json(cells)) for owner, cells in details if owner[0] in there)
    insert_rows(LabelDetails, ["usage", "annotator", "cells"], rows)
