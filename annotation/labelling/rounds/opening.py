"""Opening rounds, and opening one again."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from annotation.labelling.questionnaires.own import asked_in
from annotation.labelling.queue import practice
from annotation.labelling.queue.participants import add_participant, require_team_for, team_of
from annotation.labelling.queue.quotas import require_room_for_groups
from annotation.labelling.rounds import filling, sampling
from annotation.labelling.rounds.upkeep import require_filled
from annotation.labelling.wordings import current_wording
from annotation.models.labelling import Drawn, Item, Purpose, Round
from annotation.models.lexicon import Sense
from annotation.models.people import VersionedText
from slangq.accounts.archives import refuse_if_archived
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched
from slangq.errors import InputError
from slangq.jobs.models import Job

MAX_OVERLAP = 50


@dataclass(frozen=True)
class Draft:
    """An unsaved round, with its subjects in the order to deal them.

    With no `people` it is open to all the collection's annotators and curators.
    """

    round: Round
    subjects: Sequence[int]
    people: Sequence[User] = ()
    references: Sequence[practice.Reference] = ()


def open_drafts(drafts: Sequence[Draft], by: User | None = None) -> list[Round]:
    """With `by`, large rounds come back still opening, and a job of theirs fills them."""
    with transaction.atomic():
        for draft in drafts:
            save_draft(draft)
        filling.fill({draft.round: draft.subjects for draft in drafts}, by)
    return [draft.round for draft in drafts]


def check_settings(round: Round, people: Sequence[User]) -> None:
    refuse_if_archived(round.collection)
    if not 1 <= round.overlap <= MAX_OVERLAP:
        raise InputError(f"The overlap must be from 1 to {MAX_OVERLAP}.")
    if people and len(people) < round.overlap:
        raise InputError(
            f"An overlap of {round.overlap} needs at least {round.overlap} people, as each item is labelled "
            "by that many. Add people, or lower the overlap."
        )
    if round.qualifying_percent and not round.practice_size:
        raise InputError(
            "A qualifying score needs practice items to be scored on. Ask for some, or for no score."
        )
    require_room_for_groups(round)


def save_draft(draft: Draft) -> None:
    round, people = draft.round, draft.people
    check_settings(round, people)
    if not draft.subjects:
        raise InputError(
            "Nothing matches this sample, so there is no round to open. Sentences that are in a round "
            "already are not drawn again: widen the sample, or mine more text."
        )
    round.size = len(draft.subjects)
    round.is_open_to_all = not people and round.kind != Round.Kind.CROWD
    round.save()
    for person in people:
        add_participant(round, person)
    Item.objects.bulk_create(
        Item(
            round=round,
            purpose=Purpose.PRACTICE if index < round.practice_size else Purpose.GOLD,
            subject=reference.usage,
            usage_id=reference.usage,
            expected=reference.expected,
            feedback=reference.feedback,
        )
        for index, reference in enumerate(draft.references)
    )


def require_all_filled(rounds: QuerySet[Round]) -> None:
    """The items of a round that is still opening are not all there yet, so they would pass for new."""
    for unfilled in rounds.filter(status=Round.Status.OPENING):
        require_filled(unfilled)


def open_drawn(
    collection: Collection,
    sample: sampling.Sampling,
    drafts_of: Callable[[list[int]], Sequence[Draft]],
    by: User | None = None,
    *,
    in_job: Job | None = None,
) -> list[Round]:
    """The draw is slow, and so holds no lock. It is made again if another round has drawn meanwhile."""
    while True:
        before = sampling.draws_so_far(collection)
        require_all_filled(collection.rounds.exclude(job=in_job) if in_job else collection.rounds.all())
        picks = sampling.picks_for(collection, sample.first_step())
        drafts = drafts_of(list(picks))
        are_alike = {pick.how for pick in picks.values()} == {Drawn.RANDOM} and len(set(picks.values())) == 1
        if are_alike:  # a job may fill such a round, and takes the chance from it
            for draft in drafts:
                draft.round.sample["chance"] = next(iter(picks.values())).chance
        with transaction.atomic():
            lock_collection(collection)
            if sampling.draws_so_far(collection) == before:
                rounds = open_drafts(drafts, by)
                if not are_alike:
                    for round in rounds:
                        filling.record_picks(round, picks)
                return rounds


def with_references(round: Round, usages: Sequence[int], seed: int, people: Sequence[User] = ()) -> Draft:
    """A usage that serves as practice or gold in a round is not also labelled in it."""
    round.guidelines = round.guidelines or current_wording(round.collection, VersionedText.Kind.GUIDELINES)
    round.question_set = round.question_set or round.collection.question_sets.first()
    known = practice.references(
        round.collection,
        round.practice_size + round.gold_size,
        seed,
        for_volunteers=round.kind == Round.Kind.CROWD,
        rather_not=set(usages),
        own=asked_in(round),
    )
    reserved = {reference.usage for reference in known}
    return Draft(round, [usage for usage in usages if usage not in reserved], people, known)


def open_round(round: Round, subjects: Sequence[int], people: Sequence[User] = ()) -> Round:
    return open_drafts([Draft(round, subjects, people)])[0]


def open_with_references(
    round: Round, usages: Sequence[int], seed: int, people: Sequence[User] = (), *, by: User | None = None
) -> Round:
    return open_drafts([with_references(round, usages, seed, people)], by)[0]


def open_usage_round(
    round: Round, sample: sampling.Sampling, people: Sequence[User] = (), *, by: User | None = None
) -> Round:
    round.sample = sample.model_dump(mode="json")
    return open_drawn(
        round.collection, sample, lambda usages: [with_references(round, usages, sample.seed, people)], by
    )[0]


def open_entry_round(
    round: Round,
    people: Sequence[User] = (),
    *,
    size: int | None = None,
    seed: int = 0,
    by: User | None = None,
) -> Round:
    senses = list(
        Sense.objects.slang().filter(term__collection=round.collection).values_list("pk", flat=True)
    )
    random.Random(seed).shuffle(senses)
    round.questionnaire, round.sample = "entries", {"size": size, "seed": seed}
    return open_drafts([Draft(round, senses[:size], people)], by)[0]


def relabel(round: Round, *, by: User | None = None) -> Round:
    """The same items and people again, under the newest guidelines and questions.

    Each person's newer answer counts. A round is repeated once. Asking again gives the same repeat,
    which can itself be repeated.
    """
    if round.kind in (Round.Kind.CROWD, Round.Kind.IMPORTED):
        raise InputError("Only a round of the team’s own can be labelled again.")
    require_filled(round)
    repeat = Round.objects.filter(repeats=round)
    try:
        return repeat.first() or open_drafts([repeat_of(round)], by)[0]
    except IntegrityError:
        if found := repeat.first():  # a request at the same moment came first
            return found
        raise


def repeat_of(round: Round) -> Draft:
    require_team_for(round.collection, round.overlap)
    again = Round(
        collection=round.collection,
        name=f"{round.name[:90]} (again)",
        repeats=round,
        questionnaire=round.questionnaire,
        kind=round.kind,
        overlap=round.overlap,
        sample=round.sample,
        practice_size=round.practice_size,
        gold_size=round.gold_size,
        qualifying_percent=round.qualifying_percent,
        batch_size=round.batch_size,
        groups=round.groups,
        per_group=round.per_group,
        always_asks_harm=round.always_asks_harm,
        guidelines=round.guidelines and current_wording(round.collection, VersionedText.Kind.GUIDELINES),
    )
    subjects = list(round.items.filter(purpose=Purpose.WORK).order_by("pk").values_list("subject", flat=True))
    joined = team_of(round.collection).filter(annotators__participants__round=round)
    people = [] if round.is_open_to_all else list(joined)
    if round.questionnaire == "usages":
        return with_references(again, subjects, round.sample.get("seed", 0), people)
    return Draft(again, subjects, people)


def drop_subjects(questionnaire: str, subjects: Iterable[int]) -> None:
    """Take subjects that have been withdrawn out of every round, with the answers about them."""
    for batch in batched(subjects):
        Item.objects.filter(round__questionnaire=questionnaire, subject__in=batch).delete()
