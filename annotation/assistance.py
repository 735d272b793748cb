"""What the jobs that ask a model have in common."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from annotation.prompts import Wording
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.inference import backends, clearances, profiles
from slangq.inference.interface import Ability
from slangq.inference.models import Profile
from slangq.jobs.kinds import Step
from slangq.jobs.models import Job
from slangq.jobs.work import Work
from slangq.tiers import Tier

# SLAyiNG's model for merging definitions and for near duplicates. The thresholds are tuned to it.
SENTENCE_ENCODER = "sentence-transformers/all-mpnet-base-v2"


def or_built_in(profile: Profile | None, hub_id: str, ability: Ability) -> int:
    """The id of the chosen profile, or of slangq's own choice."""
    profile = profile or profiles.builtin(hub_id)
    profiles.require(profile, ability)
    return profile.pk


def profile_of(job: Job, role: str = "profile") -> Profile:
    if profile := Profile.objects.filter(pk=job.params[role]).first():
        return profile
    raise InputError("The model that this job uses has been deleted. Start it again with another.")


def model_of(work: Work, ability: Ability, role: str = "profile") -> Any:
    return backends.open_backend(profile_of(work.job, role), ability, work)


def require_leave_for_definitions(profile: Profile, collection: Collection) -> None:
    """A lexicon may go to any model, unless some of it may not be passed on."""
    if collection.sources.filter(is_redistributable=False, senses__isnull=False).exists():
        clearances.require_clearance(profile, collection, Tier.INTERNAL)


def asking(profile: Profile, prompt: Wording) -> dict[str, Any]:
    """A job's record of whom it asks and in which words."""
    wording = {"prompt": prompt.name, "version": prompt.version, "template": prompt.template}
    return {"profile": profile.pk, "model": profile.name, "queue": profile.queue, **wording}


def asking_steps(
    label: str, run: Callable[[Work], None], plan: Callable[[Job], Iterable[Any]], *then: Step
) -> Callable[[Job], Sequence[Step]]:
    """The steps of a job launched with `asking`. An endpoint needs no worker that holds a model."""
    return lambda job: [Step(label, run, plan, job.params["queue"]), *then]


def check_threshold(threshold: float) -> None:
    if not 0 < threshold <= 1:
        raise InputError("The threshold is a cosine: more than 0, and at most 1.")


def named(name: str, user: User) -> Profile | None:
    return profiles.profile_named(name, user) if name else None
