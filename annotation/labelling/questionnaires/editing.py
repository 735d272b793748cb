"""Changing a collection's own questions. Each change is a new version, and no answer changes its meaning."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import orjson
import yaml
from django.db import transaction
from django.db.models.fields.json import KeyTextTransform
from pydantic import Field, ValidationError

from annotation.labelling.questionnaires.own import current_questions, known_questions, questions_in
from annotation.labelling.questionnaires.ready_made import READY_MADE
from annotation.models.labelling import Assignment, QuestionSet, Verdict
from annotation.rules.questions import MAX_QUESTIONS, Kind, OwnQuestion, fault_in
from slangq.accounts import audit
from slangq.accounts.archives import refuse_if_archived
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection, User
from slangq.errors import InputError
from slangq.operations.options import OptionError, Options, Positional
from slangq.tables.files import UserFile

LONGEST_FILE = 1_000_000
ASK_ANOTHER = "Add a question under another name instead."


@dataclass(frozen=True)
class Questions:
    """One version. Version 0 has no questions."""

    version: int
    questions: Annotated[list[dict[str, Any]], "Each with the keys that a file of questions gives it."]


class VersionOptions(Options):
    version: int | None = Field(None, ge=0, le=2**31, description="By default the newest.")


def version_numbered(collection: Collection, version: int | None) -> Questions:
    """By default the newest."""
    versions = dict(collection.question_sets.values_list("version", "questions"))
    versions[0] = []
    version = max(versions) if version is None else version
    if version not in versions:
        raise InputError(f"The questions have no version {version}; the newest is {max(versions)}.")
    return Questions(version, versions[version])


def question_set_numbered(collection: Collection, version: int) -> QuestionSet:
    questions = version_numbered(collection, version).questions
    return collection.question_sets.get_or_create(version=version, defaults={"questions": questions})[0]


def question_from(given: Any) -> OwnQuestion:
    try:
        return OwnQuestion.model_validate(given)
    except ValidationError as error:
        raise OptionError.first_in(error) from None


def questions_from(given: Any) -> list[OwnQuestion]:
    """`given` is a list of definitions, bare or under "questions" as slangq exports them."""
    listed = given.get("questions") if isinstance(given, dict) else given
    if not isinstance(listed, list) or not 1 <= len(listed) <= MAX_QUESTIONS:
        raise InputError(f"Give a list of 1 to {MAX_QUESTIONS} questions, each with a name and a text.")
    questions: dict[str, OwnQuestion] = {}
    for number, each in enumerate(listed, 1):
        try:
            question = question_from(each)
        except OptionError as error:
            raise InputError(f"Question {number}: {error}") from None
        if questions.setdefault(question.name, question) is not question:
            raise InputError(f"Two questions are called “{question.name}”.")
    return list(questions.values())


@contextmanager
def revising(collection: Collection, by: User) -> Iterator[list[OwnQuestion]]:
    """The current questions. If the block changes the list, that is saved as the next version."""
    with transaction.atomic():
        refuse_if_archived(collection)
        lock_collection(collection)
        before = current_questions(collection)
        yield (questions := before.copy())
        if questions == before:
            return
        if fault := fault_in(questions):
            raise InputError(fault)
        known = {each.name: each for each in known_questions(collection)}
        for question in questions:
            earlier = known.get(question.name)
            if not earlier or (earlier.kind, earlier.values) != (question.kind, question.values):
                require_as_asked(collection, question)
                require_answers_to_fit(collection, question)
        saved = collection.question_sets.create(
            version=version_numbered(collection, None).version + 1,
            questions=[each.model_dump(mode="json") for each in questions],
        )
        collection.rounds.filter(follows_guidelines=True).update(question_set=saved)
        audit.record(by, collection, "questions.changed", str(saved))


def require_as_asked(collection: Collection, question: OwnQuestion) -> None:
    """Answers are pooled across rounds by name, so a 3 out of 5 must not come to be read as out of 7."""
    opened = collection.rounds.filter(follows_guidelines=False)
    for question_set in collection.question_sets.filter(rounds__in=opened).distinct():
        for asked in (each for each in questions_in(question_set) if each.name == question.name):
            only_grows = asked.kind == Kind.ONE and set(asked.values) <= set(question.values)
            if asked.kind != question.kind or not (only_grows or asked.values == question.values):
                raise InputError(
                    f"A round has asked “{question.name}”, so its kind and its options’ values are fixed. "
                    f"{ASK_ANOTHER}"
                )


def require_answers_to_fit(collection: Collection, question: OwnQuestion) -> None:
    """An imported file may have answered a question of this name."""
    labels = Assignment.objects.filter(annotator__collection=collection, item__usage__isnull=False)
    for rows in (labels, Verdict.objects.filter(usage__collection=collection)):
        answered = rows.filter(values__has_key=question.name).order_by()
        for answer in answered.values_list(KeyTextTransform(question.name, "values"), flat=True).distinct():
            if not question.allows(str(answer)):
                raise InputError(
                    f"Some labels answer “{question.name}” with “{str(answer)[:20]}”, which is not among "
                    "its options’ values. Add that option, or choose another name."
                )


def save_questions(collection: Collection, given: Sequence[OwnQuestion], *, by: User) -> Questions:
    """Each replaces the question of its name, or else is added at the end."""
    with revising(collection, by) as questions:
        questions[:] = {each.name: each for each in (*questions, *given)}.values()
    return version_numbered(collection, None)


def position_of(name: str, questions: Sequence[OwnQuestion]) -> int:
    names = [each.name for each in questions]
    if name not in names:
        raise InputError(f"There is no question “{name[:40]}”. There are: {', '.join(names) or 'none'}.")
    return names.index(name)


def import_questions(collection: Collection, path: Path, *, by: User) -> Questions:
    """Add the questions in a JSON or YAML file. One whose name is taken replaces that question."""
    file = UserFile(path, collection.files_in)
    text = file.whole(LONGEST_FILE)
    try:
        # This loader leaves every value as text, so the options yes and no do not become booleans.
        given = orjson.loads(text) if file.ending == ".json" else yaml.load(text, yaml.BaseLoader)
    except orjson.JSONDecodeError as error:
        raise file.error(f"it is not valid JSON ({error.msg}).", error.lineno) from None
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise file.error("it is not valid YAML.", mark and mark.line + 1) from None
    return save_questions(collection, questions_from(given), by=by)


class QuestionOptions(Options):
    name: Annotated[str, Positional()] = Field(description="The question’s name.")


def add_ready_made(collection: Collection, options: QuestionOptions, *, by: User) -> Questions:
    """Add a ready-made question: offensiveness, use or why_not_slang."""
    ready = list(READY_MADE.values())
    with revising(collection, by) as questions:
        if all(each.name != options.name for each in questions):
            questions.append(ready[position_of(options.name, ready)])
    return version_numbered(collection, None)


def remove_question(collection: Collection, options: QuestionOptions, *, by: User) -> Questions:
    """Leave a question out of later rounds. Its answers are kept, measured and released."""
    with revising(collection, by) as questions:
        del questions[position_of(options.name, questions)]
    return version_numbered(collection, None)


def ask_earlier(collection: Collection, options: QuestionOptions, *, by: User) -> Questions:
    """Move a question up by one place."""
    with revising(collection, by) as questions:
        position = position_of(options.name, questions)
        questions.insert(max(position - 1, 0), questions.pop(position))
    return version_numbered(collection, None)
