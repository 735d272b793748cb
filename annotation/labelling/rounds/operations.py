"""The four ways to open a round, with their options."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from annotation.labelling.groups import groups_in
from annotation.labelling.learning.jobs import require_usages
from annotation.labelling.questionnaires.editing import question_set_numbered, version_numbered
from annotation.labelling.queue.participants import require_team_for, team_of
from annotation.labelling.rounds import after_reading, opening, plans
from annotation.labelling.rounds.sampling import MAX_ITEMS, Pool, Sampling
from annotation.labelling.wordings import current_wording, wording_numbered
from annotation.models.labelling import Round
from annotation.models.people import VersionedText
from slangq.accounts.models import Collection, User
from slangq.accounts.roles import account_named
from slangq.operations.options import Flag, Folded, Labels, Menu, Options, Positional, Seed

GUIDELINES = VersionedText.Kind.GUIDELINES


def experts(collection: Collection, user: User) -> list[tuple[str, str]]:
    return [(each.username, each.username) for each in team_of(collection)]


def versions_of_guidelines(collection: Collection, user: User) -> list[tuple[int, str]]:
    return [
        (number, f"Version {number}")
        for number in range(current_wording(collection, GUIDELINES).version, 0, -1)
    ]


def group_menu(collection: Collection, user: User) -> list[tuple[str, str]]:
    known = groups_in(collection)
    return [(name, name) for name in distinct([*known.offered, *known.imported])]


def distinct(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


def versions_of_questions(collection: Collection, user: User) -> list[tuple[int, str]]:
    newest = version_numbered(collection, None).version
    return [*((number, f"Version {number}") for number in range(newest, 0, -1)), (0, "None")]


Name = Annotated[str, Positional(), Field(min_length=1, max_length=100)]
Overlap = Annotated[int, Field(ge=1, le=opening.MAX_OVERLAP, description="How many people label each item.")]
People = Annotated[
    list[str],
    Flag("--person"),
    Menu(experts),
    Field(description="With nobody named, it is open to all the annotators and curators."),
]


class UsageRoundOptions(Options):
    name: Name
    overlap: Overlap = 2
    always_asks_harm: bool = Field(
        False,
        title="Ask about harm on every item",
        description="Also after “no slang sense”, so that such usages can be released as negatives.",
    )
    guidelines: Annotated[int | None, Menu(versions_of_guidelines, blank="The newest"), Folded()] = Field(
        None, ge=1, le=2**31, description="A version; by default the newest."
    )
    questions: Annotated[
        int | None, Menu(versions_of_questions, blank="The newest", shows_help=False), Folded()
    ] = Field(
        None,
        ge=0,
        le=2**31,
        title="Your own questions",
        description="A version of your own questions, or 0 for none; by default the newest.",
    )
    practice_size: Annotated[int, Folded()] = Field(
        0,
        ge=0,
        le=100,
        title="Practice items",
        description="Your practice examples first, then items whose answer is beyond doubt.",
    )
    qualifying_percent: Annotated[int, Folded()] = Field(
        0,
        ge=0,
        le=100,
        title="Qualifying score, in per cent",
        description="Of the practice items. 0 lets everyone through.",
    )
    gold_size: Annotated[int, Folded()] = Field(
        0,
        ge=0,
        le=1000,
        title="Hidden gold items",
        description="One is mixed into every ten items, until they run out.",
    )
    groups: Annotated[list[str], Flag("--group"), Menu(group_menu), Folded(), AfterValidator(distinct)] = (
        Field(
            [],
            title="Groups that label every item",
            description="Their places go only to people who let curators know their groups.",
        )
    )
    per_group: Annotated[int, Folded()] = Field(
        1, ge=1, le=opening.MAX_OVERLAP, title="Labels an item from each group"
    )

    def unsaved_round(self, collection: Collection) -> Round:
        settings = self.model_dump(
            include={field.name for field in Round._meta.fields} - {"guidelines", "sample"}
        )
        guidelines = wording_numbered(collection, GUIDELINES, self.guidelines) if self.guidelines else None
        asked = None if self.questions is None else question_set_numbered(collection, self.questions)
        return Round(collection=collection, guidelines=guidelines, question_set=asked, **settings)


class RoundOptions(UsageRoundOptions):
    kind: Annotated[Literal["main", "pilot", "check"], Labels(dict(Round.Kind.choices))] = "main"
    sample: Sampling = Sampling()
    people: People = []

    def unsaved_round(self, collection: Collection) -> Round:
        round = super().unsaved_round(collection)
        if self.sample.pool == Pool.NEGATIVES:
            round.always_asks_harm = True
        return round


class CrowdRoundOptions(UsageRoundOptions):
    percent: int = Field(plans.CROWD_PERCENT, ge=1, le=100, title="Per cent of the passed items")
    restricted_percent: int = Field(
        plans.RESTRICTED_PERCENT,
        ge=0,
        le=100,
        title="Per cent of the restricted candidates",
        description="Shown only to volunteers who opt in.",
    )
    batch_size: int = Field(plans.CROWD_BATCH, ge=1, le=1000, title="Items for each volunteer")
    seed: Annotated[Seed, Folded()] = 0


class PlanOptions(Options):
    primary: Annotated[str, Menu(experts)] = Field(title="Primary annotator")
    checkers: Annotated[list[str], Flag("--checker"), Menu(experts)] = Field(
        title="Who else labels the pilot and the checks"
    )
    sample: Sampling = Sampling()
    pilot_size: int = Field(plans.PILOT_SIZE, ge=0, le=MAX_ITEMS, title="Items in the pilot")
    batches: int = Field(plans.BATCHES, ge=1, le=50, title="Main batches")
    check_size: int = Field(plans.CHECK_SIZE, ge=1, le=MAX_ITEMS, title="Items in each check")


class EntryRoundOptions(Options):
    name: Name
    overlap: Overlap = 2
    people: People = []
    size: int | None = Field(
        None, ge=1, le=MAX_ITEMS, title="Entries", description="By default every slang sense."
    )
    seed: Annotated[Seed, Folded()] = 0


def accounts(usernames: Iterable[str]) -> list[User]:
    return list(dict.fromkeys(map(account_named, usernames)))


def start_round(collection: Collection, options: RoundOptions, *, by: User) -> Round:
    """Open a round on a seeded sample of usages, each labelled by as many people as the overlap says."""
    require_team_for(collection, options.overlap)
    round, people = options.unsaved_round(collection), accounts(options.people)
    require_usages(collection)
    if after_reading.has_to_read(collection, options.sample):
        return after_reading.open_after_reading(round, options.sample, people, by=by)
    return opening.open_usage_round(round, options.sample, people, by=by)


def start_crowd_round(collection: Collection, options: CrowdRoundOptions, *, by: User) -> Round:
    """Volunteers check a sample of what the experts have passed. They can only tighten a tier."""
    sample = options.model_dump(include={"percent", "restricted_percent", "seed"})
    return plans.open_crowd_round(options.unsaved_round(collection), **sample, by=by)


def start_plan(collection: Collection, options: PlanOptions, *, by: User) -> list[Round]:
    """As in SLAyiNG: a pilot by everyone, then batches by one person, with shared checks between.

    The first round opens now; you open each of the others once you have read the agreement.
    """
    sizes = options.model_dump(include={"pilot_size", "batches", "check_size"})
    return plans.open_plan(
        collection, options.sample, account_named(options.primary), accounts(options.checkers), **sizes, by=by
    )


def start_entry_round(collection: Collection, options: EntryRoundOptions, *, by: User) -> Round:
    """Speakers keep, fix or reject each entry of the lexicon."""
    require_team_for(collection, options.overlap)
    round = Round(collection=collection, name=options.name, overlap=options.overlap)
    return opening.open_entry_round(
        round, accounts(options.people), size=options.size, seed=options.seed, by=by
    )
