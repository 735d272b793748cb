"""Far Out's `gen` data: a model writes scenarios for each term, and those that pass the checks are kept."""

from collections import Counter, defaultdict

from annotation.assistance import asking, asking_steps, model_of, profile_of, require_leave_for_definitions
from annotation.corpus.mining import LONGEST_TEXT, Find
from annotation.corpus.storing import Batch
from annotation.lexicon.sources import source_named
from annotation.models.corpus import Usage
from annotation.models.lexicon import Sense, Term
from annotation.prompts import SCENARIOS, current_prompts
from annotation.rules.cleaning import tidy
from annotation.rules.matching import Matcher
from annotation.rules.scenarios import TOKENS_A_SCENARIO, Fault, fault_in, paragraphs
from annotation.rules.templates import fill
from annotation.rules.text import digest, fingerprint, term_key
from slangq.accounts.models import Collection, User
from slangq.bulk import batched
from slangq.errors import InputError
from slangq.inference import cache, profiles
from slangq.inference.interface import Ability, Message, Prompt, Reply, Status
from slangq.inference.models import Profile
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, page, register
from slangq.jobs.models import Job
from slangq.jobs.work import Work

SCENARIOS_A_TERM, MOST_SCENARIOS = 4, 12
ATTEMPTS = 3
TEMPERATURE = 0.8


def generate_scenarios(
    collection: Collection,
    profile: Profile,
    *,
    count: int = SCENARIOS_A_TERM,
    terms: list[str] | None = None,
    seed: int = 0,
    by: User,
) -> Job:
    """Tops each defined term, or each of `terms`, up to `count` scenarios by this model."""
    profiles.require(profile, Ability.CHAT)
    require_leave_for_definitions(profile, collection)
    if not 1 <= count <= MOST_SCENARIOS:
        raise InputError(f"Ask for 1 to {MOST_SCENARIOS} scenarios a term.")
    senses = Sense.objects.slang().filter(term__collection=collection).exclude(definition="")
    defined = set(senses.values_list("term__key", flat=True))
    if unknown := [term for term in terms or [] if term_key(term) not in defined]:
        raise InputError(f"The lexicon has no definition of “{unknown[0]}”.")
    if not defined:
        raise InputError("No term has a definition yet, and a scenario is written from one.")
    params = asking(profile, current_prompts(collection)[SCENARIOS])
    params |= {"count": count, "terms": list(map(term_key, terms or [])), "seed": seed}
    return launch(GENERATION, f"Write scenarios with {profile}", collection, by=by, **params)


def source_name(job: Job) -> str:
    return f"Scenarios by {job.params['model']}"[:200]


def terms_to_write_for(job: Job) -> list[list[int]]:
    terms = Term.objects.filter(
        collection=job.collection, pk__in=Sense.objects.slang().exclude(definition="").values("term")
    )
    chosen = set(job.params["terms"])
    ids = [pk for pk, key in terms.values_list("pk", "key") if not chosen or key in chosen]
    return list(batched(ids, max(profile_of(job).chunk_size // 8, 1)))


class Commission:
    """The scenarios wanted for one term."""

    def __init__(self, term: Term, definition: str, have: list[str], wanted: int) -> None:
        self.term, self.definition = term, definition
        self.matcher = Matcher({term.key: [term.headword, *term.variants]})
        self.seen = set(map(fingerprint, have))
        self.missing = max(wanted - len(have), 0)
        self.finds: list[Find] = []
        self.mark = digest(f"scenarios for term {term.pk}")  # on its cached replies

    def prompt(self, job: Job, community: str, attempt: int) -> Prompt:
        values = {
            "community": community,
            "term": self.term,
            "definition": self.definition,
            "count": job.params["count"],
        }
        seed = digest(f"{job.params['seed']} {self.term.key} {attempt}") % 2**31
        messages = (Message("user", fill(job.params["template"], **values)),)
        return Prompt(messages, TOKENS_A_SCENARIO * job.params["count"], TEMPERATURE, seed, (self.mark,))

    def take(self, reply: Reply, tally: Counter[str]) -> None:
        if reply.status not in (Status.OK, Status.TRUNCATED):
            tally[f"replies_{reply.status}"] += 1
            return
        for text in map(tidy, paragraphs(reply.text)):
            if not self.missing:
                return
            spans = self.matcher.spans_of(self.term.key, text)
            fault = Fault.REPEAT if fingerprint(text) in self.seen else fault_in(text[:LONGEST_TEXT], spans)
            tally.update(["written", fault or "passed"])
            if not fault:
                self.seen.add(fingerprint(text))
                self.finds.append(Find(text, {self.term.key: spans}))
                self.missing -= 1


def commissions(work: Work) -> list[Commission]:
    have = defaultdict(list)
    own = Usage.objects.filter(term__in=work.payload, source__name=source_name(work.job))
    for term, text in own.values_list("term", "sentence__text"):
        have[term].append(text)
    senses = Sense.objects.slang().filter(term__in=work.payload).exclude(definition="").select_related("term")
    first = {sense.term_id: sense for sense in senses.order_by("term_id", "is_gold", "-number")}
    return [
        Commission(each.term, each.definition, have[term], work.job.params["count"])
        for term, each in first.items()
    ]


def write_chunk(work: Work) -> None:
    require_leave_for_definitions(profile_of(work.job), work.collection)
    model, orders, tally = model_of(work, Ability.CHAT), commissions(work), Counter(written=0, passed=0)
    for attempt in range(ATTEMPTS):
        short = [order for order in orders if order.missing]
        replies = model.reply([order.prompt(work.job, work.collection.community, attempt) for order in short])
        for order, reply in zip(short, replies, strict=True):
            order.take(reply, tally)
    with work.commit():
        source = source_named(work.collection, source_name(work.job), is_synthetic=True)
        finds = [find for order in orders for find in order.finds]
        for find in finds:
            find.source = source.pk
        Batch(work.collection, finds).store()
        # The replies hold sentences now, and a takedown would not know to look for them in the cache.
        cache.forget([order.mark for order in orders])
        key = digest(f"{work.job.pk} {work.payload}")
        source.readings.create(
            key=key, documents=tally["written"], left_out=tally["written"] - tally["passed"]
        )
        work.tally(terms=len(orders), terms_left_short=sum(bool(order.missing) for order in orders), **tally)


GENERATION = register(
    JobKind(
        "corpus.scenarios", asking_steps("Writing", write_chunk, terms_to_write_for), page("corpus:scenarios")
    )
)
