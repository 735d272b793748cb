"""Taking imports back from a lexicon."""

from collections.abc import Collection as Many
from dataclasses import dataclass, field

import msgspec
from django.db.models import Q

from annotation.lexicon.entries import wording_key
from annotation.lexicon.folding import Contribution, FoldedTerm
from annotation.lexicon.provenance import synonymies, take_back
from annotation.lexicon.snapshot import LexiconSnapshot
from annotation.models.labelling import Answer, Assignment, Verdict
from annotation.models.lexicon import ImportedEntry, Tag
from annotation.models.people import Annotator
from annotation.models.releases import ReleasedSense
from slangq.accounts.models import Collection
from slangq.db.bulk import insert_rows
from slangq.errors import InputError


@dataclass
class LexiconLosses:
    """Each line but a term's begins with its term."""

    terms: list[str] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)
    variants: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)


class LexiconUndoing:
    """Works out in memory what goes. Nothing is changed until `save`."""

    def __init__(self, collection: Collection, imports: Many[int], in_use: Many[tuple[int, int]]) -> None:
        """`in_use` pairs each term that keeps usages with an import that gave some."""
        self.collection, self.imports = collection, imports
        self.lexicon = lexicon = LexiconSnapshot(collection)
        self.labelled, self.released = self.senses_in_use()
        self.in_use = in_use
        self.remaining = {
            key: [each for each in own if each[0].pk not in imports] for key, own in lexicon.given.items()
        }
        self.kept_for_usages: dict[int, str] = {}
        terms_in_use, fixed = {term for term, _ in in_use}, self.labelled | self.released
        old_synonymies = synonymies(lexicon.terms, lexicon.given)
        for key, own in lexicon.given.items():
            if len(self.remaining[key]) < len(own):
                term = lexicon.edit(key)
                # Label files and releases name senses by their numbers.
                renumber = fixed.isdisjoint(sense.pk for sense in term.senses)
                if take_back(term, own, self.remaining[key], renumber=renumber):
                    continue
                if term.pk in terms_in_use:
                    self.kept_for_usages[term.pk] = term.headword
                else:
                    del lexicon.terms[key]
        lexicon.change_synonymies(old_synonymies, synonymies(lexicon.terms, self.remaining))

    def senses_in_use(self) -> tuple[set[int], set[int]]:
        """Those that people have answered with or about, and those in a release."""
        own = Q(sense__term__collection=self.collection)
        judged = Assignment.objects.labels().filter(
            annotator__collection=self.collection, item__round__questionnaire="entries"
        )
        labelled = {
            *Answer.objects.filter(own).order_by().values_list("sense", flat=True).distinct(),
            *Verdict.objects.filter(own).values_list("sense", flat=True),
            *judged.values_list("item__subject", flat=True),
        }
        return labelled, set(ReleasedSense.objects.filter(own).values_list("sense", flat=True))

    def check(self) -> None:
        for old, term in self.lexicon.edited():
            kept = {sense.pk: sense.key for sense in term.senses} if term else {}
            for sense in old.senses:
                if sense.pk in self.labelled and sense.pk not in kept:
                    raise InputError(f"labels name a sense of “{old.headword}” that would go")
                if sense.pk in self.released and sense.definition and kept.get(sense.pk) != sense.key:
                    raise InputError("a release holds some of its definitions")

    def check_nothing_is_unbarred(self, source: int, *, is_whole: bool) -> None:
        """A definition that a curator edited would outlive its barred source, and could then be published."""
        for key, term in self.lexicon.terms.items():
            had = {each.pk for each in self.lexicon.original(key).senses if source in each.sources}
            for sense in term.senses:
                if sense.pk not in had or not sense.definition or (source in sense.sources and not is_whole):
                    continue
                was_there_first = f"sense {sense.pk}" in term.own_facts
                given = (self.lexicon.given if was_there_first else self.remaining).get(key, [])
                if all(
                    wording_key(meaning.definition) != sense.key
                    for _, each in given
                    for meaning in each.meanings
                ):
                    raise InputError(
                        f"an edited definition of “{term.headword}” would stay, and could then be published. "
                        "Put it in your own words, and untick this source on that sense"
                    )

    def redefined_terms(self) -> list[int]:
        def definitions(term: FoldedTerm) -> set[tuple[bool, str]]:
            return {(sense.is_ordinary, sense.key) for sense in term.senses}

        return [
            old.pk for old, term in self.lexicon.edited() if term and definitions(old) != definitions(term)
        ]

    def losses(self) -> LexiconLosses:
        names, losses = dict(self.collection.tags.values_list("pk", "name")), LexiconLosses()

        def contents(term: FoldedTerm) -> dict[str, dict[object, str]]:
            return {
                "definitions": {each.key: each.definition for each in term.senses if each.definition},
                "alternatives": {text.casefold(): text for each in term.senses for text in each.alternatives},
                "variants": {text.casefold(): text for text in term.variants},
                "tags": {tag: names[tag] for each in term.senses for tag in each.tags},
            }

        for old, term in sorted(self.lexicon.edited(), key=lambda pair: pair[0].headword.casefold()):
            if not term:
                losses.terms.append(old.headword)
            left = contents(term or FoldedTerm(""))
            for kind, had in contents(old).items():
                getattr(losses, kind).extend(
                    f"{old.headword}: {had[key]}" for key in had if key not in left[kind]
                )
        return losses

    def save(self) -> None:
        self.lexicon.save()
        ImportedEntry.objects.filter(given_by__in=self.imports).delete()
        # Such a term now rests on the imports of its usages, and goes when they do.
        rows = [
            (term, given_by, msgspec.json.encode(Contribution(self.kept_for_usages[term])).decode())
            for term, given_by in sorted(self.in_use)
            if term in self.kept_for_usages
        ]
        insert_rows(ImportedEntry, ["term", "given_by", "content"], rows)
        self.tidy_taxonomy()

    def tidy_taxonomy(self) -> None:
        """A tag that only these imports brought goes. One that others brought too takes their spelling."""
        named: set[int] = set()
        spellings: dict[int, tuple[int, str]] = {}
        for giver, contribution in (each for own in self.lexicon.given.values() for each in own):
            for pk, name in (each for meaning in contribution.meanings for each in meaning.tags):
                if giver.pk in self.imports:
                    named.add(pk)
                elif pk not in spellings or (giver.pk or 0) < spellings[pk][0]:
                    spellings[pk] = (giver.pk or 0, name)
        for tag in Tag.objects.filter(collection=self.collection, is_imported=True):
            if tag.pk in named and tag.pk in spellings:
                Tag.objects.filter(pk=tag.pk).update(name=spellings[tag.pk][1])
            elif tag.pk in named and not (
                tag.senses.exists() or Annotator.objects.filter(avoided_tags=tag).exists()
            ):
                tag.delete()
