"""A release's stored items as plain records. It needs no database, so other processes can do it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson

from annotation.rules.questions import ReleasedQuestion

type Record = dict[str, Any]
type ItemRow = tuple[Any, ...]

parse = lru_cache(maxsize=2**12)(orjson.loads)


@lru_cache(maxsize=2**12)
def parse_votes(text: str, fields: tuple[str, ...]) -> list[Record]:
    """PostgreSQL reorders an object's keys, and the export must not depend on the database."""
    return [{name: vote[name] for name in fields} for vote in orjson.loads(text)]


@dataclass(frozen=True)
class RecordMaker:
    senses: dict[int | None, Record]  # the fields that each gives its items
    further_columns: Sequence[str]
    questions: Sequence[ReleasedQuestion]
    vote_fields: tuple[str, ...]

    def records(self, rows: Iterable[ItemRow]) -> list[Record]:
        blank = dict.fromkeys(self.further_columns, "")
        records = [
            {
                "id": key,
                "term": term,
                "sentence": text,
                "spans": parse(spans),
                **self.senses[sense],
                "harm": harm,
                "in_group": in_group,
                "source": source,
                "synthetic": synthetic,
                "split": split,
                "votes": parse_votes(votes, self.vote_fields),
                **blank,
                **(own or {}),
            }
            for key, term, text, spans, sense, harm, in_group, source, synthetic, split, votes, own in rows
        ]
        # Counted from the votes that the release still holds, so that erasing a vote erases it here too.
        for each in self.questions:
            for record in records:
                answers = (vote[each.field] for vote in record["votes"])
                record[each.counts_field] = each.question.distribution(answers)
        return records
