"""Slang-Q's task: define a term, with or without a sentence, as a generic or a slang expert."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from evaluation.metrics.formulas import mean
from evaluation.prompts import definition as prompts
from evaluation.protocol.data import NO_TEXT, Data, DataItem, DataSense, Outcome, Sample, Scores, seeded
from evaluation.protocol.helpers import (
    MPNET,
    BertScoreParams,
    Case,
    Embedder,
    mean_bertscores,
    mean_chrf,
    mean_rouge_l,
)
from evaluation.protocol.metrics import Metric
from evaluation.protocol.params import ChatParams, Helper, Scoring, Wording, fill
from evaluation.protocol.tables import Caution, Exhibit
from evaluation.protocol.task import Chat, Compute, Round, Task
from slangq.errors import InputError
from slangq.inference.interface import Ability, Classifier, Encoder, Message, ReplyStatus
from slangq.languages.language import IN_ENGLISH, Language

BART_MNLI = "facebook/bart-large-mnli"

TermWording = Annotated[str, Wording(("term",), ("community",))]
SentenceWording = Annotated[str, Wording(("term", "sentence"), ("community",))]


class DefinitionParams(BertScoreParams, ChatParams):
    condition: Literal["term", "term-slang", "context", "context-slang"] = Field(
        "context-slang", description="The term alone or with its sentence; a generic or a slang expert."
    )
    embedder: Embedder = Field(
        MPNET, description="For similarity and sense match. With none, they are left out."
    )
    entailer: Annotated[str, Helper(Ability.CLASSIFIER, (BART_MNLI,)), Scoring()] = Field(
        "",
        title="Entailment model",
        description="Adds “meaning”, which catches a reply that says the opposite.",
    )
    judge: Annotated[str, Helper(Ability.CHAT), Scoring()] = Field(
        "", description="A chat model that gives each reply a verdict."
    )
    example: str = Field(
        "",
        title="Worked example of slang",
        description="term | sentence | definition. Blank for one that suits the community.",
    )
    prompt_term: TermWording = prompts.WORDINGS["term"]
    prompt_term_slang: TermWording = prompts.WORDINGS["term-slang"]
    prompt_context: SentenceWording = prompts.WORDINGS["context"]
    prompt_context_slang: SentenceWording = prompts.WORDINGS["context-slang"]
    prompt_judge: Annotated[str, Wording(("definition", "reply"), ("term",)), Scoring()] = prompts.JUDGING

    @model_validator(mode="after")
    def check_entailer(self) -> Any:
        if self.entailer and not self.embedder:
            raise ValueError(
                "The entailment model adjusts the similarity score. "
                "Name an embedder too, or leave the entailer blank"
            )
        return self

    def wordings_in_language(self) -> dict[str, str]:
        if self.definitions_in.is_english:
            return {}
        asked = prompts.ANSWER_IN.format(language=self.definitions_in.name)
        names = (name for name in self.marked(Wording) if getattr(self, name) in prompts.WORDINGS.values())
        return {name: getattr(self, name).replace(prompts.IN_ENGLISH, asked) for name in names}

    @field_validator("example")
    @classmethod
    def check_example(cls, example: str) -> str:
        if example and [bool(part.strip()) for part in example.split("|")] != [True] * 3:
            raise ValueError("write a term, a sentence and a definition, with | between them")
        return example


def references_of(sense: DataSense, language: Language = IN_ENGLISH) -> list[str]:
    """The gold definition and the two shortest alternatives."""
    return [sense.definition, *sorted(sense.alternatives, key=language.word_count)[:2]]


def are_alike(sense: DataSense, other: DataSense) -> bool:
    is_synonym = not other.is_ordinary and (other.term, other.number) in map(tuple, sense.synonyms)
    return is_synonym or other.definition == sense.definition


def cases_of(sample: Sample) -> dict[str, Case]:
    """What is set against what, by the ending that its scores' names get."""
    references, unrelated = sample.given["references"], sample.given["unrelated"]
    cases = {
        "": (sample.answer, references),
        "_floor": (sample.answer, unrelated),
        "_ceiling": (references[0], references[1:]),
    }
    return {ending: case for ending, case in cases.items() if case[1]}


def over_terms(label: str, score: str, **options: Any) -> Metric:
    return mean(label, score, is_over_terms=True, **options)


class Definition(Task[DefinitionParams]):
    name = "definition"
    title = "Define a term"
    description = "The model defines each term, and its reply is set against the lexicon’s definitions."
    params_class = DefinitionParams
    needs = [Ability.CHAT]
    condition = "condition"
    condition_without_text = "term-slang"
    columns = {"term": [], "definition": []}
    optional_columns = {"text": []}
    metrics = {
        "meaning": over_terms("Meaning", "meaning"),
        "similarity": over_terms("Similarity", "similarity"),
        "sense_match": over_terms("Sense match", "sense_match", is_share=True),
        "rouge_l": over_terms("ROUGE-L", "rouge_l"),
        "bertscore_f1": over_terms("BERTScore F1", "bertscore_f1"),
        "chrf": over_terms("chrF", "chrf", is_headline=False),
        "judge": over_terms("Judge’s score", "judge"),
        "rouge_l_floor": over_terms("ROUGE-L floor", "rouge_l_floor", is_headline=False),
        "rouge_l_ceiling": over_terms("ROUGE-L ceiling", "rouge_l_ceiling", is_headline=False),
        "bertscore_f1_floor": over_terms("BERTScore floor", "bertscore_f1_floor", is_headline=False),
        "bertscore_f1_ceiling": over_terms("BERTScore ceiling", "bertscore_f1_ceiling", is_headline=False),
        "bertscore_rescaled": over_terms("BERTScore, rescaled", "bertscore_rescaled", is_headline=False),
        **{
            f"judged_{verdict}": over_terms(
                f"Judged {verdict}", f"judged_{verdict}", is_share=True, is_headline=False, better=""
            )
            for verdict in prompts.VERDICTS
        },
    }

    @property
    def shows_sentence(self) -> bool:
        return self.params.condition.startswith("context")

    def wordings(self) -> list[str]:
        return [getattr(self.params, f"prompt_{self.params.condition.replace('-', '_')}")]

    def samples(self, data: Data) -> Iterable[Sample]:
        usable, language = [], self.params.scored_in
        for item in data.items:
            if not (item.sense and item.sense.definition):
                data.skip("has no definition")
            elif self.shows_sentence and not item.text.strip():
                data.skip(NO_TEXT)
            else:
                usable.append((item, item.sense))
        # The floor borrows from senses that are in the run anyway, so it has nothing more to embed.
        senses = {(sense.term, sense.number): sense for _, sense in usable[: self.params.limit]}
        ring = sorted(senses, key=lambda key: seeded(self.params.seed, *key))
        places = {key: place for place, key in enumerate(ring)}

        def unrelated_to(sense: DataSense) -> list[str]:
            start = places.get((sense.term, sense.number), 0)
            later = (senses[ring[(start + step) % len(ring)]] for step in range(len(ring)))
            others = (each for each in later if each.term != sense.term and not are_alike(sense, each))
            return next((references_of(each, language) for each in others), [])

        given: dict[tuple[str, int], dict[str, Any]] = {}
        for item, sense in usable:
            if (key := (sense.term, sense.number)) not in given:
                given[key] = {"references": references_of(sense, language), "unrelated": unrelated_to(sense)}
            yield item.sample(sense=sense.number, community=sense.variety, **given[key])

    def references_in(self, item: DataItem) -> Sequence[str]:
        return [item.sense.definition] if item.sense else []

    def rounds(self) -> Sequence[Round]:
        params = self.params
        return [
            Chat(self.ask, params.max_tokens, params.temperature),
            Compute(
                self.bertscores, 256, name="bertscore", label="computing BERTScore", model="bertscore_model"
            ),
            Compute(self.nearness, 256, name="nearness", label="matching senses", model="embedder"),
            Compute(
                self.contradiction, name="contradiction", label="seeking contradictions", model="entailer"
            ),
            Chat(
                self.ask_judge,
                24,
                name="judge",
                label="judging",
                model="judge",
                among=lambda samples: [each for each in samples if each.answer],
            ),
        ]

    def ask(self, sample: Sample) -> list[Message]:
        params, community = self.params, sample.given["community"]
        own = prompts.WorkedExample(*map(str.strip, params.example.split("|"))) if params.example else None
        is_slang, is_english = params.condition.endswith("slang"), params.definitions_in.is_english
        example = prompts.worked_example(
            sample.term, community, is_slang=is_slang, own=own, is_english=is_english
        )
        [wording] = self.wordings()
        return prompts.conversation(
            wording, example, term=sample.term, sentence=sample.text, community=community
        )

    def ask_judge(self, sample: Sample) -> str:
        gold, reply = sample.given["references"][0], prompts.one_line(sample.answer)
        return fill(self.params.prompt_judge, term=sample.term, definition=gold, reply=reply)

    def bertscores(self, samples: Sequence[Sample], encoder: Encoder) -> list[Scores]:
        cases = [cases_of(sample) for sample in samples]
        found = iter(
            mean_bertscores(
                [case for each in cases for case in each.values()], encoder, self.params, self.context
            )
        )
        results = []
        for each in cases:
            scores = {ending: next(found) for ending in each}
            results.append(
                scores[""] | {f"bertscore_f1{ending}": scores[ending]["bertscore_f1"] for ending in each}
            )
        return results

    @cached_property
    def defined(self) -> list[DataSense]:
        return [sense for sense in self.lexicon if sense.definition]

    def nearness(self, samples: Sequence[Sample], encoder: Encoder) -> list[dict[str, Any]]:
        """Each reply's cosine to its gold definition, and the sense of the whole lexicon that is nearest."""
        senses = self.defined
        places = {
            (sense.term, sense.number): place for place, sense in enumerate(senses) if not sense.is_ordinary
        }
        definitions = encoder.embed([sense.definition for sense in senses])
        replies = encoder.embed([sample.answer for sample in samples])
        results = []
        for sample, cosines in zip(samples, replies @ definitions.T, strict=True):
            place, nearest = places[sample.term, sample.given["sense"]], senses[cosines.argmax()]
            scores = {
                "similarity": float(cosines[place]),
                "sense_match": float(are_alike(senses[place], nearest)),
            }
            named = f"{nearest.term}{' (ordinary sense)' * nearest.is_ordinary}: {nearest.definition}"
            results.append(
                {"scores": scores, "nearest sense": named}
                if sample.answer
                else {"scores": dict.fromkeys(scores, 0.0)}
            )
        return results

    def contradiction(self, samples: Sequence[Sample], classifier: Classifier) -> list[float]:
        """How likely it is that each reply contradicts its gold definition."""
        found = classifier.classify([(sample.given["references"][0], sample.answer) for sample in samples])
        label = next((name for name in found[0] if name.lower() == "contradiction"), None)
        if label is None:
            raise InputError(
                f"{self.params.entailer} has no label “contradiction”, so it is no entailment model."
            )
        return [each[label] for each in found]

    def read(self, sample: Sample) -> Outcome:
        reply = sample.replies["reply"]
        is_answer = reply.status in (ReplyStatus.OK, ReplyStatus.TRUNCATED)
        sample.answer = answer = prompts.parse_definition(reply.text) if is_answer else ""
        language, cases = self.params.scored_in, cases_of(sample)
        scores = {f"rouge_l{ending}": mean_rouge_l(*case, language) for ending, case in cases.items()}
        scores["chrf"] = mean_chrf(*cases[""])
        scores |= sample.outputs.get("bertscore", {}) | sample.outputs.get("nearness", {}).get("scores", {})
        if "similarity" in scores and "contradiction" in sample.outputs:
            scores["meaning"] = scores["similarity"] * (1 - sample.outputs["contradiction"])
        if self.params.judge and (verdict := self.verdict_on(sample)):
            scores |= {"judge": prompts.VERDICTS[verdict]} | {
                f"judged_{each}": each == verdict for each in prompts.VERDICTS
            }
        return Outcome(scores, answer, ReplyStatus.OK if answer else ReplyStatus.EMPTY)

    def exhibits(self, samples: Sequence[Sample]) -> Iterable[Exhibit]:
        lacking = sum(not sample.spans for sample in samples)
        if self.shows_sentence and 2 * lacking > len(samples):
            yield Caution(
                text=f"{lacking:,} of these {len(samples):,} sentences do not hold their term. "
                "If a marker stands in its place, name it with the setting “gap”."
            )

    def verdict_on(self, sample: Sample) -> str | None:
        """A judge that gives no verdict leaves the sample out of its score; that is not the model's fault."""
        if not sample.answer:
            return "incorrect"
        judged = sample.replies.get("judge")
        return prompts.parse_verdict(judged.text) if judged and judged.status != ReplyStatus.REFUSED else None


TASKS = [Definition]
