"""How a file of labels is to be read."""

from typing import Annotated, Literal

from pydantic import Field

from annotation.labelling.questionnaires.own import known_questions
from slangq.accounts.models import Collection, User
from slangq.operations.options import Flag, Folded, Labels, Menu
from slangq.operations.tables import TableOptions

NATURES = {
    "person": "People",
    "model": "A model, whose labels are only suggestions",
    "simulated": "They are simulated",
}
TITLES = {"sense": "Sense", "harm": "Harm", "in_group": "In-group"}


def question_menu(collection: Collection, user: User) -> list[tuple[str, str]]:
    return [*TITLES.items(), *((each.name, each.title) for each in known_questions(collection))]


class LabelImportOptions(TableOptions):
    nature: Annotated[Literal["person", "model", "simulated"], Flag("--by"), Labels(NATURES)] = Field(
        "person", title="Who gave these labels"
    )
    question: Annotated[str, Menu(question_menu, blank="Does not apply")] = Field(
        "", max_length=100, title="If columns bear only an annotator’s name, they answer"
    )
    all_submitted: bool = Field(
        False,
        title="Every response was submitted",
        description="For Argilla’s records.json, which does not mark drafts.",
    )
    all_answers: bool = Field(
        False,
        title="The questions’ columns hold annotators’ answers",
        description="For Label Studio’s JSON-MIN and CSV, in which a task’s own field looks the same.",
    )
    answers: Annotated[list[str], Flag("--answer"), Folded()] = Field(
        [], max_length=1000, description="QUESTION:THEIRS=OURS, such as sense:Figurative=yes."
    )
    new_questions: Annotated[list[str], Flag("--new-question"), Folded()] = Field(
        [],
        max_length=100,
        description="A column to make a question of: HEADING, or HEADING=one, several, scale or text.",
    )
