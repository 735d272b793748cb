"""A chat model drafts a definition of each accepted term from its sentences."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.assistance.asking import ChatModelName, asking, asking_steps, profile_of
from annotation.assistance.prompts import DEFINITION, current_prompts
from annotation.lexicon.entries import Entry, Meaning
from annotation.lexicon.importing import add_entries
from annotation.lexicon.sources import import_into, source_named
from annotation.models.discovery import CandidateSentence
from annotation.models.lexicon import Sense, Term
from annotation.models.sources import Import
from annotation.rules.definitions import definition_in
from annotation.rules.templates import asking_in, fill
from annotation.rules.text import fingerprint
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.accounts.naming import community_name
from slangq.db.bulk import batched
from slangq.errors import InputError
from slangq.inference import clearances, profiles
from slangq.inference.backends import open_backend
from slangq.inference.interface import Ability, Message, Prompt, Reply, ReplyStatus
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, page
from slangq.jobs.models import Job
from slangq.jobs.work import Work
from slangq.operations.options import Options
from slangq.tiers import Tier

SENTENCES_QUOTED, MAX_TOKENS = 8, 120


class DefinitionOptions(Options):
    profile: ChatModelName


def undefined(collection: Collection | None) -> QuerySet[Term]:
    """The accepted terms that have sentences and no slang definition."""
    return Term.objects.filter(
        Exists(CandidateSentence.objects.filter(candidate__entry=OuterRef("pk"))),
        ~Exists(Sense.objects.slang().filter(term=OuterRef("pk")).exclude(definition="")),
        collection=collection,
    )


def draft_definitions(collection: Collection, options: DefinitionOptions, *, by: User) -> Job:
    """Have a chat model draft a definition, marked as model-written, for each accepted term that has none."""
    profile = profiles.profile_named(options.profile, by)
    profiles.require(profile, Ability.CHAT)
    clearances.require_clearance(profile, collection, Tier.INTERNAL)
    if not undefined(collection).exists():
        raise InputError("No accepted candidate is without a definition.")
    params = asking(profile, current_prompts(collection)[DEFINITION])
    return launch(DRAFTING, f"Draft definitions with {profile}", collection, by=by, **params)


def terms_to_define(job: Job) -> list[list[int]]:
    return list(batched(undefined(job.collection).values_list("pk", flat=True), profile_of(job).chunk_size))


def sentences_of(term: Term) -> list[str]:
    texts = CandidateSentence.objects.filter(candidate__entry=term).values_list("text", flat=True)
    return list(dict.fromkeys(texts))[:SENTENCES_QUOTED]


def draft_in(reply: Reply, sentences: list[str], collection: Collection) -> str:
    if reply.status not in (ReplyStatus.OK, ReplyStatus.TRUNCATED):
        return ""
    is_cut = reply.status == ReplyStatus.TRUNCATED
    return definition_in(reply.text, sentences, collection.definitions_in, is_cut=is_cut)


def draft_chunk(work: Work) -> None:
    collection, profile = work.collection, profile_of(work.job)
    clearances.require_clearance(profile, collection, Tier.INTERNAL)
    template, community = (
        asking_in(collection.definitions_in, work.job.params["template"]),
        community_name(collection),
    )
    asked = {term: sentences_of(term) for term in undefined(collection).filter(pk__in=work.payload)}

    def prompt_for(term: Term, texts: list[str]) -> Prompt:
        words = fill(
            template, community=community, term=term, sentences="\n".join(f"- {each}" for each in texts)
        )
        return Prompt((Message("user", words),), MAX_TOKENS, fingerprints=tuple(map(fingerprint, texts)))

    replies = open_backend(profile, Ability.CHAT, work).reply([prompt_for(*each) for each in asked.items()])
    with work.commit():
        lock_collection(collection)
        still = undefined(collection).in_bulk(work.payload)  # a curator may have written one meanwhile
        entries = [
            Entry(still[term.pk].headword, senses=[Meaning(definition, is_gold=False)])
            for (term, texts), reply in zip(asked.items(), replies, strict=True)
            if term.pk in still and (definition := draft_in(reply, texts, collection))
        ]
        if entries:
            name = f"Drafted by {work.job.params['model']}"[:180] + " (model-written)"
            source = source_named(collection, name, is_synthetic=True)
            given_by = import_into(
                source, Import.Kind.WRITTEN, "Definitions of discovered terms", work.job.pk
            )
            add_entries(collection, entries, given_by, by=work.job.created_by)
        work.tally(drafts=len(entries), unusable=len(asked) - len(entries))


DRAFTING = JobKind(
    "lexicon.define", asking_steps("Drafting", draft_chunk, terms_to_define), page("lexicon:index")
)
JOBS = [DRAFTING]
