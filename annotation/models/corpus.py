from django.db import models

from annotation.models.lexicon import Term
from annotation.models.sources import Import, Source
from slangq.accounts.models import Collection, User

FILTER_FIELDS = ["is_rejected", "duplicate_of", "similarity"]
# What is worth labelling: not rejected by the prefilter, and not a duplicate.
ON_SHORT_LIST = models.Q(is_rejected=False, duplicate_of=None)
REJECTED = models.Q(is_rejected=True, duplicate_of=None)


class Setting(models.Model):
    """What is kept of the document that a sentence stood in. It is internal, whatever the tier."""

    # For annotators only. Nobody labelled the context, so it is never released or sent to a model.
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    month = models.CharField(max_length=7, blank=True, help_text="YYYY-MM, or YYYY where no more is known.")
    community = models.TextField(blank=True, help_text="A subreddit or a server, say.")
    columns = models.JSONField(null=True, help_text="Those that mining was asked to keep, by name.")

    class Meta:
        abstract = True

    @property
    def kept_columns(self) -> list[tuple[str, str]]:
        """For templates, which would take a column called "items" for the method."""
        return sorted((self.columns or {}).items())


SETTING = ["before", "after", "month", "community", "columns"]


class Sentence(Setting):
    """Internal until a release says otherwise. Reach it through `annotation.visibility`."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="sentences", db_index=False)
    source = models.ForeignKey(Source, models.RESTRICT, related_name="sentences")
    text = models.TextField()
    digest = models.BigIntegerField(help_text="rules.text.digest of the text.")
    fingerprint = models.BigIntegerField(help_text="rules.text.fingerprint of the text.")
    search_key = models.TextField(blank=True, help_text="rules.quoting.search_key of the text.")
    position = models.PositiveBigIntegerField(
        null=True, help_text="Its place in the files’ order, where the ids do not follow that."
    )

    class Meta:
        # An index of hashes is slow to write, so this one also finds copies, in any collection.
        # Given as expressions, SQLite builds it by sorting, which a migration does many times faster.
        constraints = [
            models.UniqueConstraint("fingerprint", "collection", "digest", name="sentence_stored_once")
        ]
        indexes = [models.Index(fields=["collection"], name="sentences_by_collection")]


class UsageQuerySet(models.QuerySet["Usage"]):
    def short_list(self) -> UsageQuerySet:
        return self.filter(ON_SHORT_LIST)

    def rejected(self) -> UsageQuerySet:
        return self.filter(REJECTED)


class Usage(models.Model):
    """One term in one sentence."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="usages")
    sentence = models.ForeignKey(Sentence, models.CASCADE, related_name="usages", db_index=False)
    term = models.ForeignKey(Term, models.CASCADE, related_name="usages", db_index=False)
    # Repeats the sentence's, so that the funnel can count without a join.
    source = models.ForeignKey(Source, models.CASCADE, related_name="usages", db_index=False)
    # The first import that gave it. Each later one has a RepeatedUsage.
    given_by = models.ForeignKey(Import, models.RESTRICT, related_name="usages", db_index=False)
    spans = models.JSONField(help_text="[start, end] pairs, in code points.")
    # The usage of the same term that stands for this exact or near copy; never itself a duplicate.
    duplicate_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, related_name="duplicates", db_index=False
    )
    similarity = models.FloatField(null=True, help_text="To `duplicate_of`, for a near copy.")
    is_kept_apart = models.BooleanField(
        default=False, help_text="A curator has said that it is no near copy."
    )
    rating = models.PositiveSmallIntegerField(null=True, help_text="The prefilter's best, from 1 to 5.")
    is_rejected = models.BooleanField(default=False, help_text="By the prefilter.")

    objects = UsageQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sentence", "term"], name="usage_stored_once")]
        indexes = [
            # The funnel counts a collection from these two, without reading its rows.
            models.Index(fields=["term", *FILTER_FIELDS, "rating"], name="fates_by_term"),
            models.Index(fields=["source", *FILTER_FIELDS], name="fates_by_source"),
            models.Index(
                fields=["collection", "similarity"],
                condition=models.Q(similarity__isnull=False),
                name="near_copies",
            ),
            models.Index(
                fields=["duplicate_of"], condition=models.Q(duplicate_of__isnull=False), name="copies"
            ),
        ]


class RepeatedUsage(Setting):
    """A usage that a further import gave too, with the setting that it had there."""

    usage = models.ForeignKey(Usage, models.CASCADE, related_name="repeats", db_index=False)
    given_by = models.ForeignKey(Import, models.CASCADE, related_name="repeats")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["usage", "given_by"], name="usage_repeated_once")]


class MinedFile(models.Model):
    """What mining met in one file, or in one subreddit of it, stored or not: the top of the funnel."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="mined_files", db_index=False)
    given_by = models.ForeignKey(Import, models.CASCADE, related_name="mined_files")
    key = models.BigIntegerField(help_text="Tells files apart by their content.")
    subreddit = models.TextField(blank=True, help_text="Empty where the whole file was mined.")
    documents = models.PositiveBigIntegerField(help_text="In the whole file.")
    left_out = models.PositiveBigIntegerField(help_text="Deleted, over 18, or from another subreddit.")
    newest_term = models.PositiveBigIntegerField(
        default=0, help_text="Terms with higher ids were not sought."
    )
    sought_at = models.DateTimeField(null=True, help_text="When the terms’ forms were read for it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source", "key", "subreddit"], name="part_of_file_counted_once")
        ]


class TermCount(models.Model):
    """How often mining met a term in a file."""

    mined_file = models.ForeignKey(MinedFile, models.CASCADE, related_name="term_counts")
    term = models.ForeignKey(Term, models.CASCADE, related_name="counts")
    found = models.PositiveBigIntegerField()
    wrong_length = models.PositiveBigIntegerField()


class MonthCount(models.Model):
    """How much text a file had from one month, whether or not it held a term."""

    mined_file = models.ForeignKey(MinedFile, models.CASCADE, related_name="month_counts", db_index=False)
    month = models.CharField(max_length=7, blank=True, help_text="YYYY-MM, YYYY, or empty for no date.")
    documents = models.PositiveBigIntegerField()
    words = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mined_file", "month"], name="month_counted_once")]


class TermMonthCount(models.Model):
    """How often a term occurred in that text, before any length limit, cap or filter."""

    month_count = models.ForeignKey(MonthCount, models.CASCADE, related_name="term_counts")
    term = models.ForeignKey(Term, models.CASCADE, related_name="month_counts")
    occurrences = models.PositiveBigIntegerField()
    pairs = models.PositiveBigIntegerField(
        default=0, help_text="Of occurrences in one document, which make a count less sure."
    )


class PromptVersion(models.Model):
    """A curator's wording of one of the built-in prompts. Rows are only ever added."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="prompts", db_index=False)
    name = models.CharField(max_length=20)
    version = models.PositiveIntegerField()
    template = models.TextField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-version"]
        constraints = [
            models.UniqueConstraint(fields=["collection", "name", "version"], name="prompt_numbered_once")
        ]


class Withdrawal(models.Model):
    """All that remains of a sentence that was taken down: enough to keep it from coming back."""

    # Empty once the collection is deleted, after which only its warnings are kept.
    collection = models.ForeignKey(Collection, models.SET_NULL, null=True, related_name="withdrawals")
    fingerprint = models.BigIntegerField()
    was_harmful = models.BooleanField(default=False, help_text="Which still warns other collections.")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["collection", "fingerprint"], name="withdrawn_once")]
