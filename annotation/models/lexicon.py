from django.db import models

from slangq.accounts.models import Collection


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
    alternatives = models.JSONField(default=list, help_text="Paraphrases that a person has accepted.")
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
