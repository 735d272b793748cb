"""Who may see which text. Every page, API route, export and run gets its text through these querysets.

Public: the public items of a published release, for anyone.
Restricted: a release's restricted items, for its curators and for people with a grant in force.
Internal: all the rest, drafts and unlabelled text too, for the collection's curators.

To check one object, look it up in the queryset.
"""

from collections import Counter
from collections.abc import Iterable

from django.db.models import Q, QuerySet

from annotation.models.access import AccessRequest
from annotation.models.corpus import Sentence, Usage, UsageQuerySet
from annotation.models.discovery import CandidateSentence, CandidateTerm
from annotation.models.lexicon import Example
from annotation.models.releases import PUBLISHED, Release, ReleaseItem
from slangq.accounts import audit
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import Visitor, collections_for
from slangq.db.bulk import batched
from slangq.tiers import Tier


def curated_by(user: Visitor) -> QuerySet[Collection]:
    return collections_for(user, Role.CURATOR)


def sentences_for(user: Visitor) -> QuerySet[Sentence]:
    return Sentence.objects.filter(collection__in=curated_by(user))


def usages_for(user: Visitor) -> UsageQuerySet:
    return Usage.objects.filter(collection__in=curated_by(user))


def examples_for(user: Visitor) -> QuerySet[Example]:
    return Example.objects.filter(source__collection__in=curated_by(user)).without_repeats()


def candidates_for(user: Visitor) -> QuerySet[CandidateTerm]:
    return CandidateTerm.objects.filter(collection__in=curated_by(user))


def candidate_sentences_for(user: Visitor) -> QuerySet[CandidateSentence]:
    return CandidateSentence.objects.filter(candidate__in=candidates_for(user))


def releases_for(user: Visitor, tier: str = Tier.PUBLIC) -> QuerySet[Release]:
    """The releases in which the user may read the items of `tier`."""
    allowed = Q(collection__in=curated_by(user))
    if tier == Tier.PUBLIC:
        allowed |= PUBLISHED
    elif tier == Tier.RESTRICTED and isinstance(user, User):
        grants = AccessRequest.objects.in_force().filter(applicant=user)
        allowed |= PUBLISHED & Q(pk__in=grants.values("release"))
    return Release.objects.filter(allowed)


def tiers_for(user: Visitor, release: Release) -> list[Tier]:
    return [tier for tier in Tier if releases_for(user, tier).filter(pk=release.pk).exists()]


def release_items_for(user: Visitor, release: Release) -> QuerySet[ReleaseItem]:
    return release.items.filter(tier__in=tiers_for(user, release))


def log_restricted(user: User, release: Release, action: str, detail: str = "") -> None:
    """Call whenever restricted text leaves the database. `action` is "viewed", "downloaded" or "used"."""
    audit.record(user, release.collection, f"restricted.{action}", f"v{release.version}", detail)


def log_shown(user: User, sentence_ids: Iterable[int], where: str) -> None:
    """For pages that show sentences apart from any release: log those that a release restricts."""
    shown: Counter[int] = Counter()
    for batch in batched(sentence_ids):
        held = ReleaseItem.objects.filter(sentence__in=batch).values_list("release", "tier")
        shown.update(release for release, tier in held if tier == Tier.RESTRICTED)
    for release in Release.objects.filter(pk__in=shown).select_related("collection"):
        log_restricted(user, release, "viewed", f"{where}, items: {shown[release.pk]}")


def shown_usages(user: User, ids: list[int], where: str) -> dict[int, Usage]:
    """Those that the user may see, by id, with their sentences and terms. They are logged as shown."""
    usages = usages_for(user).select_related("sentence", "term").in_bulk(ids)
    log_shown(user, [usage.sentence_id for usage in usages.values()], where)
    return usages
