"""Storing a file's labels. They go into rounds of their own, where one label is enough.

A file replaces earlier files' answers, but never what was answered or decided on the site.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from django.db.models import Max, OuterRef, Subquery

from annotation.labelling.answers import LONGEST_COMMENT, sense_id
from annotation.labelling.evidence import answered
from annotation.labelling.label_export import ADJUDICATOR, EXPERT, VOLUNTEER
from annotation.labelling.label_files import FileLabel, folded
from annotation.models.labelling import Answer, Assignment, Item, Round, State, Verdict
from annotation.models.people import Annotator
from annotation.rules.consensus import NO, YES, Vote
from slangq.accounts.models import Collection, User
from slangq.bulk import as_json, insert_rows, update_rows
from slangq.tables.rows import Rejections

DEFAULT_ROUND = "Imported labels"


class Label(NamedTuple):
    usage: int
    vote: Vote
    given: FileLabel


@cache
def values_of(vote: Vote) -> dict[str, str]:
    return {name: answer for name, answer in vote._asdict().items() if answer}


class Writer:
    def __init__(self, collection: Collection, nature: str, rejections: Rejections) -> None:
        self.collection, self.rejections = collection, rejections
        # "Person" is what a file is taken for when nothing is said, so it contradicts nobody.
        self.nature = "" if nature == Annotator.Nature.PERSON else nature
        self.annotators = {folded(each.name): each for each in collection.annotators.all()}
        self.rounds = {each.name: each for each in collection.rounds.filter(kind=Round.Kind.IMPORTED)}
        self.answers = answered().filter(item__usage__collection=collection)
        self.touching_harm: set[int] = set()
        self.refused = 0

    def add(self, labels: list[Label], by: User) -> int:
        votes = list(self.of_the_right_people([each for each in labels if each.given.role != ADJUDICATOR]))
        verdicts = [each for each in labels if each.given.role == ADJUDICATOR]
        return self.add_votes(votes) + self.add_verdicts(verdicts, votes, by)

    def refuse(self, label: Label, reason: str) -> None:
        self.rejections.add(label.given.place, reason)
        self.refused += 1

    def annotator(self, given: FileLabel) -> Annotator:
        if (name := folded(given.annotator)) not in self.annotators:
            self.annotators[name] = Annotator.objects.create(
                collection=self.collection,
                name=given.annotator,
                nature=given.nature or self.nature or Annotator.Nature.PERSON,
                is_volunteer=given.role == VOLUNTEER,
            )
        return self.annotators[name]

    def round(self, given: FileLabel) -> int:
        if (name := given.round or DEFAULT_ROUND) not in self.rounds:
            self.rounds[name] = Round.objects.create(
                collection=self.collection,
                name=name,
                kind=Round.Kind.IMPORTED,
                status=Round.Status.CLOSED,
                is_open_to_all=False,
            )
        return self.rounds[name].pk

    def of_the_right_people(self, labels: list[Label]) -> Iterator[Label]:
        """Two files may both have an annotator "1". One with another role or nature is someone else."""
        for label in labels:
            given, known = label.given, self.annotator(label.given)
            role = VOLUNTEER if known.is_volunteer else EXPERT
            if given.role in ("", role) and (given.nature or self.nature) in ("", known.nature):
                yield label
            else:
                self.refuse(label, f"the name is taken by another annotator ({role}, {known.nature}).")

    def unknown(self, labels: list[Label]) -> Iterator[Label]:
        """Those that differ from the person's last answer: in that round, if the file names one."""
        said, said_on_site = {}, {}
        for usage, who, round, kind, values in self.answers.order_by("newest").values_list(
            "item__usage", "annotator", "item__round__name", "item__round__kind", "values"
        ):
            said[usage, who, round] = said[usage, who, ""] = values
            if kind != Round.Kind.IMPORTED:
                said_on_site[usage, who] = values
        for label in labels:
            pair, values = (label.usage, self.annotator(label.given).pk), values_of(label.vote)
            if (earlier := said.get((*pair, label.given.round))) == values:
                continue
            if said_on_site.get(pair, values) != values:
                self.refuse(label, "this annotator has answered otherwise on the site, which stands.")
                continue
            if YES in (label.vote.harm, earlier and earlier.get("harm")):
                self.touching_harm.add(label.usage)
            yield label

    def add_votes(self, labels: list[Label]) -> int:
        new = [(self.round(each.given), each) for each in self.unknown(labels)]
        items = self.items_for({(round, each.usage) for round, each in new})
        imported = Assignment.objects.filter(item__round__in=self.rounds.values())
        had = {(item, who): pk for item, who, pk in imported.values_list("item", "annotator", "pk")}

        as_text = cache(lambda vote: as_json(values_of(vote)))
        fields, rows, senses = ["state", "values", "comment"], {}, {}
        for round, (usage, vote, given) in new:
            key = (items[round, usage], self.annotator(given).pk)
            state = State.LATE if given.counted == NO else State.ANSWERED
            rows[key] = (state.value, as_text(vote), given.comment[:LONGEST_COMMENT])
            senses[key] = sense_id(values_of(vote))

        # An answer is written after its assignment, whose `newest` is filled in last.
        fresh = ((*key, *row) for key, row in rows.items() if key not in had)
        insert_rows(Assignment, ["item", "annotator", *fields], fresh)
        changed = ((*row, None, had[key]) for key, row in rows.items() if key in had)
        update_rows(Assignment, [*fields, "newest"], changed)
        pending = imported.filter(newest=None)
        ids = {(item, who): pk for item, who, pk in pending.values_list("item", "annotator", "pk")}
        answers = ((ids[key], senses[key], *row) for key, row in rows.items())
        insert_rows(Answer, ["assignment", "sense", *fields], answers)
        own = Answer.objects.filter(assignment=OuterRef("pk")).order_by().values("assignment")
        pending.update(newest=Subquery(own.annotate(last=Max("pk")).values("last")))
        return len(new)

    def items_for(self, wanted: set[tuple[int, int]]) -> dict[tuple[int, int], int]:
        stored = Item.objects.filter(round__in=self.rounds.values())
        missing = sorted(wanted.difference(stored.values_list("round", "subject")))
        insert_rows(Item, ["round", "subject", "usage"], ((round, usage, usage) for round, usage in missing))
        added = Counter(round for round, _ in missing)
        for round in self.rounds.values():
            round.size += added[round.pk]
            round.save(update_fields=["size"])
        return {(round, usage): pk for round, usage, pk in stored.values_list("round", "subject", "pk")}

    def unknown_verdicts(self, verdicts: list[Label]) -> Iterator[Label]:
        """An old export must not undo a newer verdict, so only "harmful" replaces one."""
        ruled = Verdict.objects.filter(usage__collection=self.collection)
        standing = dict(ruled.values_list("usage", "values"))
        for label in verdicts:
            if standing.get(label.usage) == values_of(label.vote):
                continue
            if label.usage in standing and label.vote.harm != YES:
                self.refuse(label, "the usage has another verdict, which only adjudication can change.")
            else:
                yield label

    def add_verdicts(self, verdicts: list[Label], votes: list[Label], by: User) -> int:
        """A verdict overrides the votes that came with it in the file, and no others."""
        if not (new := list(self.unknown_verdicts(verdicts))):
            return 0
        in_file = {(each.usage, self.annotator(each.given).pk, each.vote) for each in votes}
        seen = defaultdict(list)
        for usage, who, values, answer in self.answers.values_list(
            "item__usage", "annotator", "values", "newest"
        ):
            if (usage, who, Vote(**values)) in in_file:
                seen[usage].append(answer)
        for usage, vote, given in new:
            # As on the page, a verdict that passes over the harm question settles no vote.
            overridden, values = seen[usage] if vote.harm else [], values_of(vote)
            Verdict.objects.create(
                usage_id=usage,
                by=by,
                values=values,
                sense_id=sense_id(values),
                reason=given.comment,
                seen=overridden,
            )
            self.touching_harm.add(usage)
        return len(new)
