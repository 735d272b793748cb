"""A synthetic study of any size, written straight into the database.

study = Study(scale=1)    # 700 terms and 200,000 usages, as in SLAyiNG
study.add_release()       # published, with a fiftieth of the usages
"""

import csv
import random
from itertools import accumulate, product

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation.lexicon.sources import import_into
from annotation.models.corpus import Sentence, Usage
from annotation.models.lexicon import Sense, Tag, Term
from annotation.models.releases import Release, ReleasedSense, ReleaseItem
from annotation.models.sources import Source
from annotation.rules.text import digest
from slangq.accounts.models import Collection, Membership, Role, User
from slangq.db.bulk import as_json, batched, insert_rows

TERMS, USAGES, LABELS = 700, 200_000, 20_000
MONTHS = [f"{year}-{month:02}" for year in range(2015, 2025) for month in range(1, 13)]
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
FILLER = ["".join(pair) for pair in product(SYLLABLES, repeat=2)]
# Three syllables, so that no term is a word of the filler.
HEADWORDS = ["".join(triple) for triple in product(SYLLABLES[::3], repeat=3)]


def words(chance, least, most):
    return " ".join(chance.choices(FILLER, k=chance.randint(least, most)))


class Study:
    def __init__(self, scale=1.0, *, slug="study", terms=None, usages=None):
        self.chance = random.Random(slug)
        self.scale, names = scale, {"name": slug, "community": "synthetic English"}
        self.collection = Collection.objects.get_or_create(slug=slug, defaults=names)[0]
        self.curator = self.member(Role.CURATOR)
        self.sources = [
            Source.objects.create(collection=self.collection, name=name, licence="CC0")
            for name in ("forums", "podcasts", "subtitles")
        ]
        self.imports = {each.pk: import_into(each, "corpus", each.name).pk for each in self.sources}
        with transaction.atomic():
            self.terms = self.add_terms(terms or round(TERMS * scale))
            self.add_usages(round(USAGES * scale) if usages is None else usages)

    def member(self, role, number=1):
        user = User.objects.create_user(f"{self.collection.slug}-{role}-{number}")
        Membership.objects.create(user=user, collection=self.collection, role=role)
        return user

    def add_terms(self, count):
        """Every third term has two slang senses."""
        terms = Term.objects.bulk_create(
            Term(collection=self.collection, headword=word, key=word)
            for word in self.chance.sample(HEADWORDS, count)
        )
        senses = Sense.objects.bulk_create(
            Sense(term=term, number=number, definition=f"{words(self.chance, 6, 16).capitalize()}.")
            for place, term in enumerate(terms)
            for number in ([1, 2] if place % 3 == 0 else [1])
        )
        for kind in Tag.Kind:
            tags = [
                Tag.objects.create(collection=self.collection, kind=kind, name=f"{kind} {n}") for n in "ABCDE"
            ]
            links = [(sense.pk, self.chance.choice(tags).pk) for sense in senses]
            insert_rows(Sense.tags.through, ["sense", "tag"], links)
        return terms

    def add_usages(self, count):
        """A usage for each sentence. Terms follow Zipf's law, as they do in mined text."""
        popularity = list(accumulate(1 / rank for rank in range(1, len(self.terms) + 1)))
        phrases = [words(self.chance, 3, 11) for _ in range(20_000)]
        drawn = self.chance.choices(self.terms, cum_weights=popularity, k=count)
        last_stored = Sentence.objects.aggregate(last=Max("pk", default=0))["last"]
        for batch in batched(enumerate(drawn), 50_000):
            sentences, usages = [], []
            for number, term in batch:
                left, right, before, after = self.chance.choices(phrases, k=4)
                text = f"{left} {term.headword} {right} {number}"  # bare, so its fingerprint is its digest
                key, start = digest(text), len(left) + 1
                source, month = self.chance.choice(self.sources).pk, MONTHS[number % len(MONTHS)]
                sentences.append((source, text, before, after, month, key, key, text))
                usages.append(
                    (term.pk, source, self.imports[source], as_json([[start, start + len(term.headword)]]))
                )
            names = ["source", "text", "before", "after", "month", "digest", "fingerprint", "search_key"]
            insert_rows(Sentence, names, sentences, collection=self.collection)
            stored = Sentence.objects.filter(pk__gt=last_stored).order_by("pk")
            ids = list(stored.values_list("pk", flat=True))
            rows = [(pk, *usage) for pk, usage in zip(ids, usages, strict=True)]
            insert_rows(
                Usage, ["sentence", "term", "source", "given_by", "spans"], rows, collection=self.collection
            )
            last_stored = ids[-1]

    def write_labels(self, path):
        """For `slangq labels import`. Two of five people label each usage, and each slips one time in ten."""
        truths = (
            [("1", "no", "yes")] * 14 + [("1", "unsure", "yes"), ("1", "yes", "no")] + [("no", "", "")] * 4
        )
        usages = self.collection.usages.filter(source__in=self.sources).order_by("pk")
        chosen = usages.values_list("term__headword", "sentence__text")[: round(LABELS * self.scale / 2)]
        with path.open("w", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["term", "sentence", "annotator", "sense", "harm", "in_group"])
            for usage in chosen:
                truth = self.chance.choice(truths)
                for person in self.chance.sample("ABCDE", 2):
                    answers = truth if self.chance.random() < 0.9 else self.chance.choice(truths)
                    rows.writerow([*usage, person, *answers])
        return path

    @transaction.atomic
    def add_release(self, items=None):
        """A published release whose items were never labelled: 80% public, 15% restricted."""
        release = Release.objects.create(
            collection=self.collection,
            version=self.collection.releases.count() + 1,
            content_hash="0" * 64,
            published_at=timezone.now(),
        )
        first_senses = Sense.objects.filter(term__collection=self.collection, number=1).select_related("term")
        senses = ReleasedSense.objects.bulk_create(
            ReleasedSense(
                release=release,
                sense=sense,
                term=sense.term.headword,
                number=1,
                definition=sense.definition,
                tags={tag.kind: [tag.name] for tag in sense.tags.all()},
                variety=self.collection.community,
            )
            for sense in first_senses.prefetch_related("tags")
        )
        sense_of = {sense.term: sense.pk for sense in senses}
        usages = self.collection.usages.order_by("pk")
        chosen = usages.values_list("sentence", "term__headword", "spans", "sentence__source__name")
        verdicts = [("public", "no")] * 16 + [("restricted", "unsure")] * 3 + [("internal", "yes")]
        rows = [
            (
                f"{self.chance.getrandbits(64):016x}",
                *(sentence, term, as_json(spans), source, sense_of[term]),
                *self.chance.choice(verdicts),
                "test" if sentence % 5 == 0 else "train",
            )
            for sentence, term, spans, source in chosen[: items or usages.count() // 50]
        ]
        names = ["key", "sentence", "term", "spans", "source", "sense", "tier", "harm", "split"]
        insert_rows(ReleaseItem, names, rows, release=release, in_group="yes")
        return release
