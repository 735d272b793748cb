"""The lexicon as mining seeks it, and a record of its state, so that only like counts are compared."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation.corpus.summaries import Sought
from annotation.lexicon.spellings import matcher_for
from annotation.models.lexicon import Term
from annotation.rules.matching import Matcher
from annotation.rules.text import digest, term_key
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection
from slangq.db.bulk import batched, update_rows


def lexicon_to_seek(collection: Collection, *, for_mining: bool = False) -> tuple[Matcher[str], Sought]:
    """A term loses the matches that a longer one covers, so a change in those outdates its counts."""
    recorded = dict(collection.terms.values_list("key", "covered_by"))
    # Before the matcher is made, so that a term edited in between is taken to be uncounted.
    sought = Sought(collection.terms.aggregate(newest=Max("pk", default=0))["newest"], timezone.now())
    matcher = matcher_for(collection, for_mining=for_mining)
    covering = covering_forms(collection, matcher)
    changed = {key: covering.get(key, 0) for key, old in recorded.items() if covering.get(key, 0) != old}
    if changed:
        record_covering(collection, changed)
    if any(recorded[key] is not None for key in changed):  # which makes `sought` too early for them
        return lexicon_to_seek(collection, for_mining=for_mining)
    return matcher, sought


def covering_forms(collection: Collection, matcher: Matcher[str]) -> dict[str, int]:
    """For each term that occurs within other terms' spellings, a digest of those."""
    forms = defaultdict(set)
    for key, variants, ruled_out in collection.terms.values_list("key", "variants", "ruled_out"):
        for spelling in (key, *map(term_key, variants)):
            for inner in matcher.find_nested(spelling).keys() - {key}:
                forms[inner].add((spelling, *ruled_out))
    return {key: digest(ascii(sorted(own))) for key, own in forms.items()}


@transaction.atomic
def record_covering(collection: Collection, digests: dict[str, int]) -> None:
    """What another chunk has recorded meanwhile is left, or that chunk's counts would be outdated."""
    lock_collection(collection)
    stored = collection.terms.values_list("pk", "key", "covered_by")
    changed = [(pk, old, digests[key]) for pk, key, old in stored if digests.get(key, old) != old]
    update_rows(Term, ["covered_by"], [(new, pk) for pk, _, new in changed])
    for batch in batched(pk for pk, old, _ in changed if old is not None):
        Term.objects.filter(pk__in=batch).update(forms_changed_at=timezone.now())
