"""The questionnaires about usages and about lexicon entries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Q, QuerySet
from django.urls import reverse

from annotation.labelling.questionnaires import Card, Option, Question, Questionnaire, Scale, Values, register
from annotation.labelling.senses import sense_ranks
from annotation.models.corpus import Usage
from annotation.models.labelling import Round
from annotation.models.lexicon import Sense
from annotation.rules.consensus import NO, NONE, THREE_WAY, UNSURE, YES
from slangq.accounts.models import Collection
from slangq.prepared import prepared
from slangq.tiers import Tier

YES_NO_UNSURE = [Option(YES, "Yes", "y"), Option(NO, "No", "n"), Option(UNSURE, "Unsure", "u")]
HARM = Question("harm", "Is the sentence harmful or vulgar?", YES_NO_UNSURE)
IN_GROUP = Question("in_group", "Is the author part of the community?", YES_NO_UNSURE)
NO_DEFINITION = "Its slang sense (not defined yet)"


def usage_questions(collection: Collection, senses: Sequence[tuple[int, str]]) -> list[Question]:
    """`senses` are the term's slang senses: their ids and definitions."""
    options = [
        Option(str(pk), definition or NO_DEFINITION, str(number) if number < 10 else "")
        for number, (pk, definition) in enumerate(senses, 1)
    ]
    options += [Option(NONE, "No slang sense", "n", is_final=True), Option(UNSURE, "Unsure", "u")]
    sense = Question("sense", "Which slang sense does the term have here?", options)
    return [sense, HARM, IN_GROUP] if collection.asks_in_group else [sense, HARM]


@prepared
def senses_offered(usage_id: int) -> QuerySet[Sense, tuple[int, str]]:
    return Sense.objects.slang().filter(term__usages=usage_id).values_list("pk", "definition")


def questions_about_usage(collection: Collection, usage_id: int) -> list[Question]:
    return usage_questions(collection, senses_offered(usage_id))


@register
class UsageQuestionnaire(Questionnaire):
    name = "usages"
    title = "Sentences"

    def cards(self, round: Round, subjects: Iterable[int]) -> dict[int, Card]:
        shown = (
            "pk",
            "term",
            "term__headword",
            "spans",
            "sentence__text",
            "sentence__before",
            "sentence__after",
            "sentence__source__is_synthetic",
            "sentence__release_items__tier",  # which gives a row for each release that has the sentence
        )
        usages = list(Usage.objects.filter(pk__in=subjects).values_list(*shown))
        restricted = {pk for pk, *_, tier in usages if tier == Tier.RESTRICTED}
        slang, ordinary = defaultdict(list), defaultdict(list)
        senses = Sense.objects.current().filter(term__in={usage[1] for usage in usages})
        for pk, term, is_ordinary, definition in senses.values_list(
            "pk", "term", "is_ordinary", "definition"
        ):
            if is_ordinary:
                ordinary[term].append(definition)
            else:
                slang[term].append((pk, definition))
        return {
            pk: Card(
                term=headword,
                text=text,
                spans=spans,
                questions=usage_questions(round.collection, slang[term]),
                notes=[("Not slang", " ".join(ordinary[term]))] * bool(ordinary[term])
                + [("Written by", "a model")] * is_synthetic,
                context=(before, after),
                is_restricted=pk in restricted,
            )
            for pk, term, headword, spans, text, before, after, is_synthetic, _ in usages
        }

    def questions_about(self, round: Round, subject: int) -> Sequence[Question]:
        return questions_about_usage(round.collection, subject)

    def scales(self, collection: Collection, given: Sequence[Values]) -> dict[str, Scale]:
        """Senses are pooled across terms by their rank, on a scale that reaches the highest rank chosen."""
        chosen = {values.get("sense") for values in given}
        ranks = sense_ranks(Sense.objects.filter(term__collection=collection))
        ranks = {pk: rank for pk, rank in ranks.items() if pk in chosen}
        senses = [f"sense {rank}" for rank in range(1, max(ranks.values(), default=1) + 1)]
        scales = {
            "sense": Scale(
                "Sense", [*senses, NONE, UNSURE], {pk: senses[rank - 1] for pk, rank in ranks.items()}
            ),
            "harm": Scale("Harm", THREE_WAY),
        }
        return scales | {"in_group": Scale("In-group", THREE_WAY)} if collection.asks_in_group else scales

    def about_terms(self, term_ids: Sequence[int]) -> Q:
        # Any usage in the sentence counts: the word is on the screen whichever term is asked about.
        return Q(usage__sentence__in=Usage.objects.filter(term__in=term_ids).values("sentence"))


@register
class EntryQuestionnaire(Questionnaire):
    name = "entries"
    title = "Lexicon entries"
    instructions = (
        "Judge each entry as someone who speaks this way.\n\n"
        "- **Keep** it if the term is in use and the definition is right.\n"
        "- **Fix** it if the term is in use but the definition is off, and write a better one as the "
        "comment.\n"
        "- **Reject** it if the term is not used with this meaning here.\n\n"
        "Skip a term that you do not know."
    )
    questions = [
        Question(
            "entry",
            "Is this entry right?",
            [
                Option("keep", "Keep", "k"),
                Option("fix", "Fix", "e", needs_comment="write the definition as it should be."),
                Option("reject", "Reject", "r"),
            ],
        )
    ]

    def cards(self, round: Round, subjects: Iterable[int]) -> dict[int, Card]:
        return {
            sense.pk: Card(
                term=sense.term.headword,
                text=sense.definition or NO_DEFINITION,
                questions=self.questions,
                notes=[("Also spelt", ", ".join(sense.term.variants))] if sense.term.variants else [],
            )
            for sense in Sense.objects.filter(pk__in=subjects).select_related("term")
        }

    def about_terms(self, term_ids: Sequence[int]) -> Q:
        return Q(subject__in=Sense.objects.filter(term__in=term_ids).values("pk"))

    def results_url(self, round: Round) -> str:
        return reverse("labelling:entries", args=[round.collection.slug, round.pk])
