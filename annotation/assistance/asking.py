"""What the jobs that ask a model have in common."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field

from annotation.assistance.prompts import PromptTemplate
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.inference import clearances, profiles, similarity
from slangq.inference.interface import Ability
from slangq.inference.models import Profile
from slangq.jobs.kinds import Step
from slangq.jobs.models import Job
from slangq.jobs.work import Work
from slangq.languages.language import IN_ENGLISH, Language
from slangq.operations.options import Flag, Menu
from slangq.tiers import Tier

# SLAyiNG's model for merging definitions and for near duplicates. The thresholds are tuned to it.
SENTENCE_ENCODER = "sentence-transformers/all-mpnet-base-v2"


Threshold = Annotated[
    float, Field(gt=0, le=1, description="The cosine above which two texts count as the same.")
]


def model_menu(*abilities: Ability, default: str = "", blank: str = "") -> Menu:
    """For an option that names a model. With a `default`, leaving it empty takes that one.

    `blank` is what the menu calls leaving it empty, where that does something else.
    """

    def choices(collection: Collection, user: User) -> list[tuple[str, str]]:
        return [(each.name, str(each)) for each in profiles.profiles_for(user, *abilities)]

    if default and not blank:
        blank = f"{default.rpartition('/')[2]}, or a multilingual one (default)"
    return Menu(choices, blank=blank, shows_help=False)


ModelName = Annotated[str, Field(max_length=400, title="Model", description="A profile’s name.")]
ChatModelName = Annotated[ModelName, Flag("--model"), model_menu(Ability.CHAT)]
EncoderName = Annotated[
    ModelName,
    Flag("--model"),
    model_menu(Ability.ENCODER, default=SENTENCE_ENCODER),
    Field(title="Embedding model"),
]


def or_built_in(name: str, hub_id: str, ability: Ability, user: User, language: Language = IN_ENGLISH) -> int:
    """The id of the named profile, or of slangq's own choice for text in the language."""
    hub_id = similarity.default_for(hub_id, language)
    profile = profiles.profile_named(name, user) if name else profiles.builtin(hub_id)
    profiles.require(profile, ability)
    similarity.require_reader(profile.model, language)
    return profile.pk


def profile_of(job: Job, role: str = "profile") -> Profile:
    if profile := Profile.objects.filter(pk=job.params[role]).first():
        return profile
    raise InputError("The model that this job uses has been deleted. Start it again with another.")


def require_leave_for_definitions(profile: Profile, collection: Collection) -> None:
    """A lexicon may go to any model, unless some of it may not be passed on."""
    if collection.sources.filter(is_redistributable=False, senses__isnull=False).exists():
        clearances.require_clearance(profile, collection, Tier.INTERNAL)


def asking(profile: Profile, prompt: PromptTemplate) -> dict[str, Any]:
    """A job's record of whom it asks and in which words."""
    wording = {"prompt": prompt.name, "version": prompt.version, "template": prompt.template}
    return {"profile": profile.pk, "model": profile.name, "queue": profile.queue, **wording}


def asking_steps(
    label: str, run: Callable[[Work], None], plan: Callable[[Job], Iterable[Any]], *then: Step
) -> Callable[[Job], Sequence[Step]]:
    """The steps of a job launched with `asking`. An endpoint needs no worker that holds a model."""
    return lambda job: [Step(label, run, plan, job.params["queue"]), *then]
