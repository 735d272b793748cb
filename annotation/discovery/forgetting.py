"""What a takedown, or the deletion of a source, does to kept text and candidates."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from collections.abc import Collection as Many
from typing import NamedTuple

from django.db.models import Q, QuerySet

from annotation.discovery.documents import packed, unpacked
from annotation.lexicon.spellings import matcher_for
from annotation.models.discovery import MIN_DOCUMENTS, UNDECIDED, CandidateSentence, KeptPart
from annotation.models.sources import Import
from annotation.rules.quoting import holds_any, repeats, search_key
from annotation.rules.text import fingerprint
from slangq.accounts.models import Collection

type Test = Callable[[str], bool]


def quoting(texts: Many[str], *, whole_sentences_only: bool = False) -> Test:
    """Whether a text has one of these as a sentence or, if that is long, anywhere among its words."""
    keys, marks = set(map(search_key, texts)), set(map(fingerprint, texts))

    def quotes(text: str) -> bool:
        own = search_key(text)
        held = [key for key in keys if key in own]
        return bool(held) and (
            holds_any(text, marks) or (not whole_sentences_only and any(repeats(own, key) for key in held))
        )

    return quotes


def one_by_one(parts: QuerySet[KeptPart], clear: Many[int] = ()) -> Iterator[KeptPart]:
    """Less those in `clear`. No query stays open, as that would keep deleted text in SQLite's log."""
    for pk in list(parts.values_list("pk", flat=True)):
        if pk not in clear:
            yield from KeptPart.objects.filter(pk=pk)


def parts_of(collection: Collection, clear: Many[int]) -> Iterator[KeptPart]:
    return one_by_one(KeptPart.objects.filter(file__given_by__source__collection=collection), clear)


def holds(part: KeptPart, test: Test) -> bool:
    return any(test(each.text) for each in unpacked(part.content))


class Search(NamedTuple):
    """The parts, of any collection, that quote none of some texts. That stays true: a part only shrinks."""

    texts: set[str]
    clear: set[int]

    def parts_clear_of(self, texts: set[str]) -> set[int]:
        return self.clear if texts <= self.texts else set()


def search(texts: set[str]) -> Search:
    return Search(texts, parts_without(quoting(texts)))


def parts_without(test: Test) -> set[int]:
    """This reads all kept text, so call it outside a transaction."""
    return {part.pk for part in one_by_one(KeptPart.objects.all()) if not holds(part, test)}


def sentences_of(collection: Collection) -> Iterable[tuple[int, str]]:
    return CandidateSentence.objects.filter(candidate__collection=collection).values_list("pk", "text")


def holds_sentence(collection: Collection, text: str, clear: Many[int] = ()) -> bool:
    is_it = quoting([text], whole_sentences_only=True)
    return any(is_it(each) for _, each in sentences_of(collection)) or any(
        holds(part, is_it) for part in parts_of(collection, clear)
    )


def collections_holding(text: str, clear: Many[int], *, but: Collection) -> list[int]:
    others = Collection.objects.filter(sources__imports__kept_files__isnull=False).exclude(pk=but.pk)
    return [each.pk for each in others.distinct() if holds_sentence(each, text, clear)]


def forget(collection: Collection, must_go: Test, clear: Many[int] = ()) -> int:
    """Deletes each such sentence, and each such document whole. Gives the number of documents."""
    CandidateSentence.objects.filter(
        pk__in=[pk for pk, text in sentences_of(collection) if must_go(text)]
    ).delete()
    gone = []
    for part in parts_of(collection, clear):
        documents = unpacked(part.content)
        if going := {each.text for each in documents if must_go(each.text)}:
            gone += [each.text for each in documents if each.text in going]
            part.content = packed([each for each in documents if each.text not in going])
            part.save(update_fields=["content"])
    if gone:
        discount(collection, gone)
    drop_unsupported(collection)
    return len(gone)


def discount(collection: Collection, texts: list[str]) -> None:
    """Authors are not kept, so each document is taken to have had its own."""
    candidates = {each.key: each for each in collection.candidates.all()}
    matcher = matcher_for(collection, {key: [key, *each.forms] for key, each in candidates.items()})
    documents, uses = Counter[str](), Counter[str]()
    for key, spans in (pair for text in texts for pair in matcher.find_nested(text).items()):
        documents[key] += 1
        uses[key] += len(spans)
    for key, count in documents.items():
        each = candidates[key]
        each.documents, each.uses = max(each.documents - count, 0), max(each.uses - uses[key], 0)
        each.authors = each.authors and max(each.authors - count, 0)
        each.save(update_fields=["documents", "uses", "authors"])


def drop_unsupported(collection: Collection) -> None:
    """The candidates that have too little text left, decided or not. What is in the lexicon stays there."""
    too_few = Q(documents__lt=MIN_DOCUMENTS) | Q(authors__lt=MIN_DOCUMENTS)
    collection.candidates.filter(too_few | Q(sentences=None, decision__in=UNDECIDED)).delete()


def forget_imports(collection: Collection, imports: QuerySet[Import]) -> None:
    """Before these go. A run's counts cannot be told apart by file, so none of its undecided ones stay."""
    quoted = CandidateSentence.objects.filter(given_by__in=imports)
    if quoted.filter(candidate__decision__in=UNDECIDED).exists():
        collection.candidates.filter(decision__in=UNDECIDED).delete()
    # A decision stays, without evidence that may now be too few people's.
    CandidateSentence.objects.filter(
        candidate__in=list(set(quoted.values_list("candidate", flat=True)))
    ).delete()
