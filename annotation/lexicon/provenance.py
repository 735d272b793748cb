"""Which of a term's facts its imports gave, and taking some imports back.

Replaying the imports with and without the unwanted ones shows what those alone gave. Only that is removed,
so whatever a curator added, rewrote or deleted stays as it is.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from annotation.lexicon.entries import wording_key
from annotation.lexicon.folding import Contribution, FoldedSense, FoldedTerm, Giver, fold, synonym_pairs
from annotation.rules.text import term_key

Given = tuple[Giver, Contribution]
Synonymy = frozenset[FoldedSense]

THE_TERM = "term"
# A sense's lists, each with what tells its members apart.
LISTS: dict[str, Callable[[Any], object]] = {
    "alternatives": wording_key,
    "tags": str,
    "sources": str,
    "examples": str,
}


def replay(term: FoldedTerm, given: Sequence[Given]) -> FoldedTerm:
    """The term as these imports alone make it. A first sense of the curators' own keeps its place."""
    first = term.slang()[0]
    start = FoldedSense(definition=first.definition if f"sense {first.pk}" in term.own_facts else "")
    replayed = FoldedTerm(given[0][1].headword if given else term.headword, senses=[start])
    for giver, contribution in given:
        fold(replayed, contribution, giver)
    return replayed


def counterpart(sense: FoldedSense, replayed: FoldedTerm) -> FoldedSense | None:
    """What the imports say of a stored sense, under its wording now and before a curator rewrote it."""
    found = [each for each in replayed.senses if each.key in (sense.key, sense.imported_as)]
    if len(found) < 2:
        return next(iter(found), None)
    lists: dict[str, Any] = {name: [x for each in found for x in getattr(each, name)] for name in LISTS}
    return replace(found[0], **lists)


def own_facts(term: FoldedTerm, given: Sequence[Given]) -> tuple[str, ...]:
    """What no import gave. It is noted before a further one, which may give it too and then be undone."""
    replayed = replay(term, given)
    facts = [] if given else [THE_TERM]
    facts += [f"variant {key}" for key in only_in(term.variants, replayed.variants, term_key)]
    for sense in term.senses:
        imported = counterpart(sense, replayed)
        if sense.definition and not (given and imported):
            facts.append(f"sense {sense.pk}")
        for name in ("alternatives", "tags", "sources"):
            own = only_in(getattr(sense, name), getattr(imported, name, []), LISTS[name])
            facts += [f"{name} {sense.pk} {each}" for each in own]
    return tuple(sorted({*term.own_facts, *facts}))


def only_in(own: list[Any], others: list[Any], key: Callable[[Any], object]) -> Iterable[object]:
    return [] if own == others else set(map(key, own)) - set(map(key, others))


def synonymies(terms: Mapping[str, FoldedTerm], given: Mapping[str, Sequence[Given]]) -> set[Synonymy]:
    """The pairs of stored senses that the imports call synonyms."""
    naming = {
        key: named
        for key, own in given.items()
        if key in terms
        and (named := {other for _, each in own for meaning in each.meanings for other in meaning.synonyms})
    }
    involved = terms.keys() & set(naming).union(*naming.values())
    replayed = {key: replay(terms[key], given.get(key, [])) for key in involved}

    def stored(key: str, sense: FoldedSense) -> FoldedSense | None:
        found = (each for each in terms[key].senses if sense.key in (each.key, each.imported_as))
        return next(found, None if sense.definition else terms[key].slang()[0])

    pairs = (
        (stored(key, sense), stored(other, theirs)) for key, sense, other, theirs in synonym_pairs(replayed)
    )
    return {frozenset([one, other]) for one, other in pairs if one and other}


def without_withdrawn(
    current: list[Any],
    old: list[Any],
    new: list[Any],
    key: Callable[[Any], object],
    is_own: Callable[[object], bool],
) -> list[Any]:
    """`current`, changed as the imports' `old` list has become `new`."""
    if current == old and not any(is_own(key(each)) for each in current):
        return list(new)
    had, has = set(map(key, old)), set(map(key, new))
    kept = [each for each in current if key(each) not in had - has or is_own(key(each))]
    known = had | set(map(key, kept))
    return kept + [each for each in new if key(each) not in known]


def take_back(
    term: FoldedTerm, given: Sequence[Given], remaining: Sequence[Given], *, renumber: bool
) -> bool:
    """Leave the term as `remaining` would have. False if nothing then speaks for it."""
    old, new, own = replay(term, given), replay(term, remaining), set(term.own_facts)
    is_renamed = term.headword != old.headword
    is_in_order = in_order(term.senses) == in_order(old.senses)
    numbers = {(sense.is_ordinary, sense.key): sense.number for sense in new.senses}
    if not is_renamed and THE_TERM not in own:
        term.headword = new.headword
    term.variants = without_withdrawn(
        term.variants, old.variants, new.variants, term_key, lambda key: f"variant {key}" in own
    )
    going = [sense for sense in term.senses if not take_back_from_sense(sense, old, new, own)]
    term.senses = [sense for sense in term.senses if sense not in going]
    for sense in term.senses:
        if any(sense.merged_into == each.pk for each in going):
            sense.merged_into = None
    add_senses(term, list(uncovered(term, old, new)), going)
    # No entry records the examples that slangq 0.1 stored, and another source's must outlive their sense.
    recorded = {example for sense in old.senses for example in sense.examples}
    term.slang()[0].examples += [each for sense in going for each in sense.examples if each not in recorded]
    if renumber and is_in_order and numbers.keys() == {(each.is_ordinary, each.key) for each in term.senses}:
        for sense in term.senses:
            sense.number = numbers[sense.is_ordinary, sense.key]
    term.senses.sort(key=lambda sense: (sense.is_ordinary, sense.number))
    is_edited = is_renamed or term.variants or any(sense.definition or sense.tags for sense in term.senses)
    return bool(remaining or THE_TERM in own or is_edited)


def in_order(senses: Iterable[FoldedSense]) -> list[tuple[bool, int, str]]:
    return sorted((sense.is_ordinary, sense.number, sense.key) for sense in senses)


def take_back_from_sense(sense: FoldedSense, old: FoldedTerm, new: FoldedTerm, own: set[str]) -> bool:
    """Whether the sense stays."""
    before, after = counterpart(sense, old), counterpart(sense, new)
    if not before:
        return True
    is_own = sense.imported_as is not None or f"sense {sense.pk}" in own
    if not after and not is_own:
        return False
    for name, key in LISTS.items():
        lists = (getattr(sense, name), getattr(before, name), getattr(after, name, []))
        is_own_member = {fact.removeprefix(f"{name} {sense.pk} ") for fact in own}.__contains__
        setattr(sense, name, without_withdrawn(*lists, key, is_own_member))
    if after and not is_own:
        if sense.is_ordinary != after.is_ordinary and not sense.merged_into:
            return False  # it comes back as a sense of the other kind
        sense.definition = after.definition
        sense.is_gold = after.is_gold if sense.is_gold == before.is_gold else sense.is_gold
    return True


def uncovered(term: FoldedTerm, old: FoldedTerm, new: FoldedTerm) -> Iterator[FoldedSense]:
    """The senses that the withdrawn imports had hidden, as by giving the same words as an alternative."""
    known = {(sense.is_ordinary, sense.key) for sense in old.senses}
    stored = {key for sense in term.senses for key in (sense.key, sense.imported_as)}
    return (
        sense
        for sense in new.senses
        if (sense.is_ordinary, sense.key) not in known and sense.key not in stored
    )


def add_senses(term: FoldedTerm, coming: list[FoldedSense], going: list[FoldedSense]) -> None:
    """A term has one sense with no definition exactly when it has no other slang sense."""
    blank = next((sense for sense in coming if not sense.definition), FoldedSense())
    for sense in coming:
        if sense.definition:
            sense.number = term.next_number(sense.is_ordinary)
            term.senses.append(sense)
    if slang := term.slang():
        slang[0].tags += [tag for tag in blank.tags if all(tag not in each.tags for each in term.senses)]
        slang[0].examples += [each for each in blank.examples if each not in slang[0].examples]
        return
    # Labels that named the term's sense before it had a definition go on naming it.
    emptied = next((sense for sense in going if not sense.is_ordinary), None)
    blank.pk, blank.number = (emptied.pk, emptied.number) if emptied else (0, term.next_number(False))
    term.senses.append(blank)
