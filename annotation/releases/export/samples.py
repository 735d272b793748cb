"""What the exported tasks ask about each item."""

from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase

from annotation.releases.export.items import Record
from annotation.rules.sense_choices import NOT_SLANG, SenseChoices
from annotation.rules.spans import around


def sample(record: Record, prompt: str, target: str) -> Record:
    metadata = {"term": record["term"], "split": record["split"], "synthetic": record["synthetic"]}
    return {"id": record["id"], "input": prompt, "target": target, "metadata": metadata}


def cloze_samples(records: list[Record]) -> Iterator[Record]:
    for record in records:
        text, spans = record["sentence"], record["spans"]
        prompt = (
            f"Fill the blank with a slang term. Give the term alone.\n\n{'____'.join(around(text, spans))}"
        )
        yield sample(record, prompt, text[slice(*spans[0])])


def definition_samples(records: list[Record]) -> Iterator[Record]:
    for record in records:
        if record["definition"]:
            prompt = (
                f"In one to three sentences, say what “{record['term']}” means here.\n\n{record['sentence']}"
            )
            yield sample(record, prompt, record["definition"])


def choice(record: Record, question: str, options: list[str], right: str) -> Record:
    """inspect_ai reads the letter in `target`, and lm-evaluation-harness the position in `label`."""
    label = options.index(right)
    return sample(record, f"{question}\n\n{record['sentence']}", ascii_uppercase[label]) | {
        "choices": options,
        "label": label,
    }


def detection_samples(records: list[Record]) -> Iterator[Record]:
    for record in records:
        right = "no" if record["sense"] is None else "yes"
        yield choice(record, f"Is “{record['term']}” slang in this text?", ["yes", "no"], right)


def sense_choice_samples(records: list[Record], senses: SenseChoices) -> Iterator[Record]:
    for record in records:
        term, right = record["term"], NOT_SLANG if record["sense"] is None else record["definition"]
        if right and senses.of(term):
            options = senses.options(term, [right], int(record["id"], 16))
            yield choice(record, f"What does “{term}” mean in this text?", options, right)


@dataclass(frozen=True)
class Samples:
    senses: SenseChoices
    has_negatives: bool

    def of(self, records: list[Record]) -> dict[str, Iterator[Record]]:
        """By task."""
        slang = [record for record in records if record["sense"] is not None]
        return {
            "cloze": cloze_samples(slang),
            "definition": definition_samples(slang),
            "detection": detection_samples(records if self.has_negatives else []),
            "sense_choice": sense_choice_samples(records, self.senses),
        }
