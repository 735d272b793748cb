"""What a release says of a collection's own questions. Free text and undeclared columns stay out."""

from collections.abc import Collection as Many
from collections.abc import Mapping
from functools import cache
from typing import Any

import orjson

from annotation.labelling.consensus.evidence import by_item, newest_verdicts, one_vote_each
from annotation.labelling.consensus.labels import LabelRole, LabelTable
from annotation.labelling.questionnaires.own import known_questions
from annotation.models.releases import Release
from annotation.releases.freezing import GatedUsage
from annotation.rules.consensus import Vote
from annotation.rules.gate import Decision
from annotation.rules.questions import COUNTS, Kind, OwnQuestion, ReleasedQuestion
from slangq.accounts.models import Collection
from slangq.db.bulk import as_json


def questions_of(release: Release) -> list[ReleasedQuestion]:
    frozen = release.facts.get("questions", [])
    return [ReleasedQuestion(each["field"], OwnQuestion.model_validate(each["question"])) for each in frozen]


class OwnAnswers:
    """For the questions that someone has answered. `taken` are the adopted sets' columns."""

    def __init__(self, collection: Collection, table: LabelTable, taken: Many[str]) -> None:
        self.table, self.questions = table, list[ReleasedQuestion]()
        known = [each for each in known_questions(collection) if each.kind != Kind.TEXT]
        verdicts = newest_verdicts(collection) if known else {}
        self.verdicts = {usage: table.vote_of(verdict.values) for usage, verdict in verdicts.items()}
        answered = {name for vote in (*table.votes, *self.verdicts.values()) for name, _ in vote.others}
        for question in (each for each in known if each.name in answered):
            field = question.name
            while field in taken or field + COUNTS in taken:
                field += "_here"
            self.questions.append(ReleasedQuestion(field, question))

    def facts(self) -> dict[str, Any]:
        frozen = [
            {"field": field, "question": each.model_dump(mode="json")} for field, each in self.questions
        ]
        return {"questions": frozen} if frozen else {}

    def of_vote(self, vote: Vote) -> dict[str, str]:
        """By field. An answer from an earlier round may no longer apply, after the person's later ones."""
        values, found = vote.values(), {}
        for field, question in self.questions:
            answer = values.get(question.name, "")
            applies = answer and question.allows(answer) and not question.is_ruled_out(values)
            found[field] = values[question.name] = answer if applies else ""
        return found

    def by_usage(self, decisions: Mapping[int, Decision]) -> dict[int, dict[str, str]]:
        """Each usage's label: the verdict's, or else the experts' consensus, or else the volunteers'."""
        if not self.questions:
            return {}
        of_vote = cache(self.of_vote)

        @cache
        def settled(labels: Vote, verdict: Vote, *sides: tuple[Vote, ...]) -> dict[str, str]:
            values, found = Vote(*labels[:3]).values(), {}
            for field, question in self.questions:
                given = ([each for vote in side if (each := of_vote(vote)[field])] for side in sides)
                answer = of_vote(verdict)[field] or question.consensus(next(filter(None, given), []))
                if answer and not question.is_ruled_out(values):
                    found[field] = values[question.name] = answer
            return found

        votes = {
            usage: [
                tuple(sorted(one_vote_each(each for each in labels if each.role == role).values()))
                for role in (LabelRole.EXPERT, LabelRole.VOLUNTEER)
            ]
            for usage, labels in by_item(self.table.labels(self.table.is_vote & ~self.table.is_suggestion))
        }
        return {
            usage: settled(decision.labels, self.verdicts.get(usage, Vote()), *votes.get(usage, ()))
            for usage, decision in decisions.items()
        }


def with_cells(entry: GatedUsage, cells: Mapping[str, str]) -> GatedUsage:
    return entry._replace(further=as_json(orjson.loads(entry.further or "{}") | cells))
