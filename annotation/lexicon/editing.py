"""A curator's changes to a lexicon. Each goes into the history."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation.lexicon import history
from annotation.lexicon.entries import Entry, Meaning, distinct_variants, one_line, wording_key
from annotation.lexicon.history import sense_name
from annotation.models.lexicon import Sense, Tag, Term
from annotation.models.sources import Source
from annotation.rules.text import term_key
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.errors import InputError


def check(entry: Entry) -> None:
    if fault := entry.fault():
        raise InputError(f"The {fault[1]} cannot be saved: {fault[0]}")


@transaction.atomic
def find_or_add_term(collection: Collection, headword: str, *, by: User) -> Term:
    check(Entry(headword))
    lock_collection(collection)
    term, is_new = collection.terms.get_or_create(
        key=term_key(headword), defaults={"headword": one_line(headword)}
    )
    if is_new:
        term.senses.create(number=1)
        history.record(term, "Added the term", by=by)
    return term


@transaction.atomic
def add_term(
    collection: Collection, headword: str, variants: Sequence[str] = (), definition: str = "", *, by: User
) -> Term:
    refuse_if_taken(collection.terms.all(), headword)
    term = edit_term(find_or_add_term(collection, headword, by=by), variants=variants, by=by)
    if definition:
        add_sense(term, definition, by=by)
    return term


def refuse_if_taken(others: Any, headword: str) -> None:
    if other := others.filter(key=term_key(headword)).first():
        raise InputError(f"The lexicon already has “{other.headword}”.")


@transaction.atomic
def edit_term(
    term: Term, headword: str | None = None, variants: Sequence[str] | None = None, *, by: User
) -> Term:
    old = {"headword": term.headword, "variants": term.variants}
    headword = term.headword if headword is None else one_line(headword)
    variants = distinct_variants(headword, list(term.variants if variants is None else variants))
    check(Entry(headword, variants))
    lock_collection(term.collection)
    refuse_if_taken(term.collection.terms.exclude(pk=term.pk), headword)
    stored = Term.objects.filter(pk=term.pk)
    key, known = stored.values_list("key", "variants").get()
    if key != term_key(headword) or set(known) != set(variants):
        stored.update(forms_changed_at=timezone.now())
    term.headword, term.key, term.variants = headword, term_key(headword), variants
    term.save(update_fields=["headword", "key", "variants"])
    history.record_differences(term, "", old, {"headword": headword, "variants": variants}, by=by)
    return term


@transaction.atomic
def add_sense(term: Term, definition: str, *, is_ordinary: bool = False, by: User) -> Sense:
    """An undefined sense takes the definition. If the term has it already, that sense is returned."""
    if not wording_key(definition):
        raise InputError("A sense needs a definition.")
    check(Entry(term.headword, senses=[Meaning(definition)]))
    lock_collection(term.collection)
    alike = term.senses.current().filter(is_ordinary=is_ordinary)
    for sense in alike:
        if wording_key(sense.definition) == wording_key(definition):
            return sense
    sense = alike.filter(definition="").first() or next_sense(term, is_ordinary=is_ordinary)
    sense.imported_as = "" if sense.pk else wording_key(definition)
    sense.definition, sense.is_gold = one_line(definition), True
    sense.save()
    history.record(term, f"Added {sense_name(sense)}", after=sense.definition, by=by)
    return sense


def add_undefined_sense(term: Term, *, by: User) -> Sense:
    """A slang sense for a group of usages. One that has neither a definition nor a group will do."""
    if spare := term.senses.slang().filter(definition="", groups=None).first():
        return spare
    sense = next_sense(term, is_ordinary=False)
    sense.save()
    history.record(term, f"Added {sense_name(sense)}", by=by)
    return sense


def next_sense(term: Term, *, is_ordinary: bool) -> Sense:
    """Unsaved. It is numbered after merged senses too, as their merges may be undone."""
    last = term.senses.filter(is_ordinary=is_ordinary).aggregate(last=Max("number", default=0))["last"]
    return Sense(term=term, number=last + 1, is_ordinary=is_ordinary)


def described(sense: Sense) -> dict[str, Any]:
    return {
        "definition": sense.definition,
        "gold mark": sense.is_gold,
        "alternatives": sense.alternatives,
        "tags": [tag.name for tag in sense.tags.all()],
        "sources": [source.name for source in sense.sources.all()],
        "synonyms": list(sense.synonyms.values_list("term__headword", flat=True)),
    }


@transaction.atomic
def edit_sense(
    sense: Sense,
    *,
    definition: str | None = None,
    is_gold: bool | None = None,
    alternatives: Sequence[str] | None = None,
    tags: Iterable[Tag] | None = None,
    sources: Iterable[Source] | None = None,
    synonyms: Iterable[Sense] | None = None,
    by: User,
) -> Sense:
    """Whatever is not given stays as it is. A definition that a curator rewrites is gold."""
    old = described(Sense.objects.get(pk=sense.pk))
    if is_gold is not None:
        sense.is_gold = is_gold
    if definition is not None and one_line(definition) != old["definition"]:
        if not wording_key(definition):
            raise InputError("A sense needs a definition.")
        if sense.imported_as is None:
            sense.imported_as = wording_key(old["definition"])
        sense.definition, sense.is_gold = one_line(definition), True
        sense.drafts, sense.scores = [], {}
    if alternatives is not None:
        sense.alternatives = list(dict.fromkeys(filter(None, map(one_line, alternatives))))
    check(Entry(sense.term.headword, senses=[Meaning(sense.definition, sense.alternatives)]))
    sense.save()
    if tags is not None:
        sense.tags.set(tags)
    if sources is not None:
        sense.sources.set(sources)
    if synonyms is not None:
        sense.synonyms.set([each for each in synonyms if each.term_id != sense.term_id])
    new = described(Sense.objects.get(pk=sense.pk))
    history.record_differences(sense.term, sense_name(sense), old, new, by=by)
    return sense
