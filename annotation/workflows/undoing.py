"""Deleting a source, or one import of it. The collection is left as if that had never been imported."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from django.db.models import Exists, OuterRef, Q, QuerySet
from pydantic import Field

from annotation.corpus.duplicates import regroup_copies
from annotation.corpus.predictions import choose_short_list, drop_ratings
from annotation.corpus.undoing import CorpusUndoing, hand_over_sentences
from annotation.discovery.forgetting import forget_imports
from annotation.lexicon import history
from annotation.lexicon.deleting import are_in_rounds
from annotation.lexicon.undoing import LexiconLosses, LexiconUndoing
from annotation.models.corpus import RepeatedUsage, Usage
from annotation.models.lexicon import Example, Sense
from annotation.models.releases import ReleaseItem
from annotation.models.sources import Import, Source
from annotation.workflows.sources import rights_changed
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import User
from slangq.db.bulk import batched
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page
from slangq.jobs.models import ACTIVE, Job
from slangq.jobs.work import Work
from slangq.operations.options import Flag, Options

SENTENCES_PER_BATCH = 2000


class UndoOptions(Options):
    imports: Annotated[list[int], Flag("--import")] = Field(
        [],
        description="Take back only these of the source’s imports, by id. By default the whole source goes.",
    )
    with_unrecorded: bool = Field(
        False,
        title="Delete those too",
        description="Also delete what slangq 0.1 stored and another source may have given as well.",
    )


@dataclass(frozen=True)
class Undone:
    """Exactly what goes."""

    lexicon: LexiconLosses
    examples: int
    sentences: int
    usages: int
    ratings: int  # the prefilter's, of terms whose definitions change
    shared_usages: int  # which stay, as another import gave them too
    unrecorded: int  # usages and examples from slangq 0.1, which stay as another source may have given them

    @property
    def takes_nothing(self) -> bool:
        return not (any(vars(self.lexicon).values()) or self.examples or self.usages or self.ratings)

    def counts(self) -> dict[str, int]:
        figures = vars(self.lexicon) | vars(self)
        return {
            name: len(each) if isinstance(each, list) else each
            for name, each in figures.items()
            if name != "lexicon"
        }


class Undoing:
    def __init__(self, source: Source, options: UndoOptions) -> None:
        self.source, self.collection, self.options = source, source.collection, options
        own = set(source.imports.values_list("pk", flat=True))
        if unknown := set(options.imports) - own:
            raise InputError(f"“{source}” has no import {min(unknown)}.")
        self.imports = set(options.imports) or own
        self.is_whole = self.imports == own
        self.corpus = CorpusUndoing(self.collection, self.imports, with_unrecorded=options.with_unrecorded)

    def lexicon(self) -> LexiconUndoing:
        return LexiconUndoing(self.collection, self.imports, self.corpus.terms_in_use())

    def examples(self) -> QuerySet[Example]:
        return Example.objects.filter(given_by__in=self.imports)

    def unrecorded_examples(self) -> QuerySet[Example]:
        """Of senses that another of slangq 0.1's sources gave too, perhaps with the same example."""
        if self.options.with_unrecorded:
            return Example.objects.none()
        others = Source.objects.filter(imports__kind=Import.Kind.EARLIER).exclude(pk=self.source.pk)
        shared = Sense.objects.filter(sources__in=others)
        return self.examples().filter(given_by__kind=Import.Kind.EARLIER, sense__in=shared)

    def going_examples(self) -> QuerySet[Example]:
        elsewhere = Example.objects.exclude(given_by__in=self.imports).filter(
            sense__term=OuterRef("sense__term"), fingerprint=OuterRef("fingerprint")
        )
        return self.examples().filter(~Exists(elsewhere)).exclude(pk__in=self.unrecorded_examples())

    def stale_ratings(self, lexicon: LexiconUndoing) -> list[QuerySet[Usage]]:
        rated = self.corpus.staying().exclude(rating=None)
        return [rated.filter(term__in=batch) for batch in batched(lexicon.redefined_terms())]

    def check(self, lexicon: LexiconUndoing | None = None, sentence_ids: Sequence[int] | None = None) -> None:
        """What a round or a release depends on is refused."""
        within = Q() if sentence_ids is None else Q(sentence__in=sentence_ids)
        given = Usage.objects.filter(self.corpus.is_given() & within)
        credited = (
            each["id"]
            for sources in self.collection.releases.values_list("sources", flat=True)
            for each in sources
        )
        try:
            if are_in_rounds(self.corpus.going().filter(within)):
                raise InputError("some of its text is in a round, or has labels")
            if ReleaseItem.objects.filter(sentence__in=given.values("sentence")).exists():
                raise InputError("a release holds some of its sentences")
            if lexicon:
                lexicon.check()
            if lexicon and not self.source.is_redistributable:
                lexicon.check_nothing_is_unbarred(self.source.pk, is_whole=self.is_whole)
            if self.is_whole and self.source.pk in credited:
                raise InputError("a release holds some of its text")
        except InputError as cause:
            raise InputError(f"“{self.source}” cannot be deleted: {cause}.") from None

    def preview(self) -> Undone:
        lexicon = self.lexicon()
        self.check(lexicon)
        return Undone(
            lexicon.losses(),
            examples=self.going_examples().count(),
            sentences=self.corpus.going_sentences().count(),
            usages=self.corpus.going().count(),
            ratings=sum(each.count() for each in self.stale_ratings(lexicon)),
            shared_usages=self.corpus.shared().count(),
            unrecorded=self.corpus.unrecorded().count() + self.unrecorded_examples().count(),
        )

    def finish(self, by: User) -> dict[str, int]:
        """Once the sentences have been dealt with."""
        lexicon, imports = self.lexicon(), Import.objects.filter(pk__in=self.imports)
        self.check(lexicon)
        losses, unrecorded = lexicon.losses(), list(self.unrecorded_examples())
        examples = self.going_examples().count()
        for rated in self.stale_ratings(lexicon):
            drop_ratings(rated)
        lexicon.save()
        self.examples().delete()
        Example.objects.bulk_create(unrecorded)
        repeats = RepeatedUsage.objects.filter(given_by__in=imports)
        unbarred: set[int] = set()
        if not self.source.is_redistributable:
            unbarred.update(repeats.values_list("usage__sentence__fingerprint", flat=True))
        repeats.delete()
        names = ", ".join(each.name for each in imports[:10])
        forget_imports(self.collection, imports)
        imports.filter(usages=None, examples=None).delete()
        if self.is_whole and not self.source.imports.exists():
            history.record(self.source, "Deleted the source", before=self.source.licence, by=by)
            if not self.source.is_redistributable:
                unbarred.update(self.source.sentences.values_list("fingerprint", flat=True))
            hand_over_sentences(self.source)
            self.source.sentences.all().delete()
            self.source.delete()
        else:
            history.record(self.source, "Took back an import", before=names, by=by)
        regroup_copies(self.collection.terms.values_list("pk", flat=True))
        choose_short_list(self.collection)
        rights_changed(unbarred)
        return {name: len(lines) for name, lines in vars(losses).items()} | {"examples": examples}


def delete_source(source: Source, options: UndoOptions, *, by: User) -> Job:
    """Undo the source's imports, or some of them. Refused if a round or a release depends on what goes."""
    undoing = Undoing(source, options)
    undoing.check(undoing.lexicon())
    if source.collection.jobs.filter(kind__in=IMPORTING, status__in=ACTIVE).exists():
        raise InputError("An import is still running in this collection. Wait for it, or cancel it.")
    title = f"Delete the source {source}" if undoing.is_whole else f"Take back an import of {source}"
    return launch(DELETION, title, source.collection, by=by, source=source.pk, **options.model_dump())


def delete_in_batches(work: Work) -> None:
    params = dict(work.job.params)
    if not (source := work.collection.sources.filter(pk=params.pop("source")).first()):
        return
    undoing = Undoing(source, UndoOptions(**params))
    undoing.check(undoing.lexicon())
    ids = undoing.corpus.sentence_ids()
    for done, batch in enumerate(batched(ids, SENTENCES_PER_BATCH)):
        with work.checkpoint(None, done * SENTENCES_PER_BATCH / len(ids)):
            lock_collection(work.collection)
            undoing.check(sentence_ids=batch)  # a round may have opened since
            work.tally(**undoing.corpus.take_back(batch))
    with work.commit():
        lock_collection(work.collection)
        work.tally(usages=0, sentences=0)
        work.record(**undoing.finish(work.job.created_by))


IMPORTING = [
    "lexicon.import",
    "lexicon.discover",
    "lexicon.define",
    "corpus.mine",
    "corpus.mine-kept",
    "corpus.examples",
    "corpus.scenarios",
    "labels.import",
    "release.adopt",
]
DELETION = JobKind("lexicon.delete-source", [Step("Deleting", delete_in_batches)], page("lexicon:sources"))
JOBS = [DELETION]
