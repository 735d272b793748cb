"""Seeded samples of usages for a round."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, Self

from django.db.models import Exists, OuterRef, QuerySet, TextChoices
from pydantic import Field, model_validator

from annotation.labelling.consensus.evidence import labelled, load_evidence
from annotation.labelling.learning.lots import population
from annotation.labelling.learning.picks import Pick, by_model, capped, mixed, random_picks
from annotation.labelling.questionnaires.own import known_questions
from annotation.lexicon.spellings import terms_named
from annotation.models.corpus import Usage
from annotation.models.labelling import Drawn, Item, Purpose, Round
from annotation.models.predictions import SenseModel
from annotation.rules.consensus import NONE, is_disputed
from annotation.rules.questions import Kind
from annotation.visibility import log_shown, usages_for
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.operations.options import Flag, Folded, Labels, Menu, Options, Seed

MAX_ITEMS = 10_000_000
MAX_PICKED = 5000  # by the model, or listed
FIRST_STEP = 40  # of a round that follows the model


class Pool(TextChoices):
    NEW = "new", "The short list, less what is labelled or in an open round"
    ALL = "all", "The whole short list"
    LABELLED = "labelled", "Usages that have a label"
    DISPUTED = "disputed", "Usages on which the experts disagree"
    NEGATIVES = "negatives", "Usages with no slang sense, whose harm has not been judged"
    REJECTED = "rejected", "Usages that the prefilter rejected"
    LIKELY = "likely", "The likeliest slang, by the sense model"
    INFORMATIVE = "informative", "What the sense model would learn most from"
    RANDOM = "random", "A random sample of all usages, to measure the sense model"
    LISTED = "listed", "The usages whose ids are listed"


BY_MODEL = (Pool.LIKELY, Pool.INFORMATIVE)


def source_menu(collection: Collection, user: User) -> list[tuple[str, str]]:
    return list(collection.sources.values_list("name", "name"))


class Sampling(Options):
    pool: Annotated[Pool, Labels(dict(Pool.choices))] = Field(Pool.NEW, title="Draw from")
    size: int | None = Field(
        None, ge=1, le=MAX_ITEMS, title="Items", description="How many to draw; by default all."
    )
    terms: Annotated[list[str], Flag("--term"), Folded()] = Field([], title="Only these terms")
    sources: Annotated[list[str], Flag("--source"), Menu(source_menu), Folded()] = Field(
        [], title="Only these sources"
    )
    least_rating: Annotated[int | None, Folded()] = Field(None, ge=1, le=5, title="Lowest prefilter rating")
    per_term: Annotated[int | None, Folded()] = Field(None, ge=1, le=MAX_ITEMS, title="Most items a term")
    seed: Annotated[Seed, Folded()] = 0
    follow: bool = Field(
        False,
        title="Follow the sense model as it learns",
        description="Items are drawn a few at a time, until there are as many as asked for.",
    )
    goal: Annotated[int | None, Folded()] = Field(
        None,
        ge=1,
        le=MAX_PICKED,
        title="Usages a sense",
        description="The likeliest pool stops at this many.",
    )
    random_percent: Annotated[int, Folded()] = Field(
        10,
        ge=5,
        le=90,
        title="Per cent drawn at random",
        description="Of a round that the sense model draws.",
    )
    usages: Annotated[list[int], Flag("--usage"), Folded()] = Field(
        [], max_length=MAX_PICKED, title="Ids of the listed usages"
    )

    @model_validator(mode="after")
    def check_pool(self) -> Self:
        if bool(self.usages) != (self.pool == Pool.LISTED):
            raise ValueError("a list of usages goes with the pool “listed”, and that pool needs one")
        if self.pool == Pool.LISTED and (
            self.size or self.terms or self.sources or self.least_rating or self.per_term
        ):
            raise ValueError("every listed usage is drawn, so leave out the size and the filters")
        if self.follow and self.pool not in BY_MODEL:
            raise ValueError("only the pools “likely” and “informative” can follow the sense model")
        if self.goal and self.pool != Pool.LIKELY:
            raise ValueError("a goal is for the pool “likely”")
        if self.pool == Pool.RANDOM and (self.per_term or self.seed):
            raise ValueError(
                "the random sample is one for the whole collection, with no seed or limit a term"
            )
        if self.pool in BY_MODEL and not (self.size or self.goal):
            raise ValueError(f"say how many items to draw from the pool “{self.pool}”")
        if self.pool in BY_MODEL and (self.size or 0) > MAX_PICKED:
            raise ValueError(f"the sense model draws {MAX_PICKED:,} items a round at most")
        return self

    @classmethod
    def stored(cls, sample: dict[str, Any]) -> Self:
        return cls.parse({name: value for name, value in sample.items() if name in cls.model_fields})

    def first_step(self) -> Self:
        return (
            self.model_copy(update={"size": min(self.size or FIRST_STEP, FIRST_STEP)})
            if self.follow
            else self
        )


def draws_so_far(collection: Collection) -> set[tuple[int, int, str]]:
    """It changes whenever a round takes usages or lets them go."""
    return set(collection.rounds.values_list("pk", "size", "status"))


def picks_for(collection: Collection, sample: Sampling, adding_to: Round | None = None) -> dict[int, Pick]:
    """Usage ids in the order to deal them, each with how it was drawn."""
    if sample.pool == Pool.LISTED:
        return listed(collection, sample.usages)
    if sample.pool in BY_MODEL:
        return model_picks(collection, sample, adding_to)
    usages = narrowed(pool_of(collection, sample.pool), collection, sample)
    # With a sense model, an ordinary round adds to the random sample too.
    is_plain = sample.pool == Pool.NEW and not sample.seed and not sample.per_term
    if sample.pool == Pool.RANDOM or (is_plain and SenseModel.objects.filter(collection=collection).exists()):
        among = population(collection) if sample.pool == Pool.RANDOM else collection.usages.short_list()
        return random_picks(usages, narrowed(among, collection, sample), sample.size)
    drawn = shuffled(collection, usages, sample)
    chosen = drawn[: sample.size]
    return dict.fromkeys(
        chosen, Pick(Drawn.RANDOM, None if sample.per_term or not drawn else len(chosen) / len(drawn))
    )


def shuffled(collection: Collection, usages: QuerySet[Usage], sample: Sampling) -> list[int]:
    """So that a round that stops early has still labelled a fair sample."""
    # Ordered by content: ids depend on which worker stored a sentence first.
    rows = list(usages.order_by("sentence__digest", "term__key").values_list("pk", "term"))
    if sample.pool == Pool.DISPUTED:
        free_text = {each.name for each in known_questions(collection) if each.kind == Kind.TEXT}
        disputed = {
            usage for usage, each in load_evidence(collection).items() if is_disputed(each.experts, free_text)
        }
        rows = [row for row in rows if row[0] in disputed]
    if sample.pool == Pool.NEGATIVES:
        evidence = load_evidence(collection).items()
        unchecked = {
            pk for pk, each in evidence if each.labels.sense == NONE and not each.is_checked_for_harm
        }
        rows = [row for row in rows if row[0] in unchecked]
    random.Random(sample.seed).shuffle(rows)
    drawn, taken = [], defaultdict[int, int](int)
    for usage, term in rows:
        if not sample.per_term or taken[term] < sample.per_term:
            taken[term] += 1
            drawn.append(usage)
    return drawn


def listed(collection: Collection, ids: list[int]) -> dict[int, Pick]:
    known = set(
        collection.usages.filter(pk__in=[pk for pk in ids if 0 < pk < 2**62]).values_list("pk", flat=True)
    )
    if unknown := [pk for pk in ids if pk not in known]:
        raise InputError(f"This collection has no usage with the id {unknown[0]}.")
    return dict.fromkeys(ids, Pick(Drawn.LISTED, 1.0))


def model_picks(collection: Collection, sample: Sampling, adding_to: Round | None) -> dict[int, Pick]:
    """The model's choice, with a random share that is drawn from the rejected usages too."""
    size, share = sample.size or MAX_PICKED, sample.random_percent / 100
    free, every = (
        narrowed(each, collection, sample)
        for each in (pool_of(collection, Pool.RANDOM), population(collection))
    )
    at_random = random_picks(free, every, max(round(size * share), 1) if size > 1 else 0)
    taken = set() if sample.goal else set(at_random)
    had = Counter(
        adding_to.items.filter(purpose=Purpose.WORK).values_list("usage__term", flat=True)
        if adding_to
        else []
    )
    kept = free.filter(is_rejected=False)
    if adding_to:  # newly mined usages must not stall the round. Until they are read, only lots draw them.
        kept = kept.filter(predictions__probability__isnull=False)
    candidates = capped(by_model(collection, kept, sample.pool, sample.goal, taken), sample.per_term, had)
    picked = [each.usage for each in islice(candidates, size - len(at_random))]
    if sample.goal:  # it may need far fewer than the budget, and the random share is of those
        at_random = random_picks(
            free, every, min(math.ceil(len(picked) * share / (1 - share)), len(at_random))
        )
        picked = [pk for pk in picked if pk not in at_random]
    return mixed(picked, sample.pool, at_random, sample.seed)


def drawn_items(round: Round, by: User) -> Iterator[dict[str, Any]]:
    """In the order in which they are dealt."""
    items = round.items.filter(purpose=Purpose.WORK, usage__in=usages_for(by)).order_by("pk")
    log_shown(by, items.values_list("usage__sentence", flat=True), "a round’s items")
    for row in items.values_list(
        "usage", "usage__term__headword", "usage__sentence__text", "drawn", "chance"
    ):
        found = dict(zip(("usage", "term", "sentence", "drawn", "chance"), row, strict=True))
        yield found | ({"drawn": Drawn.IMPORTED, "chance": None} if round.kind == Round.Kind.IMPORTED else {})


def pool_of(collection: Collection, pool: str) -> QuerySet[Usage]:
    usages = Usage.objects.filter(collection=collection)
    if pool in (Pool.LABELLED, Pool.DISPUTED, Pool.NEGATIVES):
        return labelled(usages)
    if pool == Pool.ALL:
        return usages.short_list()
    waiting = Item.objects.filter(usage=OuterRef("pk")).exclude(round__status=Round.Status.CLOSED)
    by_pool = {Pool.REJECTED: usages.rejected(), Pool.RANDOM: usages.filter(duplicate_of=None)}
    candidates = by_pool.get(Pool(pool), usages.short_list())
    return candidates.filter(~Exists(waiting)).exclude(pk__in=labelled(usages))


def narrowed(usages: QuerySet[Usage], collection: Collection, sample: Sampling) -> QuerySet[Usage]:
    if sample.terms:
        usages = usages.filter(term__in=terms_named(collection, sample.terms))
    if sample.sources:
        if missing := set(sample.sources) - set(collection.sources.values_list("name", flat=True)):
            raise InputError(f"This collection has no source called “{min(missing)}”.")
        usages = usages.filter(source__name__in=sample.sources)
    return usages.filter(rating__gte=sample.least_rating) if sample.least_rating else usages
