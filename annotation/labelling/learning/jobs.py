"""The prefilter's two ways: the sense model, or with a model named, that model's ratings."""

from collections.abc import Iterator
from typing import Annotated, Any

from django.db import transaction
from django.db.models import QuerySet
from pydantic import Field

from annotation.assistance.asking import SENTENCE_ENCODER, ModelName, model_menu, or_built_in, profile_of
from annotation.corpus import prefilter, vectors
from annotation.labelling.learning.training import keep_trained
from annotation.models.predictions import PredictorKind, SenseModel
from slangq.accounts.archives import refuse_if_archived
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched
from slangq.errors import InputError
from slangq.inference import backends
from slangq.inference.interface import Ability, Encoder, Marked
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import ACTIVE, Job, Queue
from slangq.jobs.work import Work
from slangq.operations.options import Flag, Folded, Options

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
AS_BEFORE = "As before; at first, the default for the language"
USAGES_PER_CHUNK = 1000


class SenseModelOptions(Options):
    encoder: Annotated[ModelName, model_menu(Ability.ENCODER, blank=AS_BEFORE), Folded()] = Field(
        "", title="Embedding model", description="For the sense model. By default the one that it last used."
    )


class AnyPrefilterOptions(prefilter.PrefilterOptions, SenseModelOptions):
    profile: Annotated[ModelName, Flag("--model")] = Field(
        "", description="A chat model’s profile. With none, the sense model is used."
    )


def start_prefilter(collection: Collection, options: AnyPrefilterOptions, *, by: User) -> Job:
    """Give each usage a probability with the sense model, or have a chat model rate it from 1 to 5."""
    refuse_if_archived(collection)
    if not options.profile:
        if options.unsure or options.clear:
            raise InputError("That option is for a chat model. Name one too.")
        return start_sense_model(collection, options, by=by)
    if options.encoder:
        raise InputError("An encoder is for the sense model. Name either that or a chat model.")
    return prefilter.prefilter(collection, options, by=by)


def start_sense_model(collection: Collection, options: SenseModelOptions, *, by: User) -> Job:
    """Read the usages and definitions that the sense model has not, and train it."""
    return launch_reading(LEARNING, "Sense model", collection, options, by)


@transaction.atomic
def launch_reading(
    kind: JobKind, title: str, collection: Collection, options: SenseModelOptions, by: User, **params: Any
) -> Job:
    """For a kind of job that begins with `READING_STEPS`."""
    refuse_if_archived(collection)
    require_usages(collection)
    lock_collection(collection)
    profile = encoder_profile(collection, options.encoder, by)
    running = reading_jobs(collection)
    if any(job.params["profile"] != profile for job in running):
        raise InputError("The sense model is reading with another encoder. Cancel that first.")
    same = (job for job in running.filter(kind=kind.name) if params.items() <= job.params.items())
    return next(same, None) or launch(
        kind, title, collection, by=by, profile=profile, reads_usages=True, **params
    )


def require_usages(collection: Collection) -> None:
    if not collection.usages.exists():
        raise InputError(
            "No sentence has been found for any term yet. Find some under Corpus › Mine, or with "
            "`slangq corpus mine`; for text that discovery read, `slangq lexicon mine-kept`."
        )


def reading_jobs(collection: Collection) -> QuerySet[Job]:
    return collection.jobs.filter(status__in=ACTIVE, params__reads_usages=True)


def encoder_profile(collection: Collection, name: str, by: User) -> int:
    """The id of the named profile, or else of the one that the sense model uses."""
    earlier = SenseModel.objects.filter(collection=collection).values_list("profile", flat=True).first()
    is_english = collection.sentences_in.is_english and collection.definitions_in.is_english
    default = SENTENCE_ENCODER if is_english else MULTILINGUAL_ENCODER
    if earlier and not name:
        return earlier
    return or_built_in(name, default, Ability.ENCODER, by, collection.sentences_in)


def encoder_of(work: Work) -> Encoder:
    return backends.open_backend(profile_of(work.job), Ability.ENCODER, work)


def encoder_name(work: Work) -> str:
    profile = profile_of(work.job)
    return f"{profile.model}@{backends.source_of(profile).commit}"


def read_definitions(work: Work) -> None:
    name, profile = encoder_name(work), work.job.params["profile"]
    is_same = SenseModel.objects.filter(collection=work.collection, encoder=name, profile=profile).exists()
    if is_same and not vectors.unread_definitions(work.collection):
        return  # loading the encoder would take most of the job's time
    encoder = encoder_of(work)
    encoder.embed_words([Marked("A trial.", 2, 7)])  # what is stored goes only once the new encoder works
    with transaction.atomic():
        model, _ = SenseModel.objects.get_or_create(collection=work.collection)
        if model.encoder != name:
            vectors.forget_vectors(work.collection)
        model.profile_id, model.encoder, model.learnt_from = profile, name, ""
        model.save(update_fields=["profile", "encoder", "learnt_from"])
    vectors.embed_definitions(work, encoder)


def chunks_of_usages(job: Job) -> Iterator[list[int]]:
    unread = vectors.unread_usages(job.collection).order_by("pk")
    return batched(list(unread.values_list("pk", flat=True)), USAGES_PER_CHUNK)


def read_usages(work: Work) -> None:
    if not SenseModel.objects.filter(collection=work.collection, encoder=encoder_name(work)).exists():
        raise InputError("The sense model has changed its encoder since this job began. Start it again.")
    vectors.embed_usages(work, encoder_of(work), work.payload)


def learn(work: Work) -> None:
    collection = work.collection
    keep_trained(collection)
    newest = collection.predictors.filter(kind=PredictorKind.SENSES).latest("pk")
    usages = collection.usages
    with work.commit():
        work.tally(embedded=0)
        work.record(
            encoder=profile_of(work.job).model,
            predicted=usages.filter(predictions__kind=PredictorKind.SENSES).count(),
            labels=newest.labels,
            short_list=usages.short_list().count(),
            rejected=usages.rejected().count(),
        )


READING_STEPS = [
    Step("Reading the definitions", read_definitions, queue=Queue.MODELS),
    Step("Reading the usages", read_usages, chunks_of_usages, Queue.MODELS),
    Step("Learning", learn),
]
LEARNING = JobKind("corpus.senses", READING_STEPS, page("corpus:sense-model"))
JOBS = [LEARNING]
