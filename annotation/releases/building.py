"""A release from the collection's labels, through the gate."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field

from annotation.labelling.adjudication import ground_of
from annotation.labelling.consensus.decisions import decide
from annotation.labelling.consensus.evidence import by_item, one_vote_each
from annotation.labelling.consensus.labels import LabelTable, role_of
from annotation.labelling.groups import could_be_traced
from annotation.labelling.learning.report import first_draws
from annotation.models.labelling import Drawn
from annotation.models.lexicon import Sense
from annotation.models.releases import DRAWN, POLICY_CHOICES, Release, ReleasedSense
from annotation.releases import holds
from annotation.releases.answers import OwnAnswers, with_cells
from annotation.releases.carrying import adopted_items, carried_decisions, carried_entries, further_columns
from annotation.releases.facts import facts_about
from annotation.releases.freezing import GatedUsage, UsageFacts, facts_of, freeze, splits_for
from annotation.releases.pseudonyms import Pseudonyms
from annotation.releases.statistics import negative_count, tier_counts
from annotation.releases.trends import public_trends
from annotation.releases.years import YEAR, with_years
from annotation.rules.consensus import Vote
from annotation.rules.gate import Decision, Policy, Reason
from slangq.accounts import audit
from slangq.accounts.models import Collection, User
from slangq.db.bulk import as_json
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step
from slangq.jobs.models import Job
from slangq.jobs.work import Work
from slangq.operations.options import Labels, Options
from slangq.tiers import Tier


@dataclass(frozen=True)
class ReleasePreview:
    decisions: dict[int, Decision]
    tiers: dict[str, int]
    reasons: list[tuple[Tier, Reason, int]]
    negatives: int
    unlabelled: int
    waiting_for_labels: int
    waiting_for_adjudication: int

    def usages(self, reason: str = "") -> list[int]:
        return sorted(usage for usage, decision in self.decisions.items() if reason in ("", decision.reason))

    def summary(self) -> dict[str, Any]:
        reasons = [{"tier": tier, "reason": reason, "count": count} for tier, reason, count in self.reasons]
        waiting = {
            name: getattr(self, name)
            for name in ("negatives", "unlabelled", "waiting_for_labels", "waiting_for_adjudication")
        }
        return self.tiers | waiting | {"reasons": reasons}


def preview(collection: Collection, policy: Policy, *, with_negatives: bool = False) -> ReleasePreview:
    table = LabelTable.of_usages(collection)
    decisions = decide(collection, policy, table=table)
    waiting = sum(count for decision, count in Counter(decisions.values()).items() if ground_of(decision))
    if with_negatives:
        decisions = decide(collection, policy, table=table, with_negatives=True)
    decisions |= carried_decisions(adopted_items(collection), decisions)
    distinct, reasons = Counter(decisions.values()), Counter[tuple[Tier, Reason]]()
    for decision, count in distinct.items():
        reasons[decision.tier, decision.reason] += count
    main = {key: count for key, count in reasons.items() if key[1] != Reason.NEGATIVE}
    return ReleasePreview(
        decisions,
        tiers={tier.value: sum(n for (each, _), n in main.items() if each == tier) for tier in Tier},
        reasons=sorted(
            ((*key, n) for key, n in reasons.items()), key=lambda row: (row[0].strictness, -row[2])
        ),
        negatives=reasons[Tier.PUBLIC, Reason.NEGATIVE],
        unlabelled=collection.usages.count() - len(decisions),
        waiting_for_labels=reasons[Tier.INTERNAL, Reason.TOO_FEW],
        waiting_for_adjudication=waiting,
    )


class GateOptions(Options):
    policy: Annotated[Policy, Labels(dict(POLICY_CHOICES))] = Field(
        Policy.CAUTIOUS,
        description="Whether one “harmful” vote holds an item, or the experts can outvote it.",
    )
    with_negatives: bool = Field(
        False,
        title="Include negatives",
        description="Usages with no slang sense that were judged harmless, as a separate public part.",
    )


class BuildOptions(GateOptions):
    notes: str = Field(
        "", max_length=2000, title="What is new", description="For the public page and the data card."
    )
    with_years: bool = Field(
        False, title="Give each sentence’s year", description="Where it is known. Months are never released."
    )
    with_trends: bool = Field(
        False,
        title="Show each term’s trend in the dictionary",
        description="Its rate by year, for the years with 100 occurrences or more.",
    )


def start_build(collection: Collection, options: BuildOptions, *, by: User) -> Job:
    """Freeze the labelled usages and the adopted sets as a draft. The job's result has its `version`."""
    return launch(BUILD, "Build a release", collection, by=by, **options.model_dump(mode="json"))


def build(work: Work) -> None:
    collection, params = work.collection, dict(work.job.params)
    gives_years, gives_trends = params.pop("with_years", False), params.pop("with_trends", False)
    with_negatives = params.pop("with_negatives", False)
    table = LabelTable.of_usages(collection)
    decisions = decide(collection, Policy(params["policy"]), table=table, with_negatives=with_negatives)
    adopted = adopted_items(collection)
    carried = carried_decisions(adopted, decisions)
    if not decisions and not carried:
        raise InputError(
            "Nothing has been labelled yet, and a model’s labels are only suggestions. "
            "Run a round, or import people’s labels, and build again."
        )
    work.report(0.25)
    own = OwnAnswers(collection, table, taken=further_columns(collection))
    senses, usages, own_labels = frozen_lexicon(collection), facts_of(decisions), own.by_usage(decisions)
    pseudonyms = Pseudonyms(table.annotators, are_single_use=could_be_traced(collection, table.annotators))
    votes = released_votes(table, own, pseudonyms, senses, usages)
    entries, draws = [], first_draws(collection)
    is_model_drawn = any(draws.get(usage) in (Drawn.LIKELY, Drawn.INFORMATIVE) for usage in decisions)
    for usage, facts in usages.items():
        labels, tier, reason, *_ = decisions[usage]
        entry = GatedUsage(
            facts, labels.sense, labels.harm, labels.in_group, tier, reason, votes.get(usage, "[]")
        )
        if item := adopted.get(usage):
            entry = entry._replace(split=item.split, further=item.further)
        if is_model_drawn:
            entry = with_cells(entry, {DRAWN: draws.get(usage, Drawn.LISTED)})
        if cells := own_labels.get(usage):
            entry = with_cells(entry, cells)
        entries.append(entry)
    entries += carried_entries(adopted, carried, senses)
    entries = with_years(entries) if gives_years else entries
    work.report(0.5)
    splits = splits_for(collection, entries)
    release = Release(
        collection=collection, pseudonyms=pseudonyms.stored, facts=facts_about(collection, table), **params
    )
    release.further_columns = [*further_columns(collection), *(each.field for each in own.questions)]
    release.facts |= own.facts() | pseudonyms.facts()
    if gives_years and YEAR not in release.further_columns:
        release.further_columns.append(YEAR)
    if is_model_drawn:
        release.further_columns = list(dict.fromkeys([*release.further_columns, DRAWN]))
        release.facts |= {"is_model_drawn": True}
    if gives_trends:
        release.facts |= {"trends": public_trends(collection)}
    release.is_labelled_elsewhere = not decisions
    release.facts |= {"has_adopted_items": True} if carried else {}
    with work.commit():
        freeze(release, senses, entries, splits)
        conclude(work, release)
        work.record(
            unlabelled=collection.usages.count() - len(decisions) - len(carried), adopted=len(carried)
        )


def conclude(work: Work, release: Release) -> None:
    # A "harmful" vote may have arrived while the release was being put together.
    holds.reconsider_release(release)
    Release.objects.filter(pk=release.pk).update(revision=1)
    audit.record(work.job.created_by, release.collection, "release.built", f"v{release.version}")
    work.record(version=release.version, negatives=negative_count(release), **tier_counts(release))


def frozen_lexicon(collection: Collection) -> dict[Hashable, ReleasedSense]:
    """By each sense's id as answers spell it."""
    senses = Sense.objects.current().filter(term__collection=collection).select_related("term")
    frozen: dict[Hashable, ReleasedSense] = {}
    for sense in senses.prefetch_related("tags", "sources", "synonyms__term"):
        tags = defaultdict(list)
        for tag in sense.tags.all():
            tags[tag.kind].append(tag.name)
        frozen[str(sense.pk)] = ReleasedSense(
            sense=sense,
            term=sense.term.headword,
            variants=sense.term.variants,
            number=sense.number,
            is_ordinary=sense.is_ordinary,
            definition=sense.definition,
            alternatives=sense.alternatives,
            tags=dict(tags),
            synonyms=sorted([other.term.headword, other.number] for other in sense.synonyms.all()),
            variety=collection.community,
            source_ids=[source.pk for source in sense.sources.all()],
        )
    return frozen


def released_votes(
    table: LabelTable,
    own: OwnAnswers,
    pseudonyms: Pseudonyms,
    senses: Mapping[Hashable, ReleasedSense],
    usages: Mapping[int, UsageFacts],
) -> dict[int, str]:
    """Each usage's votes, as JSON."""

    @lru_cache(maxsize=2**14)
    def described(pseudonym: str, who: int, vote: Vote) -> str:
        annotator = table.annotators[who]
        return as_json(
            {
                "annotator": pseudonym,
                "role": role_of(annotator),
                "nature": annotator.nature,
                "sense": str(senses[vote.sense].number if vote.sense in senses else vote.sense),
                "harm": vote.harm,
                "in_group": vote.in_group,
                **own.of_vote(vote),
            }
        )

    votes = {}
    for usage, labels in by_item(table.labels(table.is_vote & ~table.is_suggestion)):
        if facts := usages.get(usage):
            cast = one_vote_each(labels).items()
            by_pseudonym = sorted(described(pseudonyms.of(who, facts.key), who, vote) for who, vote in cast)
            votes[usage] = f"[{','.join(by_pseudonym)}]"
    return votes


def release_url(job: Job) -> str:
    return Release(collection=job.collection, version=job.result.get("version", 0)).get_absolute_url()


BUILD = JobKind("release.build", [Step("Passing items through the gate", build)], release_url)
JOBS = [BUILD]
