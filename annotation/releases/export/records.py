"""One tier of a release as plain records. No context, author, link or month is ever among their fields."""

from collections.abc import Iterator

from annotation.models.releases import DRAWN, NEGATIVE, Release, ReleasedSense
from annotation.releases.answers import questions_of
from annotation.releases.export.items import ItemRow, Record, RecordMaker
from annotation.releases.years import YEAR
from annotation.rules.questions import Kind, ReleasedQuestion
from annotation.visibility import release_items_for
from slangq.accounts.roles import Visitor
from slangq.db.bulk import batched, json_text, widen_cache

TAG_FIELDS = {
    "category": "categories",
    "subcategory": "subcategories",
    "subcommunity": "subcommunities",
    "origin": "origins",
}
FIELDS = {
    "id": "The same for one term and sentence in every version.",
    "term": "The headword.",
    "sentence": "The text.",
    "spans": "Where the term stands: [start, end] pairs, in code points.",
    "sense": "The number of the term’s sense.",
    "definition": "The gold definition of that sense.",
    "alternatives": "Accepted paraphrases of the definition.",
    "categories": "The sense’s categories.",
    "subcategories": "Its subcategories.",
    "subcommunities": "The subcommunities that it belongs to.",
    "origins": "Its cultural origins.",
    "variety": "The community or variety.",
    "harm": "no or unsure; empty where an adopted set did not say.",
    "in_group": "Whether the author is in-group: yes, no, unsure, or empty if undecided.",
    "source": "The name of the sentence’s source.",
    "synthetic": "Whether a model wrote the sentence.",
    "split": "train or test, or validation where an adopted set had it.",
    "votes": "Each labeller’s answers, under a pseudonym made for this release.",
}
VOTE_FIELDS = ("annotator", "role", "nature", "sense", "harm", "in_group")
ORIGINAL_ID = "original_id"
LEXICON_FIELDS = (
    "term",
    "variants",
    "sense",
    "ordinary",
    "definition",
    "alternatives",
    *TAG_FIELDS.values(),
    "variety",
)
HOW_DRAWN = "How it came to be labelled: random, likely or informative by a model, listed, or imported."
SINGLE_USE = "Each labeller’s answers. Every vote has a pseudonym of its own, so they do not count people."
FURTHER_FIELDS = {
    ORIGINAL_ID: "The adopted set’s own id.",
    YEAR: "The year of the sentence, as its source or an adopted set gave it; empty if unknown.",
}
CONSENSUS = {
    Kind.ONE: "the majority’s answer; empty if there is none",
    Kind.SEVERAL: "each choice that a majority made, with bars between them",
    Kind.SCALE: "the median answer; of two middle ones, the higher",
}
BATCH = 4000


def fields_of(release: Release) -> dict[str, str]:
    """With the year and those that adopted sets brought, which hold text."""
    return (
        FIELDS
        | {
            name: FURTHER_FIELDS.get(name, "The adopted set’s own column.")
            for name in release.further_columns
        }
        | ({"votes": SINGLE_USE} if release.facts.get("has_single_use_pseudonyms") else {})
        | ({DRAWN: HOW_DRAWN} if release.facts.get("is_model_drawn") else {})
        | {name: meaning for each in questions_of(release) for name, meaning in question_fields(each).items()}
    )


def question_fields(released: ReleasedQuestion) -> dict[str, str]:
    return {
        released.field: f"The verdict on this question, or else {CONSENSUS[released.question.kind]}.",
        released.counts_field: "How many of the labellers in votes gave each answer to it.",
    }


def vote_fields_of(release: Release) -> tuple[str, ...]:
    return (*VOTE_FIELDS, *(each.field for each in questions_of(release)))


def sense_fields(sense: ReleasedSense) -> Record:
    tags = {name: sense.tags.get(kind, []) for kind, name in TAG_FIELDS.items()}
    return {
        "sense": sense.number,
        "definition": sense.definition,
        "alternatives": sense.alternatives,
        **tags,
        "variety": sense.variety,
    }


def lexicon_records(release: Release) -> list[Record]:
    senses = sorted(
        release.senses.public(),
        key=lambda each: (each.term.casefold(), each.variety, each.is_ordinary, each.number),
    )
    return [
        {"term": each.term, "variants": each.variants, "ordinary": each.is_ordinary} | sense_fields(each)
        for each in senses
    ]


def record_maker(release: Release) -> RecordMaker:
    senses: dict[int | None, Record] = {sense.pk: sense_fields(sense) for sense in release.senses.all()}
    senses[None] = sense_fields(ReleasedSense(variety=release.collection.community))
    return RecordMaker(senses, release.further_columns, questions_of(release), vote_fields_of(release))


def row_batches(
    user: Visitor, release: Release, tier: str, *, negatives: bool = False
) -> Iterator[list[ItemRow]]:
    """In the order of their ids, a batch at a time, so memory does not grow with the release."""
    items = release_items_for(user, release).filter(NEGATIVE if negatives else ~NEGATIVE, tier=tier)
    rows = items.order_by("key").values_list(
        "key", "term", "sentence__text", json_text("spans"), "sense", "harm", "in_group", "source",
        "is_synthetic", "split", json_text("votes"), "further",
    )  # fmt: skip
    widen_cache()
    return batched(rows.iterator(BATCH), BATCH)


def item_batches(user: Visitor, release: Release, tier: str) -> Iterator[list[Record]]:
    return map(record_maker(release).records, row_batches(user, release, tier))
