"""SLAyiNG's two set pieces: a primary annotator with shared checks, and the crowd round."""

import math
import random
from collections.abc import Sequence

from annotation.labelling.consensus.decisions import decide
from annotation.labelling.rounds import sampling
from annotation.labelling.rounds.opening import Draft, open_drawn, open_with_references, with_references
from annotation.models.labelling import Round
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.tiers import Tier

PILOT_SIZE = 50
BATCHES = 3
CHECK_SIZE = 100
CROWD_OVERLAP = 2
CROWD_BATCH = 30
CROWD_PERCENT = 12
RESTRICTED_PERCENT = 70


def open_plan(
    collection: Collection,
    sample: sampling.Sampling,
    primary: User,
    checkers: Sequence[User],
    *,
    pilot_size: int = PILOT_SIZE,
    batches: int = BATCHES,
    check_size: int = CHECK_SIZE,
    by: User | None = None,
) -> list[Round]:
    """A pilot by everyone, then the primary annotator's batches with a check by everyone between them.

    Only the first round is open; the others wait, paused, for the curator to read the agreement. Until
    they are opened, they follow any change to the guidelines.
    """
    if sample.follow:
        raise InputError("A plan is drawn all at once, so it cannot follow the model. Open a single round.")
    everyone = list(dict.fromkeys([primary, *checkers]))
    if len(everyone) < 2:
        raise InputError("Checks need at least one person besides the primary annotator.")

    def drafts_of(usages: list[int]) -> list[Draft]:
        drafts: list[Draft] = []
        for name, kind, drawn, people in plan_steps(usages, everyone, pilot_size, batches, check_size):
            round = Round(collection=collection, name=name, kind=kind, overlap=len(people))
            round.always_asks_harm = sample.pool == sampling.Pool.NEGATIVES
            if drafts:
                round.status, round.follows_guidelines = Round.Status.PAUSED, True
            round.sample = sample.model_dump(mode="json") | {"size": len(drawn)}
            drafts.append(with_references(round, drawn, sample.seed, people))
        return drafts

    return open_drawn(collection, sample, drafts_of, by)


def plan_steps(
    usages: list[int], everyone: list[User], pilot_size: int, batches: int, check_size: int
) -> list[tuple[str, Round.Kind, list[int], list[User]]]:
    """Each round's name, kind, usages and people. The first of `everyone` is the primary annotator."""
    checks = max(batches - 1, 1)
    shared = pilot_size + checks * check_size
    if len(usages) < shared + batches:
        raise InputError(
            f"The pilot and the checks take {shared:,} usages, and the sample has {len(usages):,}. Make "
            "them smaller."
        )
    steps = [("Pilot", Round.Kind.PILOT, usages[:pilot_size], everyone)] if pilot_size else []
    for index in range(batches):
        steps.append((f"Batch {index + 1}", Round.Kind.MAIN, usages[shared + index :: batches], everyone[:1]))
        if index < checks:
            start = pilot_size + index * check_size
            steps.append(
                (f"Check {index + 1}", Round.Kind.CHECK, usages[start : start + check_size], everyone)
            )
    return steps


def open_crowd_round(
    round: Round,
    *,
    percent: int = CROWD_PERCENT,
    restricted_percent: int = RESTRICTED_PERCENT,
    seed: int = 0,
    by: User | None = None,
) -> Round:
    """Volunteers check what the experts would release. Restricted candidates are oversampled."""
    decisions = sorted(decide(round.collection).items())
    public = [usage for usage, decision in decisions if decision.tier == Tier.PUBLIC]
    restricted = [usage for usage, decision in decisions if decision.tier == Tier.RESTRICTED]
    if not public and not restricted:
        raise InputError(
            "Volunteers check what the experts have passed, and nothing has passed yet. "
            "Label a round with your team first."
        )
    size = math.ceil((len(public) + len(restricted)) * percent / 100)
    chance = random.Random(seed)
    sensitive = chance.sample(restricted, math.ceil(len(restricted) * max(restricted_percent, percent) / 100))
    # Never fewer public items than half the sample: they are all that some volunteers will be shown.
    usages = sensitive + chance.sample(
        public, min(max(size - len(sensitive), math.ceil(size / 2)), len(public))
    )
    chance.shuffle(usages)

    round.kind = Round.Kind.CROWD
    round.sample = {"percent": percent, "restricted_percent": restricted_percent, "seed": seed}
    return open_with_references(round, usages, seed, by=by)
