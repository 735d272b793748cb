from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotation.models.corpus import Usage
from annotation.models.lexicon import Sense
from annotation.models.people import Annotator, VersionedText
from slangq.accounts.models import Collection, Invitation, User
from slangq.jobs.models import Job


class QuestionSet(models.Model):
    """One version of a collection's own questions. An edit adds a version, so a round's never change."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="question_sets")
    version = models.PositiveIntegerField()
    questions = models.JSONField(help_text="In the order asked, as `rules/questions.py` defines them.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["collection", "version"], name="questions_set_once")]

    def __str__(self) -> str:
        return f"Version {self.version}"


class Round(models.Model):
    """A sample of subjects, one questionnaire, and how many people answer about each subject."""

    class Kind(models.TextChoices):
        PILOT = "pilot"
        MAIN = "main"
        CHECK = "check"
        CROWD = "crowd"
        IMPORTED = "imported"

    class Status(models.TextChoices):
        OPENING = "opening"  # a job is still adding its items
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="rounds")
    name = models.CharField(max_length=100)
    questionnaire = models.CharField(max_length=30, default="usages")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.MAIN)
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    overlap = models.PositiveSmallIntegerField(default=1)
    guidelines = models.ForeignKey(VersionedText, models.RESTRICT, null=True, related_name="+")
    follows_guidelines = models.BooleanField(
        default=False, help_text="It takes each new version until it is first opened."
    )
    question_set = models.ForeignKey(
        QuestionSet, models.RESTRICT, null=True, related_name="rounds", help_text="Its further questions."
    )
    repeats = models.OneToOneField(
        "self", models.SET_NULL, null=True, related_name="repeat", help_text="The round that it labels again."
    )
    job = models.ForeignKey(
        Job, models.SET_NULL, null=True, related_name="rounds", help_text="What adds a large round’s items."
    )
    is_open_to_all = models.BooleanField(default=True, help_text="Otherwise only to its participants.")
    sample = models.JSONField(default=dict, help_text="How the items were drawn, seed included.")
    size = models.PositiveIntegerField(default=0, help_text="Items drawn, without practice and gold.")
    practice_size = models.PositiveSmallIntegerField(default=0)
    gold_size = models.PositiveSmallIntegerField(default=0)
    qualifying_percent = models.PositiveSmallIntegerField(default=0)
    batch_size = models.PositiveIntegerField(null=True, help_text="The most items dealt to one person.")
    groups = models.JSONField(default=list, help_text="Of annotators, each of which labels every item.")
    per_group = models.PositiveSmallIntegerField(default=1, help_text="Labels an item from each of them.")
    always_asks_harm = models.BooleanField(default=False, help_text="Also after “no slang sense”.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("labelling:round", args=[self.collection.slug, self.pk])

    @property
    def counts_people(self) -> bool:
        """Whether curators see how much each has done, which shows who is in the scarcer group.

        A crowd is dealt batches of one size, and may be paid by them.
        """
        return not self.groups or self.kind == Round.Kind.CROWD

    @property
    def narrowings(self) -> set[str]:
        """The options that kept it from being a plain sample of its pool."""
        return set(filter(self.sample.get, ("terms", "sources", "least_rating", "per_term")))


class Purpose(models.TextChoices):
    WORK = "work"
    PRACTICE = "practice"
    GOLD = "gold"


class Drawn(models.TextChoices):
    """How an item came to be in its round."""

    RANDOM = "random"
    LIKELY = "likely"
    INFORMATIVE = "informative"
    LISTED = "listed"
    IMPORTED = "imported"


class Item(models.Model):
    """One subject in one round. Items are created, and so dealt, in the sample's shuffled order."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="items", db_index=False)
    purpose = models.CharField(max_length=8, choices=Purpose, default=Purpose.WORK)
    subject = models.BigIntegerField(help_text="The id of what the questionnaire asks about.")
    # Repeats `subject` for usages, so that a takedown reaches labels by cascade and queries can join.
    usage = models.ForeignKey(Usage, models.CASCADE, null=True, related_name="items")
    # Unsigned in the database, so no race can hand out more slots than the overlap.
    open_slots = models.PositiveSmallIntegerField(default=0)
    is_flagged = models.BooleanField(default=False)
    is_retired = models.BooleanField(default=False, help_text="Settled or unfit, and dealt no more.")
    is_sensitive = models.BooleanField(default=False, help_text="Only for volunteers who opted in.")
    expected = models.JSONField(null=True, help_text="The right answers, for practice and gold.")
    feedback = models.TextField(blank=True)
    drawn = models.CharField(max_length=12, choices=Drawn, default=Drawn.RANDOM, db_default=Drawn.RANDOM)
    chance = models.FloatField(
        null=True, help_text="That a usage of its pool had of being drawn, where known."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "purpose", "subject"], name="drawn_once")]
        indexes = [
            # Holds only what can be dealt, so dealing is as quick late in a round as early. The
            # flags are in it so that what is left can be counted without reading the items.
            models.Index(
                fields=["round", "id", "open_slots", "is_flagged", "is_retired", "is_sensitive"],
                condition=models.Q(open_slots__gt=0),
                name="open_items",
            ),
            models.Index(fields=["round"], condition=models.Q(is_flagged=True), name="flagged_items"),
        ]

    def is_fit_for(self, annotator: Annotator) -> bool:
        return not (
            self.is_flagged or self.is_retired or (self.is_sensitive and not annotator.sees_sensitive)
        )


class Outcome(models.TextChoices):
    """How a volunteer's part in a round ended."""

    FINISHED = "finished"
    SCREENED_OUT = "screened-out"
    NOTHING_LEFT = "nothing-left"


class Participant(models.Model):
    """A person who labels in a round."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="participants", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="participants")
    cursor = models.BigIntegerField(default=0, help_text="The last item dealt; the next search starts here.")
    dealt = models.PositiveIntegerField(default=0, help_text="Without practice items.")
    has_practised = models.BooleanField(default=False)
    practice_percent = models.PositiveSmallIntegerField(null=True, help_text="None if they skipped it all.")
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True, help_text="As they were told it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "annotator"], name="seated_once")]

    @property
    def is_screened_out(self) -> bool:
        return self.practice_percent is not None and self.practice_percent < self.round.qualifying_percent


class State(models.TextChoices):
    LEASED = "leased"
    LAPSED = "lapsed"
    ANSWERED = "answered"
    # Answered after others had filled the item's slots: kept and shown, but beyond the overlap.
    LATE = "late"
    SKIPPED = "skipped"
    FLAGGED = "flagged"
    PENDING = "pending"  # written by an import that has not taken effect


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def labels(self) -> AssignmentQuerySet:
        """Votes, late answers and answers to hidden gold items."""
        return self.filter(state__in=[State.ANSWERED, State.LATE]).exclude(item__purpose=Purpose.PRACTICE)

    def without_suggestions(self) -> AssignmentQuerySet:
        return self.exclude(annotator__nature=Annotator.Nature.MODEL)


class Assignment(models.Model):
    """An item dealt to a person. Once answered it is their label, and repeats their newest answer."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=8, choices=State, default=State.LEASED)
    dealt_on = models.DateField(null=True)
    leased_until = models.DateTimeField(null=True, help_text="Set exactly while the state is leased.")
    newest = models.BigIntegerField(null=True, help_text="The id of the newest answer.")
    values = models.JSONField(default=dict)
    comment = models.TextField(blank=True)
    seconds = models.FloatField(null=True, help_text="Spent on the first answer.")

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "annotator"], name="one_label_a_person")]
        indexes = [
            models.Index(fields=["annotator", "dealt_on"], name="dealt_by_day"),
            # The few leases in force, among all the labels ever given.
            models.Index(
                fields=["annotator", "leased_until"],
                condition=models.Q(leased_until__isnull=False),
                name="leases",
            ),
        ]


class Answer(models.Model):
    """The history of a label. Rows are only ever added."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="answers")
    state = models.CharField(max_length=8, choices=State)
    values = models.JSONField(default=dict)
    comment = models.TextField(blank=True)
    # The sense that `values` names, which this keeps from being deleted.
    sense = models.ForeignKey(Sense, models.RESTRICT, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now, help_text="When it was given, perhaps while offline.")

    class Meta:
        ordering = ["pk"]


class LabelDetails(models.Model):
    """A label file's cells that are no answer. Among the answers, they would make every label unique."""

    usage = models.ForeignKey(Usage, models.CASCADE, related_name="+")
    annotator = models.ForeignKey(
        Annotator, models.CASCADE, null=True, related_name="+", help_text="Empty for a verdict."
    )
    cells = models.JSONField(null=True)


class Verdict(models.Model):
    """A curator's adjudication. The newest overrides the answers that it saw."""

    usage = models.ForeignKey(Usage, models.CASCADE, related_name="verdicts")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    values = models.JSONField()
    sense = models.ForeignKey(Sense, models.RESTRICT, null=True, related_name="+")
    reason = models.TextField()
    seen = models.JSONField(help_text="The ids of the answers that were on the page.")
    knew_of_elsewhere = models.BooleanField(default=False)
    is_example = models.BooleanField(default=False, help_text="For practice, with the reason as feedback.")
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]


class Recruitment(models.Model):
    """An invitation for volunteers to one crowd round."""

    invitation = models.OneToOneField(Invitation, models.CASCADE, related_name="call")
    round = models.ForeignKey(Round, models.CASCADE, related_name="calls")
    completion_code = models.CharField(max_length=40, blank=True, help_text="For those who finish.")
    screened_out_code = models.CharField(
        "screened-out code", max_length=40, blank=True, help_text="For those who miss the qualifying score."
    )
    nothing_left_code = models.CharField(
        "nothing-left code", max_length=40, blank=True, help_text="For those who find no item to label."
    )
    return_url = models.URLField(
        "return address",
        blank=True,
        help_text="For those who finish. With Prolific’s cc= in it, others get their own code.",
    )


class Suggestion(models.Model):
    """A term or sense that an annotator found missing."""

    class Status(models.TextChoices):
        PENDING = "pending"
        ACCEPTED = "accepted"
        DECLINED = "declined"

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="suggestions")
    by = models.ForeignKey(Annotator, models.CASCADE, related_name="suggestions")
    term = models.CharField(max_length=100)
    definition = models.TextField(max_length=1000)
    status = models.CharField(max_length=8, choices=Status, default=Status.PENDING)

    class Meta:
        ordering = ["-pk"]
