"""Labels as a table that `labels import` reads back."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count
from typing import Any, Literal

from pydantic import Field

from annotation.corpus.rights import barring_sources
from annotation.labelling.consensus.ballots import SecretBallot
from annotation.labelling.consensus.decisions import decide
from annotation.labelling.consensus.evidence import newest_verdicts
from annotation.labelling.consensus.labels import LabelTable, role_of
from annotation.labelling.files.details import details_in
from annotation.labelling.questionnaires.own import known_questions
from annotation.models.labelling import Assignment, Item, Round, State
from annotation.models.lexicon import Sense
from annotation.models.people import Annotator
from annotation.rules.consensus import ABOUT_A_VOTER, GATE_QUESTIONS, NO, NONE, YES, Vote
from annotation.rules.gate import Concern, Decision, Reason
from annotation.visibility import log_shown, usages_for
from slangq.accounts import audit
from slangq.accounts.models import Collection, User
from slangq.db.bulk import batched
from slangq.operations.options import Options
from slangq.tables import csv_chunks, jsonl_chunks

QUESTIONS = GATE_QUESTIONS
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
    "definition",
    "round_number",
    "overlap",
    "flagged",
    "overruled",
    "redistributable",
)
SENTENCE_COLUMNS = ("source", "redistributable")
EXPERT, VOLUNTEER, ADJUDICATOR = ROLES = ("expert", "volunteer", "adjudicator")
ADJUDICATION = "adjudication"

Record = dict[str, Any]


def sense_cells(collection: Collection) -> dict[str, Record]:
    """How a file names each sense: "yes" for a term's only one, and otherwise by its number.

    Numbers can differ in another collection, so the definition goes with it.
    """
    slang = Sense.objects.slang().filter(term__collection=collection)
    rows = list(slang.values_list("pk", "term", "number", "definition"))
    offered = Counter(term for _, term, _, _ in rows)
    return {NONE: {"sense": NO}} | {
        str(pk): {"sense": YES} if offered[term] == 1 else {"sense": str(number), "definition": definition}
        for pk, term, number, definition in rows
    }


def round_names(rounds: Iterable[Round]) -> dict[int, str]:
    """A file knows a round by its name, so a second one of the same name is numbered."""
    names: dict[int, str] = {}
    for round in rounds:
        candidates = (round.name if number == 1 else f"{round.name[:90]} ({number})" for number in count(1))
        names[round.pk] = next(name for name in candidates if name not in names.values())
    return names


def yes_if(is_so: object) -> str:
    return YES if is_so else NO


class LabelRecords:
    """Each usage's rows: its votes and uncounted "harmful" answers, oldest first, its flags and verdict."""

    def __init__(self, collection: Collection) -> None:
        self.table, self.ballot = LabelTable.of_usages(collection), SecretBallot(collection)
        self.senses, names = sense_cells(collection), round_names(self.table.rounds.values())
        self.rounds = {
            pk: {"round": names[pk], "round_number": number, "overlap": round.overlap}
            for number, (pk, round) in enumerate(self.table.rounds.items(), 1)
        }
        self.flagged = Item.objects.filter(round__in=self.rounds, is_flagged=True)
        self.verdicts = newest_verdicts(collection)
        self.details = details_in(collection)
        self.by_usage: dict[int, list[Record]] = defaultdict(list)
        self.add_labels()
        self.add_flags()
        self.add_verdicts()

    def answers(self, vote: Vote) -> Record:
        return dict.fromkeys(COLUMNS, "") | vote.values() | self.senses.get(vote.sense, {})

    def add(self, usage: int, annotator: int | None, record: Record) -> None:
        details = self.details.get((usage, annotator))
        if details and usage in self.ballot.usages:  # an id or an address would give the name away
            details = {name: cell for name, cell in details.items() if not name.startswith(ABOUT_A_VOTER)}
        self.by_usage[usage].append(details | record if details else record)

    def add_labels(self) -> None:
        comments = dict(self.table.assignments.exclude(comment="").values_list("newest", "comment"))
        flagged = set(self.flagged.values_list("usage", "round"))
        overruled = {answer for verdict in self.verdicts.values() for answer in verdict.seen}
        answers = cache(self.answers)
        for label in self.table.labels():
            if label.is_vote or label.vote.harm == YES:
                record = {
                    **answers(label.vote),
                    **self.rounds[label.round.pk],
                    "annotator": self.ballot.name(label.item, label.annotator),
                    "comment": comments.get(label.answer, ""),
                    "role": label.role.value,
                    "nature": label.nature,
                    "counted": yes_if(label.is_vote),
                    "flagged": yes_if((label.item, label.round.pk) in flagged),
                    "overruled": yes_if(label.answer in overruled),
                }
                self.add(label.item, label.annotator.pk, record)

    def add_flags(self) -> None:
        flags = Assignment.objects.filter(item__in=self.flagged, state=State.FLAGGED).order_by("newest")
        for flag in flags.select_related("item", "annotator"):
            record = {
                **self.answers(Vote()),
                **self.rounds[flag.item.round_id],
                "annotator": self.ballot.name(flag.item.subject, flag.annotator),
                "comment": flag.comment,
                "role": role_of(flag.annotator).value,
                "nature": flag.annotator.nature,
                "counted": NO,
                "flagged": YES,
            }
            self.add(flag.item.subject, flag.annotator_id, record)

    def add_verdicts(self) -> None:
        for usage, verdict in self.verdicts.items():
            who = {"annotator": ADJUDICATION, "role": ADJUDICATOR, "comment": verdict.reason, "counted": YES}
            self.add(usage, None, self.answers(self.table.vote_of(verdict.values)) | who)


def records_by_usage(user: User, collection: Collection) -> dict[int, list[Record]]:
    """In the order of the terms and sentences."""
    said = LabelRecords(collection).by_usage
    described = (
        usages_for(user)
        .filter(collection=collection)
        .values_list("term__key", "sentence__text", "pk", "term__headword", "sentence", "source__name")
    )
    labelled = sorted(row for batch in batched(said) for row in described.filter(pk__in=batch))
    sentences = {row[4] for row in labelled}
    barred = barring_sources(sentences)
    log_shown(user, sentences, "label export")
    audit.record(user, collection, "labels.exported", f"usages: {len(labelled)}")
    for _, text, usage, term, sentence, source in labelled:
        about = {"term": term, "sentence": text, "source": source, "redistributable": YES}
        if sentence in barred:
            about |= {"source": barred[sentence].name, "redistributable": NO}
        for record in said[usage]:
            record.update(about)
    return {row[2]: said[row[2]] for row in labelled}


def is_in_doubt(decision: Decision) -> bool:
    is_disputed = decision.concern in (Concern.UNDECIDED, Concern.OBJECTION)
    return is_disputed or decision.reason == Reason.CROWD_STRICTER


def side_by_side(collection: Collection, by_usage: dict[int, list[Record]]) -> tuple[list[str], list[Record]]:
    """A row a usage, with each expert's newest answers and the verdict.

    These columns cannot show every doubt, such as a volunteer's, so a usage in doubt is marked as flagged.
    """
    decisions, rows, names = decide(collection), [], set()
    questions = [*QUESTIONS, *(each.name for each in known_questions(collection))]
    for usage, decision in ((usage, decisions[usage]) for usage in by_usage if usage in decisions):
        records = [each for each in by_usage[usage] if each["nature"] != Annotator.Nature.MODEL]
        shown = [each for each in records if each["role"] != VOLUNTEER and each["counted"] == YES]
        if not shown:
            continue
        natures = {each["nature"] for each in shown} - {""}
        row = {name: records[0][name] for name in ("term", "sentence", *SENTENCE_COLUMNS)} | {
            "nature": natures.pop() if len(natures) == 1 else "",
            "overlap": max(each["overlap"] or 1 for each in shown),
            "flagged": yes_if(is_in_doubt(decision)),
        }
        for record in shown:
            names.add(record["annotator"])
            row |= {f"{record['annotator']}: {name}": record[name] for name in questions if record.get(name)}
        rows.append(row)
    columns = [f"{annotator}: {name}" for annotator in sorted(names) for name in questions]
    return ["term", "sentence", *columns, *SENTENCE_COLUMNS, "nature", "overlap", "flagged"], rows


class LabelExportOptions(Options):
    format: Literal["csv", "jsonl"] = "csv"
    wide: bool = Field(False, description="A row a usage, and columns for each annotator.")


def export_labels(collection: Collection, options: LabelExportOptions, *, by: User) -> Iterator[bytes]:
    """Every label with its sentence, whatever its tier."""
    by_usage = records_by_usage(by, collection)
    if options.wide:
        header, rows = side_by_side(collection, by_usage)
    else:
        rows = [record for records in by_usage.values() for record in records]
        header = [*COLUMNS, *sorted({name for record in rows for name in record}.difference(COLUMNS))]
    return csv_chunks(header, rows) if options.format == "csv" else jsonl_chunks(rows)
