"""Deleting terms, senses and sources. What a round or a release depends on is refused, with the reason."""

from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.corpus.duplicates import regroup_copies
from annotation.lexicon import history
from annotation.lexicon.importing import hold
from annotation.models.corpus import Sentence, Usage
from annotation.models.labelling import Answer, Item, Verdict
from annotation.models.lexicon import Sense, Source, Term
from annotation.models.releases import ReleasedSense, ReleaseItem
from slangq.accounts.models import User
from slangq.bulk import batched, insert_rows
from slangq.errors import InputError
from slangq.jobs.control import launch
from slangq.jobs.kinds import JobKind, Step, page, register
from slangq.jobs.models import Job
from slangq.jobs.work import Work

BATCH = 2000


def are_in_rounds(usages: QuerySet[Usage]) -> bool:
    return Item.objects.filter(usage__in=usages).exists() or Verdict.objects.filter(usage__in=usages).exists()


def are_labels(senses: QuerySet[Sense]) -> bool:
    return (
        Answer.objects.filter(sense__in=senses).exists() or Verdict.objects.filter(sense__in=senses).exists()
    )


@transaction.atomic
def delete_term(term: Term, *, by: User) -> None:
    """With its senses and usages, and the sentences that held no other term."""
    hold(term.collection)
    if are_in_rounds(term.usages.all()):
        raise InputError(f"“{term}” cannot be deleted: some of its usages are in a round, or have labels.")
    own = Q(term=term.headword) | Q(sense__sense__term=term)  # it may have been renamed since
    if ReleaseItem.objects.filter(own, sentence__usages__term=term).exists():
        raise InputError(f"“{term}” cannot be deleted: a release holds some of its usages.")
    sentences = list(term.usages.values_list("sentence", flat=True))
    definitions = term.senses.exclude(definition="").values_list("definition", flat=True)
    history.record(term, "Deleted the term", before="\n".join(definitions), by=by)
    term.delete()
    for batch in batched(sentences, BATCH):
        Sentence.objects.filter(pk__in=batch, usages=None, release_items=None).delete()


@transaction.atomic
def delete_sense(sense: Sense, *, by: User) -> None:
    term, name = sense.term, history.sense_name(sense)
    hold(term.collection)
    if are_labels(Sense.objects.filter(pk=sense.pk)):
        raise InputError(f"Labels name {name} of “{term}”, so it cannot be deleted. Merge it into another.")
    if sense.merged.exists():
        raise InputError(f"Another sense was merged into {name} of “{term}”. Undo that merge first.")
    if not term.senses.slang().exclude(pk=sense.pk).exists():
        raise InputError(f"“{term}” needs a slang sense. Rewrite this one, or delete the term.")
    history.record(term, f"Deleted {name}", before=sense.definition, by=by)
    sense.delete()


def own_senses(source: Source) -> QuerySet[Sense]:
    """Those that no other source gives."""
    others = Source.objects.filter(collection=source.collection_id).exclude(pk=source.pk)
    return Sense.objects.filter(sources=source).exclude(sources__in=others)


def check_deletable(source: Source, sentences: QuerySet[Sentence]) -> None:
    senses = own_senses(source)
    if are_in_rounds(Usage.objects.filter(sentence__in=sentences)) or are_labels(senses):
        reason = "some of its text is in a round, or has labels"
    elif ReleaseItem.objects.filter(sentence__in=sentences).exists():
        reason = "a release holds some of its sentences"
    elif ReleasedSense.objects.filter(sense__sources=source).exists():
        reason = "a release holds some of its definitions"
    elif senses.filter(Q(merged__isnull=False) | Q(merged_into__isnull=False)).exists():
        reason = "some of its definitions are merged. Undo those merges first"
    else:
        return
    raise InputError(f"“{source}” cannot be deleted: {reason}.")


def delete_source(source: Source, *, by: User) -> Job:
    """Undoes its imports: its sentences and examples go, and the definitions and terms that only it gave."""
    check_deletable(source, source.sentences.all())
    return launch(DELETION, f"Delete the source {source}", source.collection, by=by, source=source.pk)


def delete_in_batches(work: Work) -> None:
    source = work.collection.sources.filter(pk=work.job.params["source"]).first()
    if not source:
        return
    ids = list(source.sentences.values_list("pk", flat=True))
    for done, batch in enumerate(batched(ids, BATCH)):
        with work.checkpoint(None, done * BATCH / len(ids)):
            sentences = Sentence.objects.filter(pk__in=batch)
            check_deletable(source, sentences)  # a round may have opened since
            sentences.only("pk").delete()
            work.tally(sentences=len(batch))
    with work.commit():
        hold(work.collection)
        check_deletable(source, source.sentences.all())
        source.sentences.all().delete()
        work.record(**delete_definitions(source))
        history.record(source, "Deleted the source", before=source.licence, by=work.job.created_by)
        source.delete()
        regroup_copies(work.collection.terms.values_list("pk", flat=True))


def delete_definitions(source: Source) -> dict[str, int]:
    source.examples.all().delete()
    senses = list(own_senses(source).values_list("pk", flat=True))
    for batch in batched(senses, BATCH):
        Sense.objects.filter(pk__in=batch).delete()
    bare = source.collection.terms.exclude(pk__in=Sense.objects.slang().values("term"))
    unused = list(bare.filter(usages=None).values_list("pk", flat=True))
    for batch in batched(unused, BATCH):
        Term.objects.filter(pk__in=batch).delete()
    insert_rows(Sense, ["term"], list(bare.values_list("pk")), number=1)
    return {"definitions": len(senses), "terms": len(unused)}


DELETION = register(
    JobKind("lexicon.delete-source", [Step("Deleting", delete_in_batches)], page("lexicon:sources"))
)
