"""Labels as a table that `labels import` reads back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from annotation.labelling.evidence import NO_VOTE, WEIGHT, answered
from annotation.labelling.senses import surviving_senses
from annotation.models.labelling import Verdict
from annotation.models.lexicon import Sense
from annotation.rules.consensus import NO, NONE, YES
from annotation.visibility import log_shown, usages_for
from slangq.accounts import audit
from slangq.accounts.models import Collection, User
from slangq.tables import csv_chunks, jsonl_chunks

QUESTIONS = ("sense", "harm", "in_group")
COLUMNS = (
    "term",
    "sentence",
    "annotator",
    *QUESTIONS,
    "comment",
    "role",
    "nature",
    "round",
    "counted",
    "source",
)
EXPERT, VOLUNTEER, ADJUDICATOR = ROLES = ("expert", "volunteer", "adjudicator")
ADJUDICATION = "adjudication"

Record = dict[str, Any]


def sense_words(collection: Collection) -> dict[str, str]:
    """How a file names each sense: "yes" for a term's only one, and otherwise by its number."""
    senses = Sense.objects.filter(term__collection=collection)
    slang = list(senses.slang().values_list("pk", "term", "number"))
    offered = Counter(term for _, term, _ in slang)
    words = {str(pk): YES if offered[term] == 1 else str(number) for pk, term, number in slang}
    return (
        {NONE: NO}
        | words
        | {merged: words.get(into, "") for merged, into in surviving_senses(senses).items()}
    )


def label_records(user: User, collection: Collection) -> list[Record]:
    """Every vote and uncounted "harmful", oldest first within a usage, then the verdict over them."""
    usages, words = usages_for(user).filter(collection=collection), sense_words(collection)

    def answers(values: Mapping[str, str]) -> dict[str, str]:
        given = {name: values.get(name, "") for name in QUESTIONS}
        return given | {"sense": words.get(given["sense"], given["sense"])}

    said, answer_ids = defaultdict(list), defaultdict(set)
    given = answered().filter(item__usage__in=usages).annotate(weight=WEIGHT)
    rows = given.order_by("newest").values_list(
        "item__usage", "newest", "annotator__name", "values", "comment", "annotator__is_volunteer",
        "annotator__nature", "item__round__name", "weight",
    )  # fmt: skip
    for usage, answer, name, values, comment, is_volunteer, nature, round, weight in rows:
        if weight == NO_VOTE and values.get("harm") != YES:
            continue
        who = {"role": VOLUNTEER if is_volunteer else EXPERT, "nature": nature, "round": round}
        who["counted"] = NO if weight == NO_VOTE else YES
        said[usage].append({"annotator": name, **answers(values), "comment": comment, **who})
        answer_ids[usage].add(answer)
    for usage, verdict in {each.usage_id: each for each in Verdict.objects.filter(usage__in=usages)}.items():
        # Read back, a verdict overrides every vote in the file, so a reopened one stays out.
        if answer_ids[usage] <= set(verdict.seen) or verdict.values.get("harm") == YES:
            who = {"role": ADJUDICATOR, "nature": "", "round": "", "counted": YES}
            said[usage].append(
                {"annotator": ADJUDICATION, **answers(verdict.values), "comment": verdict.reason, **who}
            )

    described = usages.values_list(
        "term__key", "sentence__text", "pk", "term__headword", "sentence", "sentence__source__name"
    )
    labelled = sorted(row for row in described.iterator() if row[2] in said)
    log_shown(user, {row[4] for row in labelled}, "label export")
    audit.record(user, collection, "labels.exported", f"usages: {len(labelled)}")
    return [
        {"term": term, "sentence": text, **label, "source": source}
        for _, text, usage, term, _, source in labelled
        for label in said[usage]
    ]


def side_by_side(records: list[Record]) -> tuple[list[str], list[Record]]:
    """A row a usage, and three columns for each expert.

    Of a person's answers in several rounds, the newest.
    """
    rows: dict[tuple[str, str], Record] = {}
    names = set()
    for record in records:
        if record["role"] == VOLUNTEER or record["counted"] == NO:
            continue
        names.add(record["annotator"])
        row = rows.setdefault(
            (record["term"], record["sentence"]),
            {name: record[name] for name in ("term", "sentence", "source")},
        )
        row |= {f"{record['annotator']}: {name}": record[name] for name in QUESTIONS if record[name]}
    columns = [f"{annotator}: {name}" for annotator in sorted(names) for name in QUESTIONS]
    return ["term", "sentence", *columns, "source"], list(rows.values())


def export_labels(
    user: User, collection: Collection, ending: str = "csv", *, is_wide: bool = False
) -> Iterator[bytes]:
    records = label_records(user, collection)
    header, rows = side_by_side(records) if is_wide else (list(COLUMNS), records)
    return csv_chunks(header, rows) if ending == "csv" else jsonl_chunks(rows)
