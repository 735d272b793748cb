"""A file's answers in slangq's own words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from annotation.labelling.files.cells import NO_ANSWER, folded, quoted, spelt_once, word, yes_or_no
from annotation.labelling.files.harm import ANSWERS, harm_answer
from annotation.rules.consensus import GATE_QUESTIONS, NO, THREE_WAY, YES
from annotation.rules.questions import JOINT, LONGEST_TEXT, Kind, OwnQuestion
from slangq.errors import InputError
from slangq.tables.rows import as_list, name_key

RENAMING = re.compile(r"(\w+):(.+)=([^=]+)", re.DOTALL)
SENSE_WORDS = {"slang": YES, **dict.fromkeys(["notslang", "nonslang", "noslangsense", "literal"], NO)}


def sense_word(cell: str) -> str:
    return SENSE_WORDS.get(name_key(cell)) or word(cell)


GATE_READERS: dict[str, Callable[[str], str]] = {
    "sense": sense_word,
    "harm": harm_answer,
    "in_group": yes_or_no,
}


def spellings_of(question: OwnQuestion) -> dict[str, str]:
    """Each option's value, under its labels in any language and under the value itself, which prevails."""
    labels = [
        (label, value) for each in question.translations.values() for value, label in each.labels.items()
    ]
    labels += [(option.label, option.value) for option in question.options]
    return {folded(text): value for text, value in [*labels, *((each, each) for each in question.answers)]}


class AnswerReader:
    """`renamings` read QUESTION:THEIRS=OURS."""

    def __init__(self, questions: Sequence[OwnQuestion], renamings: Sequence[str]) -> None:
        self.questions = {each.name: each for each in questions}
        self.spellings = {each.name: spellings_of(each) for each in questions}
        self.renamed: dict[tuple[str, str], str] = {}  # by the question and the folded answer
        for renaming in renamings:
            if not (parts := RENAMING.fullmatch(renaming.strip())):
                raise InputError("Map an answer as QUESTION:THEIRS=OURS, such as sense:Figurative=yes.")
            if parts[1] not in self.names:
                raise InputError(
                    f"There is no question “{parts[1][:40]}”. There are: {', '.join(self.names)}."
                )
            self.renamed[parts[1], folded(parts[2])] = parts[3].strip()
        self.own_answer = lru_cache(maxsize=4096)(self.read_own_answer)

    @property
    def names(self) -> list[str]:
        return [*GATE_QUESTIONS, *self.questions]

    def choices(self, name: str) -> Sequence[str]:
        return self.questions[name].answers if name in self.questions else THREE_WAY

    def rename(self, name: str, cell: str) -> str:
        return self.renamed.get((name, folded(cell)), cell)

    def understands(self, name: str, cell: str) -> bool:
        """Without any renaming. Only the lexicon can tell a sense's definition from a slip."""
        if name in self.questions:
            return self.questions[name].kind == Kind.TEXT or self.option_for(name, cell) is not None
        return GATE_READERS[name](cell) in ("", *THREE_WAY) or (name == "sense" and cell.isdecimal())

    def option_for(self, name: str, cell: str) -> str | None:
        """Its value, or empty if the cell says that there is no answer."""
        spellings = self.spellings[name]
        said = [folded(cell), folded(spelt_once(cell))]
        said += [yes_or_no(cell)] if {YES, NO} <= spellings.keys() else []
        return next(
            (spellings[each] for each in said if each in spellings), "" if said[0] in NO_ANSWER else None
        )

    def own_answers(self, cells: Mapping[str, str]) -> tuple[tuple[str, str], ...]:
        """Those to the collection's own questions, among `cells` by question."""
        answers = ((name, self.own_answer(name, cells[name])) for name in self.questions if name in cells)
        return tuple(pair for pair in answers if pair[1])

    def read_own_answer(self, name: str, cell: str) -> str:
        question = self.questions[name]
        if question.kind == Kind.TEXT:
            if len(cell) > LONGEST_TEXT:
                raise InputError(f"it is over the limit of {LONGEST_TEXT:,} characters.", name)
            return cell
        is_list = question.kind == Kind.SEVERAL and self.option_for(name, cell) is None
        parts = [self.rename(name, each) for each in as_list(cell, "|;#,")] if is_list else [cell]
        values = {self.option_for(name, each) for each in parts} - {""}
        answer = JOINT.join(each for each in question.answers if each in values)
        if None in values or (answer and not question.allows(answer)):
            raise InputError(
                f"{quoted(cell)} is not one of: {', '.join(question.answers)}. Map it in the preview, or "
                f"with --answer {name}:THEIRS=OURS.",
                name,
            )
        return answer

    def meaning_of(self, label: str) -> tuple[str, str] | None:
        """The question and the answer, for a label that comes under no question."""
        for name in self.names:
            if ours := self.renamed.get((name, folded(label))):
                return name, ours
        known = [("harm", ANSWERS.get(name_key(label))), ("sense", SENSE_WORDS.get(name_key(label)))]
        known += [(name, spellings.get(folded(label))) for name, spellings in self.spellings.items()]
        found = [(name, answer) for name, answer in known if answer]
        return found[0] if len(found) == 1 or known[0][1] else None

    def sorted_out(self, labels: Iterable[str], rest: str) -> dict[str, list[str]]:
        """By question. Those that answer none go under `rest`."""
        found: dict[str, list[str]] = defaultdict(list, {rest: []})
        for label in labels:
            name, answer = self.meaning_of(label) or (rest, label)
            if answer not in found[name]:
                found[name].append(answer)
        if YES in map(harm_answer, found.get("harm", [])):  # a contradiction must not lose the warning
            found["harm"] = [YES]
        return found
