"""A round that asks for labels from each group is a secret ballot.

Who shares items with whom would show who shares a group, and so would how many labels each person gave. So
curators are never told who labelled such a usage, in any round. The gate still counts one vote a person.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from django.db.models import QuerySet

from annotation.labelling.consensus.labels import role_of
from annotation.models.labelling import Answer, Assignment, Item, Purpose
from annotation.models.people import Annotator
from slangq.accounts.models import Collection


class SecretBallot:
    """Of all the collection's usages, or only of `usages`."""

    def __init__(self, collection: Collection, usages: Iterable[int] | None = None) -> None:
        self.collection = collection
        rounds = [pk for pk, groups in collection.rounds.values_list("pk", "groups") if groups]
        items = Item.objects.filter(round__in=rounds, purpose=Purpose.WORK)
        self.items: QuerySet[Item] = items if usages is None else items.filter(usage__in=usages)

    @cached_property
    def usages(self) -> set[int]:
        return set(self.items.values_list("subject", flat=True))

    @cached_property
    def aliases(self) -> dict[tuple[int, int], str]:
        """By usage and annotator. Each usage numbers its people afresh, by their first answers."""
        answers = Answer.objects.filter(assignment__item__usage__in=self.items.values("usage")).order_by("pk")
        pairs = dict.fromkeys(answers.values_list("assignment__item__usage", "assignment__annotator"))
        kinds = {each.pk: kind_of(each) for each in self.collection.annotators.all()} if pairs else {}
        aliases, seen = {}, Counter[tuple[int, str]]()
        for usage, annotator in pairs:
            if kind := kinds[annotator]:
                seen[usage, kind] += 1
                aliases[usage, annotator] = f"Unnamed {kind} {seen[usage, kind]}"
        return aliases

    def name(self, usage: int, annotator: Annotator) -> str:
        """What to call the author of a label of this usage."""
        return self.aliases.get((usage, annotator.pk), annotator.name)


def is_alias(name: str) -> bool:
    return bool(re.fullmatch(r"unnamed (simulated )?\w+ \d+", name, re.IGNORECASE))


def kind_of(annotator: Annotator) -> str:
    """A file's annotator has one role and one nature, so each pair of them has its own aliases."""
    if annotator.nature == Annotator.Nature.MODEL:
        return ""  # a model is in no group, and keeps its name
    return (
        role_of(annotator)
        if annotator.nature == Annotator.Nature.PERSON
        else f"simulated {role_of(annotator)}"
    )


def with_names(collection: Collection, responses: Iterable[Assignment]) -> list[tuple[Assignment, str]]:
    """Each with what to call its author."""
    responses = list(responses)
    ballot = SecretBallot(collection, {each.item.usage_id for each in responses if each.item.usage_id})
    return [(each, ballot.name(each.item.usage_id or 0, each.annotator)) for each in responses]
