"""What people have said of each usage's sense so far. Unlike the gate, it does not wait for every vote."""

from typing import NamedTuple

from django.db.models import QuerySet

from annotation.labelling.consensus.evidence import load_evidence
from annotation.models.corpus import Usage
from annotation.rules.consensus import NONE, is_slang
from slangq.accounts.models import Collection


class SoFar(NamedTuple):
    senses: dict[int, int | None]  # by usage: the sense's id, or None for "no slang sense"
    split: dict[int, list[int]]  # most call these slang, but differ on the sense: each slang vote's


def labels_so_far(collection: Collection, usages: QuerySet[Usage] | None = None) -> SoFar:
    found = SoFar({}, {})
    for usage, evidence in load_evidence(collection, usages).items():
        sense = evidence._replace(needed=1).labels.sense
        if is_slang(sense) or sense == NONE:
            found.senses[usage] = None if sense == NONE else int(sense)
        elif not evidence.verdict:
            named = [int(vote.sense) for vote in evidence.experts if is_slang(vote.sense)]
            if 2 * len(named) > len(evidence.experts):
                found.split[usage] = named
    return found
