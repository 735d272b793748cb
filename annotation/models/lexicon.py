from django.db import models
from django.urls import reverse

from slangq.accounts.models import Collection, User


class Source(models.Model):
    """Where definitions or sentences came from, and what may be done with them."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="sources")
    name = models.CharField(max_length=200)
    licence = models.CharField(max_length=200, blank=True, help_text="Needed before publishing.")
    url = models.URLField("address", blank=True)
    is_redistributable = models.BooleanField(
        "may be redistributed", default=True, help_text="If not, its text never becomes public."
    )
    is_synthetic = models.BooleanField("written by a model", default=False)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["collection", "name"], name="source_named_once")]

    def __str__(self) -> str:
        return self.name


class Tag(models.Model):
    """One label of the collection's taxonomy."""

    class Kind(models.TextChoices):
        CATEGORY = "category"
        SUBCATEGORY = "subcategory"
        SUBCOMMUNITY = "subcommunity"
        ORIGIN = "origin"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="tags")
    kind = models.CharField(max_length=12, choices=Kind)
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["kind", "name"]
        constraints = [models.UniqueConstraint(fields=["collection", "kind", "name"], name="tag_named_once")]

    def __str__(self) -> str:
        return self.name


class Term(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="terms")
    headword = models.CharField(max_length=100)
    key = models.CharField(max_length=200, help_text="rules.text.term_key of the headword.")
    variants = models.JSONField(default=list)

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="term_listed_once")]

    def __str__(self) -> str:
        return self.headword

    def get_absolute_url(self) -> str:
        return reverse("lexicon:term", args=[self.collection.slug, self.pk])


class SenseQuerySet(models.QuerySet["Sense"]):
    def current(self) -> "SenseQuerySet":
        return self.filter(merged_into=None)

    def slang(self) -> "SenseQuerySet":
        """The senses that a usage can be labelled with."""
        return self.current().filter(is_ordinary=False)


class Sense(models.Model):
    """Every term has a slang sense, if only one that still needs its definition."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="senses")
    number = models.PositiveSmallIntegerField(help_text="From 1, among the term's senses of its kind.")
    is_ordinary = models.BooleanField(default=False, help_text="A contrast, such as bear the animal.")
    definition = models.TextField(blank=True)
    is_gold = models.BooleanField(default=False, help_text="A merge never replaces it unasked.")
    alternatives = models.JSONField(default=list, help_text="Paraphrases that a person has accepted.")
    drafts = models.JSONField(default=list, help_text="A model's paraphrases, waiting for a person.")
    scores = models.JSONField(
        default=dict, help_text="Each paraphrase's ROUGE-L and BERTScore, once checked."
    )
    sources = models.ManyToManyField(Source, blank=True, related_name="senses")
    tags = models.ManyToManyField(Tag, blank=True, related_name="senses")
    synonyms = models.ManyToManyField("self", blank=True)
    # Labels keep pointing at a merged sense and are read through this, so a merge can be undone.
    merged_into = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="merged")

    objects = SenseQuerySet.as_manager()

    class Meta:
        ordering = ["term_id", "is_ordinary", "number"]
        constraints = [
            models.UniqueConstraint(fields=["term", "is_ordinary", "number"], name="sense_numbered_once")
        ]


class Example(models.Model):
    """A dictionary's own example. Nobody has labelled it, so it is internal like any mined sentence."""

    sense = models.ForeignKey(Sense, models.CASCADE, related_name="examples")
    source = models.ForeignKey(Source, models.RESTRICT, related_name="examples")
    text = models.TextField()
    fingerprint = models.BigIntegerField(db_index=True, help_text="So that a takedown finds it.")

    class Meta:
        ordering = ["pk"]


class Merge(models.Model):
    """That one sense was folded into another. An undone merge stays, so that the pair is left alone."""

    sense = models.ForeignKey(Sense, models.CASCADE, related_name="+")
    into = models.ForeignKey(Sense, models.CASCADE, related_name="+")
    similarity = models.FloatField(null=True, help_text="The cosine; empty where a curator chose the pair.")
    gained = models.JSONField(help_text="The ids of the tags and synonyms that `into` took over.")
    is_undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]


class Change(models.Model):
    """One line of the lexicon's history. It outlives what it is about, and never holds an example."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="changes")
    term = models.ForeignKey(Term, models.SET_NULL, null=True, related_name="changes")
    subject = models.CharField(max_length=200)
    what = models.CharField(max_length=300)
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
