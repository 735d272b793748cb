"""Knowing a Prolific participant again without storing their ID, and checking submissions against work."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Annotated, Any

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext
from pydantic import Field

from annotation.labelling.outcomes import codes_of
from annotation.labelling.rounds.progress import people_in
from annotation.models.labelling import Assignment, Outcome, Participant, Round
from slangq.accounts import audit
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.operations.options import Menu
from slangq.operations.tables import TableOptions
from slangq.tables import Column, Row

PARAMETER = "PROLIFIC_PID"
PLACEHOLDER = "{{%PROLIFIC_PID%}}"
ID = re.compile(r"[\w-]{1,64}", re.ASCII)
COLUMNS = [
    Column("participant_id", [PARAMETER, "prolific id"]),
    Column("submission_id", ["session_id"], required=False),
    Column("status", required=False),
    Column("completion_code", ["entered_code"], required=False),
]


def keyed(text: str) -> str:
    return salted_hmac(__name__, text, algorithm="sha256").hexdigest()


def key_mark() -> str:
    """Starts every hash, so that one made under another secret key is known as such."""
    return f"{keyed('')[:8]}:"


def hash_of(collection: Collection, participant_id: str) -> str:
    """It differs by collection, so that one person's studies cannot be linked."""
    if not ID.fullmatch(participant_id := participant_id.strip()):
        raise InputError(
            gettext("This link has no proper Prolific ID in it. Open the study from Prolific again.")
        )
    return key_mark() + keyed(f"{collection.pk} {participant_id.lower()}")


def crowd_rounds(collection: Collection, user: User) -> list[tuple[int, str]]:
    return list(collection.rounds.filter(kind=Round.Kind.CROWD).order_by("-pk").values_list("pk", "name"))


class MatchOptions(TableOptions):
    round: Annotated[int, Menu(crowd_rounds)] = Field(ge=1, le=2**62, description="The study’s crowd round.")


@dataclass(frozen=True)
class CheckedSubmission:
    """It has no pseudonym, which would tie a Prolific ID to answers."""

    participant_id: str
    submission_id: str
    status: str
    completion_code: str
    outcome: str = "unknown"
    problem: str = "Nobody with this ID joined the round, or they have left."
    labels: int | None = 0
    skipped: int | None = 0
    median_seconds: float | None = None
    practice_percent: int | None = None
    gold_percent: int | None = None


@dataclass(frozen=True)
class Matching:
    submissions: list[CheckedSubmission]
    volunteers_not_in_file: int
    rejected: int
    problems: list[str]
    sheets_read: list[str]
    sheets_ignored: list[str]
    columns_read: list[str]
    columns_ignored: list[str]


def match_submissions(collection: Collection, path: Path, options: MatchOptions, *, by: User) -> Matching:
    """Set each submission in Prolific's export beside the work done for it. The file is not kept."""
    if not (round := collection.rounds.filter(kind=Round.Kind.CROWD, pk=options.round).first()):
        raise InputError(f"This collection has no crowd round {options.round}.")
    work, table, checked = RoundWork(round), options.read(path, COLUMNS), []
    for row in table:
        if ID.fullmatch(row["participant_id"]):
            checked.append(work.check(row, has_code="completion_code" in table.found))
        else:
            table.reject(row, "it is not a Prolific ID.", "participant_id")
    audit.record(by, collection, "submissions.matched", round, f"submissions: {len(checked)}")
    missing = round.participants.count() - len(work.matched)
    return Matching(checked, missing, table.rejections.count, table.rejections.problems, **table.account())


class RoundWork:
    def __init__(self, round: Round) -> None:
        self.collection, self.matched = round.collection, set[int]()
        known = round.participants.exclude(annotator__prolific_hash="").select_related("annotator")
        self.participants = {each.annotator.prolific_hash: each for each in known}
        mark = key_mark()
        if not all(each.startswith(mark) for each in self.participants):
            raise InputError(
                "Some of this round’s volunteers joined under another secret key, so their IDs cannot be "
                "matched. Set SLANGQ_SECRET_KEY to the key that the site had then."
            )
        self.progress = {each.name: each for each in people_in(round)}
        self.codes = [codes_of(call) for call in round.calls.all()]
        self.seconds: dict[int, list[Any]] = defaultdict(list)
        timed = Assignment.objects.labels().filter(item__round=round).exclude(seconds=None)
        for annotator, seconds in timed.values_list("annotator", "seconds"):
            self.seconds[annotator].append(seconds)

    def check(self, row: Row, *, has_code: bool) -> CheckedSubmission:
        given = (row["participant_id"], row["submission_id"], row["status"], row["completion_code"])
        if not (participant := self.participants.get(hash_of(self.collection, row["participant_id"]))):
            return CheckedSubmission(*given)
        problem = self.problem_with(participant, row["completion_code"] if has_code else None)
        self.matched.add(participant.pk)
        done, seconds = self.progress[participant.annotator.name], self.seconds[participant.annotator_id]
        return CheckedSubmission(
            *given,
            outcome=participant.outcome or "unfinished",
            problem=problem,
            labels=done.labels,
            skipped=done.skipped,
            median_seconds=median(seconds) if seconds else None,
            practice_percent=done.practice_percent,
            gold_percent=done.gold_percent,
        )

    def problem_with(self, participant: Participant, code: str | None) -> str:
        if participant.pk in self.matched:
            return "This ID is in the file more than once, and the work was done once."
        if not participant.outcome:
            return "They did not reach the page with their code."
        earned = {codes[participant.outcome].casefold() for codes in self.codes} - {""}
        finished = {codes[Outcome.FINISHED].casefold() for codes in self.codes} - {""}
        if code is None or code.casefold() in earned or not (earned or code.casefold() in finished):
            return ""
        return "This is not the code that they were given."
