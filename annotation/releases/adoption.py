"""A ready-made data set as a draft release, marked as labelled elsewhere."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from annotation.corpus.adoption import store_usages
from annotation.labelling.decisions import concerns
from annotation.labelling.harm import heed_adopted
from annotation.labelling.label_files import folded, quoted, word, yes_or_no
from annotation.lexicon import entries as lexicon
from annotation.lexicon.importing import add_entries
from annotation.lexicon.jobs import discard_file
from annotation.lexicon.sources import source_named
from annotation.models.lexicon import Source
from annotation.models.releases import Release, ReleasedSense
from annotation.releases.building import conclude, release_url
from annotation.releases.freezing import Entry, Place, freeze, places_of, splits_for
from annotation.rules.consensus import NO, UNSURE, YES
from annotation.rules.gate import Concern, Policy, Reason
from annotation.rules.text import term_key
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, register
from slangq.jobs.models import Job
from slangq.jobs.work import Work
from slangq.tables import Column, Row, Table, read_table
from slangq.tables.files import UserFile
from slangq.tiers import Tier
from slangq.uploads import located, reference

MOST_ROWS = 1_000_000
OPTIONAL = {
    "alternatives": ["alternative definitions", "paraphrases", "references"],
    "variants": [],
    "variety": ["dialect", "locale"],
    "kind": ["web or gen", "type", "data set", "dataset", "subset", "synthetic"],
    "harm": ["harmful", "is harmful"],
    "in_group": [],
    "source": [],
} | {column: [kind] for kind, column in lexicon.TAG_COLUMNS.items()}
COLUMNS = [
    Column("term", ["word", "headword", "slang", "slang term", "phrase"]),
    Column("definition", ["meaning", "gold definition", "gloss"]),
    Column("sentence", ["text", "example", "usage", "usage example", "scenario", "context"]),
    *(Column(name, aliases, required=False) for name, aliases in OPTIONAL.items()),
]
KINDS = {"": False, "web": False, NO: False, "gen": True, "generated": True, YES: True, "1": True}
CONCERNS = {NO: Concern.NONE, UNSURE: Concern.UNSURE, "": Concern.UNDECIDED, YES: Concern.HARMFUL}


class Given(NamedTuple):
    place: str
    entry: lexicon.Entry
    sentence: str
    variety: str
    is_synthetic: bool
    harm: str
    in_group: str
    source: str


def start_adoption(
    collection: Collection, path: Path, tier: str, *, source: str = "", licence: str = "", by: User
) -> Job:
    if tier not in (Tier.PUBLIC, Tier.RESTRICTED):
        raise InputError("Name the set’s tier: public or restricted.")
    title = f"Adopt {UserFile(path).name}"
    return launch(
        ADOPT, title, collection, by=by, file=reference(path), tier=str(tier), source=source, licence=licence
    )


def rows_in(table: Table) -> Iterator[Given]:
    for count, row in enumerate(table):
        if count == MOST_ROWS:
            raise table.file.error(f"it has over the limit of {MOST_ROWS:,} rows.")
        try:
            yield checked(row)
        except InputError as error:
            table.reject(row, *error.args)


def checked(row: Row) -> Given:
    tags = {
        kind: names for kind, column in lexicon.TAG_COLUMNS.items() if (names := row.several(column, "|;,"))
    }
    meaning = lexicon.Meaning(lexicon.one_line(row["definition"]), row.several("alternatives", "|"), tags)
    entry = lexicon.Entry(lexicon.one_line(row["term"]), row.several("variants", "|;,"), [meaning])
    if fault := entry.fault():
        raise InputError(*fault)
    kind = word(row["kind"])
    harm, in_group = yes_or_no(row["harm"]), yes_or_no(row["in_group"])
    for column, value, allowed in [
        ("kind", kind, set(KINDS)),
        ("harm", harm, set(CONCERNS)),
        ("in_group", in_group, set(CONCERNS)),
    ]:
        if value not in allowed:
            raise InputError(
                f"{quoted(value)} is not {'web or gen' if column == 'kind' else 'yes, no or unsure'}.", column
            )
    if not row["sentence"]:
        raise InputError("it is empty.", "sentence")
    return Given(
        row.place, entry, row["sentence"], row["variety"][:100], KINDS[kind], harm, in_group, row["source"]
    )


def adopt(work: Work) -> None:
    collection, params, by = work.collection, work.job.params, work.job.created_by
    table = read_table(located(params["file"]), COLUMNS)
    rows = list(rows_in(table))

    @cache
    def source(name: str, is_synthetic: bool) -> Source:
        name = name or params["source"] or table.file.name
        is_taken = is_synthetic and not collection.sources.filter(name=name, is_synthetic=True).exists()
        return source_named(
            collection, f"{name} (gen)" if is_taken else name, params["licence"], is_synthetic
        )

    # The terms that the lexicon has keep their senses: another one would change what annotators are offered.
    known = set(collection.terms.values_list("key", flat=True))
    if new := [row.entry for row in rows if term_key(row.entry.term) not in known]:
        add_entries(collection, new, source("", False), by=by)
    stored = store_usages(
        collection,
        [(row.entry.term, row.sentence, source(row.source, row.is_synthetic)) for row in rows],
        by=by,
    )
    for index, reason in stored.failures.items():
        table.rejections.add(rows[index].place, reason)
    places = places_of(set(filter(None, stored.usages)))
    placed = []
    for usage, row in zip(stored.usages, rows, strict=True):
        if usage:
            own = source(row.source, row.is_synthetic)
            is_synthetic = own.is_synthetic or places[usage].is_synthetic
            placed.append(
                (places[usage]._replace(source_id=own.pk, source=own.name, is_synthetic=is_synthetic), row)
            )
    if not placed:
        raise table.file.error(f"no row could be adopted. {' '.join(table.rejections.problems[:1])}".strip())

    senses = Senses(collection, source("", False))
    entries = gated(collection, table, placed, senses, Tier(params["tier"]))
    splits = splits_for(collection, entries)
    with work.commit():
        release = Release(collection=collection, is_labelled_elsewhere=True)
        freeze(release, senses.frozen, entries, splits)
        conclude(work, release)
        heed_adopted({entry.place.fingerprint for entry in entries if entry.harm == YES})
        rejections = table.rejections
        duplicate = len(placed) - len(entries) - senses.conflicts
        work.record(duplicate=duplicate, rejected=rejections.count, problems=rejections.problems)


class Senses:
    """The file's own lexicon: a sense for each definition of a term in a variety."""

    def __init__(self, collection: Collection, source: Source) -> None:
        self.community, self.source = collection.community, source
        self.frozen: dict[Hashable, ReleasedSense] = {}
        self.numbers: Counter[str] = Counter()
        self.spellings: dict[str, str] = {}  # a category or a variety keeps the one that it first had
        self.conflicts = 0

    def key(self, term: str, row: Given) -> Hashable:
        return (
            term,
            folded(row.variety or self.community),
            lexicon.wording_key(row.entry.senses[0].definition),
        )

    def add(self, term: str, row: Given) -> None:
        meaning, variety = row.entry.senses[0], row.variety or self.community
        if (key := self.key(term, row)) not in self.frozen:
            self.numbers[term] += 1
            self.frozen[key] = ReleasedSense(
                term=term,
                number=self.numbers[term],
                definition=meaning.definition,
                variety=self.spellings.setdefault(folded(variety), variety),
                source_ids=[self.source.pk],
            )
        sense = self.frozen[key]
        sense.variants = list(dict.fromkeys([*sense.variants, *row.entry.variants]))
        sense.alternatives = list(dict.fromkeys([*sense.alternatives, *meaning.alternatives]))
        for kind, names in meaning.tags.items():
            spelt = (self.spellings.setdefault(folded(name), name) for name in names)
            sense.tags[kind] = sorted({*sense.tags.get(kind, []), *spelt})


def gated(
    collection: Collection, table: Table, placed: list[tuple[Place, Given]], senses: Senses, tier: Tier
) -> list[Entry]:
    """The named tier is the loosest.

    The file's harm column and the collection's own labels can tighten it.
    """
    gravest = concerns(collection, {place.fingerprint for place, _ in placed}, Policy.CAUTIOUS)
    for place, row in placed if "harm" in table.found else []:
        gravest[place.fingerprint] = max(gravest[place.fingerprint], CONCERNS[row.harm])
    outcomes = {
        Concern.NONE: (tier, Reason.ADOPTED),
        Concern.UNSURE: (Tier.RESTRICTED, Reason.ADOPTED),
        Concern.UNDECIDED: (Tier.INTERNAL, Reason.HARM_UNANSWERED),
        Concern.OBJECTION: (Tier.INTERNAL, Reason.DISSENT),
        Concern.HARMFUL: (Tier.INTERNAL, Reason.HARMFUL),
    }
    entries: dict[str, Entry] = {}
    for place, row in placed:
        concern, sense = gravest[place.fingerprint], senses.key(place.term, row)
        if place.key in entries and entries[place.key].sense != sense:
            senses.conflicts += 1
            table.rejections.add(
                row.place, "an earlier row gives this term and sentence another definition or variety."
            )
            continue
        senses.add(place.term, row)
        harm = {Concern.HARMFUL: YES, Concern.UNSURE: UNSURE}.get(concern, row.harm)
        entries.setdefault(place.key, Entry(place, sense, harm, row.in_group, *outcomes[concern]))
    return list(entries.values())


ADOPT = register(JobKind("release.adopt", [Step("Reading", adopt)], release_url, discard_file))
