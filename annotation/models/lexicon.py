from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotation.models.sources import Import, Source
from slangq.accounts.models import Collection, User


class Tag(models.Model):
    """One label of the collection's taxonomy."""

    class Kind(models.TextChoices):
        CATEGORY = "category", _("Category")
        SUBCATEGORY = "subcategory", _("Subcategory")
        SUBCOMMUNITY = "subcommunity", _("Subcommunity")
        ORIGIN = "origin", _("Origin")

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="tags")
    kind = models.CharField(max_length=12, choices=Kind)
    name = models.CharField(max_length=100)
    is_imported = models.BooleanField(default=False, help_text="No curator has added or edited it.")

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
    ruled_out = models.JSONField(default=list, help_text="The keys of forms that a curator says are not its.")
    forms_changed_at = models.DateTimeField(
        null=True,
        help_text="Its key, variants, ruled-out forms or `covered_by`. Earlier counts are out of date.",
    )
    covered_by = models.BigIntegerField(
        null=True, help_text="A digest of the other terms’ spellings that held it when it was last sought."
    )
    own_facts = models.JSONField(
        default=list, help_text="What it had from no import when one came. Undoing imports leaves these."
    )

    class Meta:
        ordering = ["key"]
        constraints = [models.UniqueConstraint(fields=["collection", "key"], name="term_listed_once")]

    def __str__(self) -> str:
        return self.headword

    def get_absolute_url(self) -> str:
        return reverse("lexicon:term", args=[self.collection.slug, self.pk])


class SenseQuerySet(models.QuerySet["Sense"]):
    def current(self) -> SenseQuerySet:
        return self.filter(merged_into=None)

    def slang(self) -> SenseQuerySet:
        """The senses that a usage can be labelled with."""
        return self.current().filter(is_ordinary=False)


class Sense(models.Model):
    """Every term has a slang sense, if only one that still needs its definition."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="senses")
    number = models.PositiveSmallIntegerField(help_text="From 1, among the term's senses of its kind.")
    is_ordinary = models.BooleanField(default=False, help_text="A contrast, such as bear the animal.")
    definition = models.TextField(blank=True)
    imported_as = models.TextField(  # noqa: DJ001 - empty is the wording of a sense with no definition
        null=True, help_text="Its wording before a curator first rewrote it, by which imports know it."
    )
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


class ImportedEntry(models.Model):
    """What one import said of one term. Replaying those that remain is how an import is undone."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="imported_entries")
    # Empty for what slangq 0.1 stored with no record of where it came from.
    given_by = models.ForeignKey(Import, models.CASCADE, null=True, related_name="entries")
    content = models.JSONField(help_text="A lexicon.folding.Contribution.")


class ExampleQuerySet(models.QuerySet["Example"]):
    def without_repeats(self) -> ExampleQuerySet:
        """Each import that gives an example has a row for it."""
        same = {name: models.OuterRef(name) for name in ("sense", "fingerprint")}
        return self.filter(
            ~models.Exists(Example.objects.filter(**same, given_by__lt=models.OuterRef("given_by")))
        )


class Example(models.Model):
    """A dictionary's own example. Nobody has labelled it, so it is internal like any mined sentence."""

    sense = models.ForeignKey(Sense, models.CASCADE, related_name="examples")
    source = models.ForeignKey(Source, models.RESTRICT, related_name="examples")
    given_by = models.ForeignKey(Import, models.RESTRICT, related_name="examples")
    text = models.TextField()
    fingerprint = models.BigIntegerField(db_index=True, help_text="So that a takedown finds it.")

    objects = ExampleQuerySet.as_manager()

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
