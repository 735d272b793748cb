from django.db import models
from django.urls import reverse

from annotation.models.corpus import Sentence
from annotation.models.lexicon import Sense
from slangq.accounts.models import Collection
from slangq.tiers import TIER_CHOICES


class Release(models.Model):
    """A frozen version of a collection. Only a withdrawal changes it, and that makes a new revision."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="releases")
    version = models.PositiveIntegerField()
    revision = models.PositiveIntegerField(default=1)
    content_hash = models.CharField(max_length=64)
    is_labelled_elsewhere = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    published_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["collection", "version"], name="version_used_once")]

    def __str__(self) -> str:
        return f"{self.collection} v{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("releases:detail", args=[self.collection.slug, self.version])

    @property
    def is_published(self) -> bool:
        return self.published_at is not None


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


class ReleaseItem(models.Model):
    """A labelled usage as it stood. It points at its sentence, so deleting that takes it down everywhere."""

    class Split(models.TextChoices):
        TRAIN = "train"
        TEST = "test"

    release = models.ForeignKey(Release, models.CASCADE, related_name="items", db_index=False)
    key = models.CharField(max_length=16, help_text="The same for one term and text in every version.")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="release_items")
    term = models.CharField(max_length=100)
    spans = models.JSONField()
    sense = models.ForeignKey(ReleasedSense, models.CASCADE, null=True, related_name="items")
    harm = models.CharField(max_length=6, blank=True, help_text="yes, no, unsure, or empty if undecided.")
    in_group = models.CharField(max_length=6, blank=True)
    tier = models.CharField(max_length=10, choices=TIER_CHOICES)
    split = models.CharField(max_length=5, choices=Split)
    source = models.CharField(max_length=200)
    is_synthetic = models.BooleanField(default=False)

    class Meta:
        # Every reader asks for one tier of one release, in the order of the keys.
        indexes = [models.Index(fields=["release", "tier", "key"], name="items_of_tier")]
