"""Importing labels given elsewhere. They go into rounds of their own, where one label is enough."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from django.db.models import Max, OuterRef, Subquery

from annotation.corpus.adoption import store_usages
from annotation.labelling.answers import LONGEST_COMMENT, sense_id
from annotation.labelling.harm import heed
from annotation.labelling.label_export import ADJUDICATOR, VOLUNTEER
from annotation.labelling.label_files import COLUMNS, FileLabel, folded, labels_in, quoted
from annotation.lexicon.entries import wording_key
from annotation.lexicon.importing import hold
from annotation.lexicon.jobs import discard_file
from annotation.lexicon.sources import source_named
from annotation.models.labelling import Answer, Assignment, Item, Purpose, Round, State, Verdict
from annotation.models.lexicon import Sense
from annotation.models.people import Annotator
from annotation.rules.consensus import NO, NONE, UNSURE, YES, Vote
from slangq.accounts.models import Collection, User
from slangq.bulk import as_json, insert_rows, update_rows
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page, register
from slangq.jobs.models import Job
from slangq.jobs.work import Work
from slangq.tables import Table, read_table
from slangq.tables.files import UserFile
from slangq.uploads import located, reference

MOST_LABELS = 2_000_000
DEFAULT_ROUND = "Imported labels"


class Label(NamedTuple):
    usage: int
    vote: Vote
    given: FileLabel


def start_import(
    collection: Collection, path: Path, *, nature: str = "person", question: str = "", by: User
) -> Job:
    title = f"Import labels from {UserFile(path).name}"
    return launch(
        IMPORT, title, collection, by=by, file=reference(path), nature=str(nature), question=str(question)
    )


def import_labels(work: Work) -> None:
    """The labels are stored together or not at all."""
    collection, params, by = work.collection, work.job.params, work.job.created_by
    table, given = read_table(located(params["file"]), COLUMNS), []
    for label in labels_in(table, params["question"]):
        given.append(label)
        if len(given) > MOST_LABELS:
            raise table.file.error(f"it has over the limit of {MOST_LABELS:,} labels. Import it in parts.")
        work.report(table.file.share / 2)
    if not given and not table.rejections.count:
        raise table.file.error("there are no labels in it.")
    source = cache(partial(source_named, collection))
    stored = store_usages(
        collection,
        [(each.term, each.sentence, source(each.source or table.file.name)) for each in given],
        by=by,
    )
    for index, reason in stored.failures.items():
        table.rejections.add(given[index].place, reason)
    resolved = list(
        with_senses(collection, table, [pair for pair in zip(stored.usages, given, strict=True) if pair[0]])
    )
    labels, repeats = last_of_each(table, resolved)
    with work.commit():
        hold(collection)
        writer = Writer(collection, params["nature"])
        added = writer.add_votes([label for label in labels if label.given.role != ADJUDICATOR])
        added += writer.add_verdicts(labels, by)
        heed(collection, writer.touching_harm)
        rejections = table.rejections
        duplicate = repeats + len(labels) - added
        work.record(
            read=added + duplicate + rejections.count,
            added=added,
            duplicate=duplicate,
            rejected=rejections.count,
            problems=rejections.problems,
        )


def with_senses(collection: Collection, table: Table, pairs: list[tuple[Any, FileLabel]]) -> Iterator[Label]:
    terms = dict(collection.usages.values_list("pk", "term"))
    offered = defaultdict(list)
    for term, *sense in (
        Sense.objects.slang()
        .filter(term__collection=collection)
        .values_list("term", "pk", "number", "definition")
    ):
        offered[term].append(sense)

    @cache
    def resolve(term: int, said: str) -> str:
        senses = offered[term]
        if said in ("", NO, UNSURE):
            return NONE if said == NO else said
        if said == YES and len(senses) == 1:
            return str(senses[0][0])
        number = said.removeprefix("sense").strip()
        for is_meant in (
            lambda each: str(each[1]) == number,
            lambda each: str(each[0]) == number,
            lambda each: wording_key(each[2]) == wording_key(said),
        ):
            if found := next(filter(is_meant, senses), None):
                return str(found[0])
        numbers = ", ".join(str(each[1]) for each in senses)
        if said == YES:
            raise InputError(f"the term has several senses, so “yes” is ambiguous. Give one of: {numbers}.")
        raise InputError(f"{quoted(said)} is not yes, no, unsure or one of the term’s senses ({numbers}).")

    for usage, given in pairs:
        try:
            yield Label(usage, Vote(resolve(terms[usage], given.sense), given.harm, given.in_group), given)
        except InputError as error:
            table.rejections.add(given.place, str(error), "sense")


def last_of_each(table: Table, labels: list[Label]) -> tuple[list[Label], int]:
    """A person's last row for a usage in a round counts. Also, how many earlier rows merely said the same."""
    kept: dict[tuple[int, str, str], Label] = {}
    repeats = 0
    for label in labels:
        key = (label.usage, folded(label.given.annotator), label.given.round)
        if earlier := kept.pop(key, None):
            if earlier.vote == label.vote:
                repeats += 1
            else:
                table.rejections.add(
                    earlier.given.place,
                    f"{label.given.place} has this annotator’s later answer, which counts.",
                )
        kept[key] = label
    return list(kept.values()), repeats


@cache
def values_of(vote: Vote) -> dict[str, str]:
    return {name: answer for name, answer in vote._asdict().items() if answer}


class Writer:
    def __init__(self, collection: Collection, nature: str) -> None:
        self.collection, self.nature = collection, nature
        self.annotators = {folded(each.name): each for each in collection.annotators.all()}
        self.rounds = {each.name: each for each in collection.rounds.filter(kind=Round.Kind.IMPORTED)}
        self.votes = Assignment.objects.filter(
            item__usage__collection=collection, item__purpose=Purpose.WORK, state=State.ANSWERED
        )
        self.touching_harm: set[int] = set()

    def annotator(self, given: FileLabel) -> int:
        if (name := folded(given.annotator)) not in self.annotators:
            self.annotators[name] = Annotator.objects.create(
                collection=self.collection,
                name=given.annotator,
                nature=given.nature or self.nature,
                is_volunteer=given.role == VOLUNTEER,
            )
        return self.annotators[name].pk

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

    def unknown(self, labels: list[Label]) -> Iterator[Label]:
        """Those that differ from what the person last said of the usage: in that round, if the file names
        one.
        """
        said = {}
        for usage, who, round, values in self.votes.order_by("newest").values_list(
            "item__usage", "annotator", "item__round__name", "values"
        ):
            said[usage, who, round] = said[usage, who, ""] = values
        for label in labels:
            earlier = said.get((label.usage, self.annotator(label.given), label.given.round))
            if earlier != values_of(label.vote):
                if YES in (label.vote.harm, earlier and earlier.get("harm")):
                    self.touching_harm.add(label.usage)
                yield label

    def add_votes(self, labels: list[Label]) -> int:
        new = [
            (self.round(each.given), each.usage, self.annotator(each.given), each)
            for each in self.unknown(labels)
        ]
        items = self.items_for({(round, usage) for round, usage, _, _ in new})
        imported = Assignment.objects.filter(item__round__in=self.rounds.values())
        had = {(item, who): pk for item, who, pk in imported.values_list("item", "annotator", "pk")}

        # An answer is written after its assignment, whose `newest` is filled in last.
        as_text = cache(lambda vote: as_json(values_of(vote)))
        rows = {
            (items[round, usage], who): (as_text(each.vote), each.given.comment[:LONGEST_COMMENT], each.vote)
            for round, usage, who, each in new
        }
        fresh = ((*key, values, comment) for key, (values, comment, _) in rows.items() if key not in had)
        insert_rows(Assignment, ["item", "annotator", "values", "comment"], fresh, state=State.ANSWERED)
        update_rows(
            Assignment,
            ["values", "comment", "newest"],
            ((*row[:2], None, had[key]) for key, row in rows.items() if key in had),
        )
        pending = imported.filter(newest=None)
        ids = {(item, who): pk for item, who, pk in pending.values_list("item", "annotator", "pk")}
        answers = (
            (ids[key], values, comment, sense_id(values_of(vote)))
            for key, (values, comment, vote) in rows.items()
        )
        insert_rows(Answer, ["assignment", "values", "comment", "sense"], answers, state=State.ANSWERED)
        pending.update(
            newest=Subquery(
                Answer.objects.filter(assignment=OuterRef("pk"))
                .order_by()
                .values("assignment")
                .annotate(last=Max("pk"))
                .values("last")
            )
        )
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

    def add_verdicts(self, labels: list[Label], by: User) -> int:
        """A verdict overrides the votes that came with it in the file, and no others."""
        standing = dict(
            Verdict.objects.filter(usage__collection=self.collection).values_list("usage", "values")
        )
        new = [
            each
            for each in labels
            if each.given.role == ADJUDICATOR and standing.get(each.usage) != values_of(each.vote)
        ]
        if not new:
            return 0
        in_file = {
            (each.usage, self.annotator(each.given)) for each in labels if each.given.role != ADJUDICATOR
        }
        seen = defaultdict(list)
        for usage, who, answer in self.votes.values_list("item__usage", "annotator", "newest"):
            if (usage, who) in in_file:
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


IMPORT = register(
    JobKind("labels.import", [Step("Reading", import_labels)], page("labelling:agreement"), discard_file)
)
