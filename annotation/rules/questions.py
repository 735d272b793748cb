"""A collection's own questions, as data. They are asked after the three that the gate reads."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from statistics import median_high
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, model_validator

from annotation.rules.consensus import ABOUT_A_VOTER, NONE, THREE_WAY, UNSURE, is_slang, majority

MAX_QUESTIONS, MAX_OPTIONS, MAX_TRANSLATIONS = 30, 30, 30
LONGEST_NAME, LONGEST_VALUE, LONGEST_WORDING, LONGEST_TEXT = 40, 60, 300, 2000
JOINT = "|"  # between the values of an answer with several choices
SLANG = "slang"  # in a condition, any slang sense
COUNTS = "_counts"  # ends the name of a release's field with a question's distribution
GATE_ANSWERS = {"sense": (SLANG, NONE, UNSURE), "harm": THREE_WAY, "in_group": THREE_WAY}
# A question's name heads a column in label files and releases, which have these already.
# In the browser, every object has a "constructor".
RESERVED = frozenset(
    """alternatives annotator answer categories category comment constructor counted definition drawn flagged
    harm id in_group nature options origin original_id origins overlap overruled redistributable role round
    round_number sense sentence source spans split subcategories subcategory subcommunities subcommunity
    synthetic term variety votes year
    coder example harm_label harmful harmful_label harmfulness headword is_harmful is_in_group is_slang
    labeler labeller rater slang slang_sense slang_term text usage user word worker""".split()  # noqa: SIM905
)


class Kind(StrEnum):
    ONE = "one"
    SEVERAL = "several"
    SCALE = "scale"
    TEXT = "text"


def checked_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d_]\w*", name) or name != name.lower():
        raise ValueError("a name starts with a letter, and has only small letters, digits and underscores")
    is_reserved = name.replace("_", "") in {each.replace("_", "") for each in RESERVED}
    if is_reserved or name.startswith(ABOUT_A_VOTER) or name.endswith(COUNTS):
        raise ValueError(f"label files or releases use “{name}” for something else, so choose another name")
    return name


def one_line(text: str) -> str:
    if re.search("[\0-\x1f]", text):
        raise ValueError("it has to be one line of text")
    return text


def checked_value(value: str) -> str:
    if JOINT in value:
        raise ValueError(f"“{JOINT}” separates several answers, so it cannot be in one")
    return value


def checked_tag(tag: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,3}", tag):
        raise ValueError("name the language by its tag, such as es or zh-Hans")
    return tag


type Line = Annotated[str, Field(min_length=1, max_length=LONGEST_WORDING), AfterValidator(one_line)]
type Value = Annotated[
    str,
    Field(min_length=1, max_length=LONGEST_VALUE),
    AfterValidator(one_line),
    AfterValidator(checked_value),
]
type LanguageTag = Annotated[str, StringConstraints(to_lower=True), AfterValidator(checked_tag)]


class Definition(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, coerce_numbers_to_str=True, defer_build=True
    )


class Choice(Definition):
    value: Value  # what files and releases hold
    label: Line  # what annotators read

    @model_validator(mode="before")
    @classmethod
    def from_a_bare_value(cls, given: Any) -> Any:
        return {"value": given, "label": given} if isinstance(given, str | int | float) else given


class Condition(Definition):
    """Holds if an earlier question has one of these answers."""

    question: str
    answers: list[Value] = Field(min_length=1, max_length=MAX_OPTIONS + 1)

    def holds(self, values: Mapping[str, str]) -> bool:
        given = values.get(self.question, "")
        if self.question == "sense" and is_slang(given):
            given = SLANG
        return any(each in self.answers for each in given.split(JOINT))


class Translation(Definition):
    text: Line
    labels: dict[Value, Line] = Field({}, max_length=MAX_OPTIONS)  # by the options' values


class OwnQuestion(Definition):
    name: Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(checked_name)]
    text: Line
    kind: Kind = Kind.ONE
    options: list[Choice] = Field([], max_length=MAX_OPTIONS)  # a scale's from low to high
    only_if: Condition | None = None
    is_marked: bool = False  # whether practice and gold count a different answer as wrong
    translations: dict[LanguageTag, Translation] = Field({}, max_length=MAX_TRANSLATIONS)

    @model_validator(mode="after")
    def has_fitting_options(self) -> Self:
        if self.kind == Kind.TEXT and (self.options or self.is_marked):
            raise ValueError("free text has no options, and cannot be marked")
        if self.kind != Kind.TEXT and len(self.options) < 2:
            raise ValueError("it needs at least two options")
        if self.kind == Kind.SEVERAL and NONE in map(str.casefold, self.values):
            raise ValueError(f"“None of these” is always offered, as “{NONE}”, so leave it out")
        for texts in (self.values, [option.label for option in self.options]):
            if len(set(map(str.casefold, texts))) < len(texts):
                raise ValueError("two of its options are the same")
        for tag, translation in self.translations.items():
            if translation.labels.keys() != set(self.values):
                raise ValueError(f"the translation “{tag}” needs one label for each option")
        return self

    @property
    def values(self) -> list[str]:
        return [option.value for option in self.options]

    @property
    def answers(self) -> list[str]:
        """The values that an answer is made of."""
        return [*self.values, NONE] if self.kind == Kind.SEVERAL else self.values

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def allows(self, answer: str) -> bool:
        if self.kind == Kind.SEVERAL:
            return answer == NONE or set(answer.split(JOINT)) <= set(self.values)
        return self.kind == Kind.TEXT or answer in self.values

    def joined(self, values: Iterable[str]) -> str:
        """Several choices as one answer, which is spelt the same in whatever order they were made."""
        chosen = set(values)
        return JOINT.join(each for each in self.values if each in chosen) or NONE

    def is_ruled_out(self, values: Mapping[str, str]) -> bool:
        """Whether these answers to the other questions say that it does not apply."""
        return bool(self.only_if and values.get(self.only_if.question) and not self.only_if.holds(values))

    def distribution(self, answers: Iterable[str]) -> dict[str, int]:
        counts = Counter(value for answer in answers for value in answer.split(JOINT))
        return {value: counts[value] for value in self.answers}

    def consensus(self, answers: Sequence[str]) -> str:
        """The majority; of a scale the median; of several choices, each that a majority made."""
        if not answers:
            return ""
        if self.kind == Kind.SCALE:
            return self.values[median_high(map(self.values.index, answers))]
        if self.kind == Kind.SEVERAL:
            agreed = [value for value, n in self.distribution(answers).items() if 2 * n > len(answers)]
            return self.joined(agreed) if agreed else ""
        return majority(answers)


def fault_in(questions: Sequence[OwnQuestion]) -> str:
    """What keeps these from being asked in this order, if anything."""
    if len(questions) > MAX_QUESTIONS:
        return f"A collection can ask up to {MAX_QUESTIONS} questions of its own."
    earlier: dict[str, Sequence[str]] = dict(GATE_ANSWERS)
    for question in questions:
        if question.name in earlier:
            return f"Two questions are called “{question.name}”."
        if condition := question.only_if:
            if not (possible := earlier.get(condition.question)):
                return (
                    f"“{question.name}” depends on “{condition.question[:LONGEST_NAME]}”, "
                    "which has to be a question with options that is asked before it."
                )
            if unknown := set(condition.answers).difference(possible):
                return (
                    f"“{question.name}” depends on the answer “{min(unknown)}”, "
                    f"but “{condition.question}” has only: {', '.join(possible)}."
                )
        earlier[question.name] = question.answers
    return ""


class ReleasedQuestion(NamedTuple):
    field: str  # its name, unless an adopted set has a column of that name
    question: OwnQuestion

    @property
    def counts_field(self) -> str:
        return self.field + COUNTS
