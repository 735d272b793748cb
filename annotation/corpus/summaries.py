"""What mining met, stored or not, as it adds up from a block to a file."""

from datetime import datetime

import msgspec


def add_counts(counts: dict[str, int], more: dict[str, int]) -> None:
    for name, count in more.items():
        counts[name] = counts.get(name, 0) + count


class MonthTally(msgspec.Struct):
    documents: int = 0
    words: int = 0
    occurrences: dict[str, int] = {}
    pairs: dict[str, int] = {}  # of occurrences in one document

    def add_document(self, occurrences: dict[str, int]) -> None:
        for term, count in occurrences.items():
            self.occurrences[term] = self.occurrences.get(term, 0) + count
            if count > 1:
                self.pairs[term] = self.pairs.get(term, 0) + count * (count - 1) // 2


class Tally(msgspec.Struct):
    """Of a whole file, or of one subreddit in it. Terms go by their keys."""

    found: dict[str, int] = {}
    wrong_length: dict[str, int] = {}
    months: dict[str, MonthTally] = {}  # under "" for documents with no date

    @property
    def kept(self) -> int:
        return sum(each.documents for each in self.months.values())

    def add(self, other: Tally) -> None:
        add_counts(self.found, other.found)
        add_counts(self.wrong_length, other.wrong_length)
        for month, more in other.months.items():
            own = self.months.setdefault(month, MonthTally())
            own.documents += more.documents
            own.words += more.words
            add_counts(own.occurrences, more.occurrences)
            add_counts(own.pairs, more.pairs)


class Counts(msgspec.Struct, kw_only=True):
    documents: int = 0
    left_out: dict[str, int] = {}  # by reason
    date_faults: dict[str, int] = {}
    tallies: dict[str, Tally] = {}  # by subreddit, or under "" for the whole file

    def add(self, other: Counts) -> None:
        self.documents += other.documents
        add_counts(self.left_out, other.left_out)
        add_counts(self.date_faults, other.date_faults)
        for subreddit, tally in other.tallies.items():
            self.tallies.setdefault(subreddit, Tally()).add(tally)


class Sought(msgspec.Struct, frozen=True):
    """The state of the lexicon that a file was searched with."""

    newest_term: int = 0  # its id
    at: datetime | None = None

    def covers(self, term: int, forms_changed_at: datetime | None) -> bool:
        is_current = not forms_changed_at or (self.at is not None and forms_changed_at < self.at)
        return term <= self.newest_term and is_current


class FileSummary(Counts):
    """What reading one file came to. One that could not be read has no source."""

    source: str = ""
    name: str = ""
    key: int = 0
    sought: Sought = Sought()
    rejected: int = 0
    problems: list[str] = []
    ignored: dict[str, list[str]] = {}  # sheets, columns and files
