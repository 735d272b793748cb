"""What a file's labels add to a collection, in rounds of their own.

A file replaces earlier files' answers, but never what was answered or decided on the site.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from annotation.labelling.consensus.evidence import newest_verdicts
from annotation.labelling.consensus.labels import Label, LabelTable, role_of
from annotation.labelling.files.cells import folded
from annotation.labelling.files.exporting import ADJUDICATOR, VOLUNTEER, round_names
from annotation.labelling.files.reading import FileLabel, Refusals
from annotation.labelling.files.staging import NewLabel, Staging
from annotation.labelling.queue.answers import LONGEST_COMMENT, sense_id
from annotation.models.corpus import Usage
from annotation.models.labelling import Answer, Round, State, Verdict
from annotation.models.people import Annotator
from annotation.rules.consensus import NO, UNSURE, YES, Vote
from slangq.accounts.models import Collection, User
from slangq.db.bulk import as_json, batched, insert_rows, newest_id

DEFAULT_ROUND = "Imported labels"
DEFAULT_MODELS_ROUND = "A model’s suggestions"
HAS_A_VERDICT = "the usage has another verdict, which only adjudication can change."
NOTHING_SAID = Vote()


class ResolvedLabel(NamedTuple):
    usage: int
    vote: Vote
    given: FileLabel

    @property
    def state(self) -> State:
        if self.vote == NOTHING_SAID:
            return State.FLAGGED
        return State.LATE if self.given.counted == NO else State.ANSWERED


def are_compatible(one: Vote, other: Vote) -> bool:
    """The same on the gate's questions, and on every other that both answer."""
    return one[:3] == other[:3] and one.updated_by(other) == other.updated_by(one)


class LabelWriter:
    """Finds the new `votes` and `verdicts`. Then `open_rounds`, `write` each batch, and `take_effect`."""

    def __init__(
        self,
        collection: Collection,
        labels: list[ResolvedLabel],
        nature: str,
        refusals: Refusals,
        asked: set[str],
    ) -> None:
        """`asked` are the questions that the file has columns for. It says nothing of any other."""
        self.collection, self.refusals = collection, refusals
        self.within = cache(
            lambda vote: Vote.of({name: each for name, each in vote.values().items() if name in asked})
        )
        self.beyond = cache(
            lambda vote: Vote.of({name: each for name, each in vote.values().items() if name not in asked})
        )
        # "Person" is what a file is taken for when nothing is said, so it contradicts nobody.
        self.nature = "" if nature == Annotator.Nature.PERSON else nature
        self.annotators = {folded(each.name): each for each in collection.annotators.all()}
        self.stored = LabelTable.of_usages(collection)
        self.names = round_names(self.stored.rounds.values())
        self.rounds = {
            self.names[pk]: round
            for pk, round in self.stored.rounds.items()
            if round.kind == Round.Kind.IMPORTED
        }
        self.refused = 0
        self.last_verdict = newest_id(Verdict)
        self.given = list(
            self.of_the_right_people([each for each in labels if each.given.role != ADJUDICATOR])
        )
        self.votes = list(self.unknown(self.given))
        self.verdicts = list(
            self.unknown_verdicts([each for each in labels if each.given.role == ADJUDICATOR])
        )
        self.flags = [each for each in (*self.votes, *self.verdicts) if each.given.flagged == YES]
        self.stored_as = cache(lambda vote: (sense_id(vote.values()), as_json(vote.values())))

    def refuse(self, label: ResolvedLabel, reason: str) -> None:
        self.refusals.table.rejections.add(label.given.place, reason)
        self.refused += 1

    def annotator(self, given: FileLabel) -> Annotator:
        """A new one is saved with their first label."""
        if (name := folded(given.annotator)) not in self.annotators:
            self.annotators[name] = Annotator(
                collection=self.collection,
                name=given.annotator,
                nature=self.nature_of(given) or Annotator.Nature.PERSON,
                is_volunteer=given.role == VOLUNTEER,
            )
        return self.annotators[name]

    def nature_of(self, given: FileLabel) -> str:
        """No cell makes a person's vote of what the curator has said is a model's."""
        return self.nature if self.nature == Annotator.Nature.MODEL else given.nature or self.nature

    def round_name(self, given: FileLabel) -> str:
        if given.round:
            return given.round
        if given.role != ADJUDICATOR and self.annotator(given).nature == Annotator.Nature.MODEL:
            return DEFAULT_MODELS_ROUND
        return f"{DEFAULT_ROUND}, {given.overlap} an item" if given.overlap > 1 else DEFAULT_ROUND

    def open_rounds(self) -> None:
        """In the order of their numbers, or else of the file. A larger overlap is saved only at the end."""
        labels = [*self.votes, *self.flags]
        described = dict.fromkeys(
            (each.given.round_number, self.round_name(each.given), each.given.overlap) for each in labels
        )
        for _, name, overlap in sorted(described, key=lambda each: each[0]):
            round = self.rounds.get(name) or Round(
                collection=self.collection,
                name=name,
                kind=Round.Kind.IMPORTED,
                status=Round.Status.CLOSED,
                is_open_to_all=False,
            )
            if round.pk is None:
                round.save()
            round.overlap = max(round.overlap, overlap)
            self.rounds[name] = round

    def of_the_right_people(self, labels: list[ResolvedLabel]) -> Iterator[ResolvedLabel]:
        """Two files may both have an annotator "1". One with another role or nature is someone else."""
        fitting = set()
        for label in labels:
            given = label.given
            if (who := (given.annotator, given.role, given.nature)) in fitting:
                yield label
                continue
            known = self.annotator(given)
            if given.role not in ("", role_of(known)) or self.nature_of(given) not in ("", known.nature):
                self.refuse(
                    label, f"the name is taken by another annotator ({role_of(known)}, {known.nature})."
                )
                self.refusals.note_harm(given.sentence, given.harm, given.nature)
            else:
                fitting.add(who)
                yield label

    def unknown(self, labels: list[ResolvedLabel]) -> Iterator[ResolvedLabel]:
        """Those that differ from the person's last answer: in that round, if the file names one."""
        said, said_on_site = {}, {}
        for stored in self.stored.labels():
            pair = (stored.item, stored.annotator.pk)
            said[*pair, self.names[stored.round.pk]] = stored
            if self.within(stored.vote) != NOTHING_SAID:
                said[*pair, ""] = stored
            if stored.round.kind != Round.Kind.IMPORTED:
                said_on_site[pair] = self.within(stored.vote)
        # A flag that a curator has dealt with is not raised again by an old export.
        flags = Answer.objects.filter(state=State.FLAGGED, assignment__annotator__collection=self.collection)
        flagged = set(flags.values_list("assignment__item__usage", "assignment__annotator"))
        met = {usage for usage, *_ in (*said, *flagged)}
        for label in labels:
            if label.usage not in met:
                yield label
                continue
            pair = (label.usage, self.annotator(label.given).pk)
            if label.state == State.FLAGGED:
                if pair not in flagged:
                    yield label
            elif not (last := said.get((*pair, label.given.round))) or self.within(last.vote) != label.vote:
                if pair not in said_on_site or are_compatible(said_on_site[pair], label.vote):
                    yield self.completed(label, said.get((*pair, self.round_name(label.given))))
                else:
                    self.refuse(label, "this annotator has answered otherwise on the site, which stands.")

    def completed(self, label: ResolvedLabel, replaced: Label | None) -> ResolvedLabel:
        """With what the label that it replaces said on the questions that the file leaves out."""
        if not replaced or replaced.round.kind != Round.Kind.IMPORTED:
            return label
        kept = self.beyond(replaced.vote)
        is_still_no_vote = kept.reaches_the_gate and not replaced.is_vote
        given = label.given._replace(counted=NO) if is_still_no_vote else label.given
        return ResolvedLabel(label.usage, kept.updated_by(label.vote), given)

    def as_rows(self, labels: Sequence[ResolvedLabel]) -> list[NewLabel]:
        rows = []
        for label in labels:
            given, (sense, values) = label.given, self.stored_as(label.vote)
            place = (self.rounds[self.round_name(given)].pk, label.usage, self.annotator(given))
            rows.append(NewLabel(*place, sense, label.state.value, values, given.comment[:LONGEST_COMMENT]))
        return rows

    def take_effect(self, staging: Staging, seen: dict[int, list[int]], by: User) -> None:
        """Call it in a transaction. `seen` is from `answers_seen`."""
        staging.take_effect(
            {(self.rounds[self.round_name(each.given)].pk, each.usage) for each in self.flags}
        )
        ruled_since = set(Verdict.objects.filter(pk__gt=self.last_verdict).values_list("usage", flat=True))
        usages = Usage.objects.values_list("pk", flat=True)
        there = {pk for batch in batched(seen) for pk in usages.filter(pk__in=batch)}
        rows = []
        for label in self.verdicts:
            if label.usage in ruled_since and label.vote.harm != YES:
                self.refuse(label, HAS_A_VERDICT)
            elif label.usage in there:
                sense, values = self.stored_as(label.vote)
                rows.append((label.usage, values, sense, label.given.comment, as_json(seen[label.usage])))
        insert_rows(Verdict, ["usage", "values", "sense", "reason", "seen"], rows, by=by)

    def unknown_verdicts(self, verdicts: list[ResolvedLabel]) -> Iterator[ResolvedLabel]:
        """An old export must not undo a newer verdict, so only "harmful" replaces one."""
        standing = newest_verdicts(self.collection)
        for label in verdicts:
            earlier = standing.get(label.usage)
            if self.nature_of(label.given) == Annotator.Nature.MODEL:
                self.refuse(label, "a model’s labels are suggestions, so none can be a verdict.")
            elif label.vote == NOTHING_SAID:
                self.refuse(label, "a verdict has to answer a question.")
            elif earlier and self.within(self.stored.vote_of(earlier.values)) == label.vote:
                continue
            elif earlier and label.vote.harm != YES:
                self.refuse(label, HAS_A_VERDICT)
            else:
                yield label

    def answers_seen(self, written: Sequence[int | None]) -> dict[int, list[int]]:
        """By usage: a verdict overrides the file's votes, less any that the file says it did not overrule.

        `written` are the ids of the answers that `votes` became.
        """
        if not self.verdicts:
            return {}
        overruled = {
            (each.usage, self.annotator(each.given).pk, each.given.round, each.vote)
            for each in self.given
            if each.given.overruled != NO
        }
        said = defaultdict(list)
        for old in self.stored.labels():
            if any(
                (old.item, old.annotator.pk, name, self.within(old.vote)) in overruled
                for name in (self.names[old.round.pk], "")
            ):
                said[old.item].append((old.answer, old.vote))
        for label, answer in zip(self.votes, written, strict=True):
            if answer and label.given.overruled != NO and label.state != State.FLAGGED:
                said[label.usage].append((answer, label.vote))
        # As on the page, a verdict that passes over the harm question settles no doubt about harm.
        return {
            usage: sorted({pk for pk, vote in said[usage] if verdict.harm or vote.harm not in (YES, UNSURE)})
            for usage, verdict, _ in self.verdicts
        }
