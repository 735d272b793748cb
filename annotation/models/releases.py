import re
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy

from annotation.models.corpus import Sentence
from annotation.models.lexicon import Sense
from annotation.rules.gate import EXPLANATIONS, Policy, Reason
from slangq.accounts.models import Collection, User
from slangq.tiers import TIER_CHOICES, Tier

DRAWN = "drawn"  # the further column of a release in which a model chose some of the items
POLICY_CHOICES = [
    (Policy.CAUTIOUS.value, "Cautious: one “harmful” vote holds an item until it is adjudicated"),
    (Policy.MAJORITY.value, "Majority: the experts can outvote one of their own"),
]


PUBLISHED = models.Q(published_at__isnull=False, withdrawn_at=None)
# The items of the separate part: public, and with no sense.
NEGATIVE = models.Q(tier=Tier.PUBLIC, reason=Reason.NEGATIVE)


class ReleaseQuerySet(models.QuerySet["Release"]):
    def published(self) -> ReleaseQuerySet:
        return self.filter(PUBLISHED)


class Release(models.Model):
    """A frozen version of a collection. What little can change in it makes a new revision."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        PUBLISHED = "published"
        WITHDRAWN = "withdrawn"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="releases")
    version = models.PositiveIntegerField()
    revision = models.PositiveIntegerField(default=1)
    content_hash = models.CharField(max_length=64)
    policy = models.CharField(max_length=10, choices=POLICY_CHOICES, default=Policy.CAUTIOUS.value)
    is_labelled_elsewhere = models.BooleanField(default=False)
    licence = models.CharField(max_length=100, blank=True)
    creators = models.CharField(max_length=300, blank=True, help_text="As a citation should name them.")
    notes = models.TextField(blank=True, max_length=2000, help_text="What is new, for the page and the card.")
    doi = models.CharField("DOI", max_length=200, blank=True)
    sources = models.JSONField(
        default=list, help_text="Those that it passes on text from, with their licences."
    )
    facts = models.JSONField(default=dict, help_text="The funnel, the agreement and who labelled.")
    pseudonyms = models.JSONField(default=dict, help_text="By annotator id, so that votes can be erased.")
    further_columns = models.JSONField(default=list, help_text="The names in its items’ `further`.")
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)
    withdrawal_reason = models.CharField(max_length=300, blank=True)

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["collection", "version"], name="version_used_once")]

    def __str__(self) -> str:
        return f"{self.collection} v{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("releases:detail", args=[self.collection.slug, self.version])

    @property
    def public_path(self) -> str:
        return reverse("public:release", args=[self.collection.slug, self.version])

    @property
    def status(self) -> str:
        if self.withdrawn_at:
            return self.Status.WITHDRAWN.value
        return (self.Status.PUBLISHED if self.published_at else self.Status.DRAFT).value

    @property
    def is_published(self) -> bool:
        return self.status == self.Status.PUBLISHED

    @cached_property
    def newer_version(self) -> int | None:
        """The newest that is published, if it is not this one."""
        later = Release.objects.published().filter(collection=self.collection_id, version__gt=self.version)
        return later.values_list("version", flat=True).first()


SLUR_TAGS = {"slur", "reclaimed", "derogatory", "offensive", "pejorative"}
# In English, and in the other languages that the dictionary's page comes in.
SLUR_WORDS = re.compile(
    r"\b(slurs?|derogatory|offensive (word|term|name))\b"
    r"|\b(p[eé][jy]orati|despectiv|depreciativ|injurieu|abwertend|schimpfwort)"
    r"|贬义|蔑称|تحقير|ازدرا|अपमानजनक",
    re.IGNORECASE,
)


class ReleasedSenseQuerySet(models.QuerySet["ReleasedSense"]):
    def public(self) -> ReleasedSenseQuerySet:
        return self.filter(is_internal=False)


class ReleasedSense(models.Model):
    """A sense as it stood. A release holds the whole lexicon, ordinary senses included."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="senses")
    sense = models.ForeignKey(Sense, models.SET_NULL, null=True, related_name="+")
    term = models.CharField(max_length=100)
    variants = models.JSONField(default=list)
    number = models.PositiveSmallIntegerField()
    is_ordinary = models.BooleanField(default=False)
    definition = models.TextField(blank=True, help_text="Empty where the lexicon had none yet.")
    alternatives = models.JSONField(default=list)
    tags = models.JSONField(default=dict, help_text="Tag.Kind to names.")
    synonyms = models.JSONField(default=list, help_text="[term, number] pairs.")
    variety = models.CharField(max_length=100)
    source_ids = models.JSONField(default=list)
    # The definition and its alternatives wait here while one of their sources may not be redistributed.
    withheld = models.JSONField(null=True)
    is_internal = models.BooleanField(
        default=False, help_text="Only internal rows of an adopted set gave it, so it may be as harmful."
    )

    objects = ReleasedSenseQuerySet.as_manager()

    @property
    def is_slur(self) -> bool:
        """By its tags or its definition, which is all that slangq knows of it."""
        tags = [name.casefold() for names in self.tags.values() for name in names]
        return not SLUR_TAGS.isdisjoint(tags) or bool(SLUR_WORDS.search(self.definition))


class ReleaseItem(models.Model):
    """A labelled usage as it stood. It points at its sentence, so deleting that takes it down everywhere."""

    class Split(models.TextChoices):
        TRAIN = "train"
        VALIDATION = "validation"  # only from an adopted set
        TEST = "test"

    release = models.ForeignKey(Release, models.CASCADE, related_name="items", db_index=False)
    key = models.CharField(max_length=16, help_text="The same for one term and text in every version.")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="release_items")
    term = models.CharField(max_length=100)
    spans = models.JSONField()
    sense = models.ForeignKey(ReleasedSense, models.CASCADE, null=True, related_name="items", db_index=False)
    harm = models.CharField(max_length=6, blank=True, help_text="yes, no, unsure, or empty if undecided.")
    in_group = models.CharField(max_length=6, blank=True)
    votes = models.JSONField(default=list)
    tier = models.CharField(max_length=10, choices=TIER_CHOICES)
    reason = models.CharField(max_length=20, default=Reason.HARMLESS.value)
    # A later doubt makes the item internal. These say why, and where it returns to once that is settled.
    hold = models.CharField(max_length=20, blank=True)
    held_from = models.CharField(max_length=10, choices=TIER_CHOICES, blank=True)
    split = models.CharField(max_length=10, choices=Split)
    further = models.JSONField(null=True, help_text="An adopted row’s own id and other cells, by name.")
    source = models.CharField(max_length=200)
    is_synthetic = models.BooleanField(default=False)

    class Meta:
        indexes = [
            # Every reader asks for one tier of one release, in the order of the keys.
            models.Index(fields=["release", "tier", "key"], name="items_of_tier"),
            # Answers the counts on a release's pages without reading the items.
            models.Index(fields=["sense", "tier", "split", "source", "is_synthetic"], name="items_of_sense"),
            models.Index(fields=["release"], condition=~models.Q(hold=""), name="held_items"),
        ]

    @property
    def explanation(self) -> str:
        why = EXPLANATIONS[Reason(self.hold or self.reason)]
        return f"Held since the release: {why[0].lower()}{why[1:]}" if self.hold else why


class Download(models.Model):
    """Kept so that people can be told of a withdrawal. A visitor with no account leaves only the time."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="downloads")
    tier = models.CharField(max_length=10, choices=TIER_CHOICES)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)


class Removal(models.Model):
    """The record of a sentence leaving the releases. It holds nothing of the text."""

    class Cause(models.TextChoices):
        TAKEDOWN = "takedown"
        HARMFUL = "harmful", "Judged harmful"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="removals")
    cause = models.CharField(max_length=10, choices=Cause)
    items = models.JSONField(default=list, help_text="The version, key and former tier of each.")
    downloaders = models.JSONField(default=list)
    anonymous_downloads = models.PositiveIntegerField(default=0)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]


class TakedownRequest(models.Model):
    """Deleted once it is decided: it may quote the sentence, and name its author."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="takedown_requests")
    release = models.ForeignKey(Release, models.SET_NULL, null=True, related_name="takedown_requests")
    fingerprint = models.BigIntegerField(
        null=True, help_text="Of the quote, where another collection’s takedown made this request."
    )
    quote = models.TextField(gettext_lazy("the sentence, or its id"), max_length=2000)
    reason = models.TextField(gettext_lazy("why it should go"), max_length=2000, blank=True)
    contact = models.CharField(
        gettext_lazy("how to reach you"),
        max_length=200,
        blank=True,
        help_text=gettext_lazy("Only if you would like an answer."),
    )
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
