"""The one reader of records, whatever holds them and whichever platform they are from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from annotation.corpus.options import MiningOptions
from annotation.corpus.readers.base import Batch, Block, CorpusReader, Document
from annotation.corpus.readers.columns import EXAMPLES, Fields
from annotation.corpus.readers.containers import (
    Container,
    JsonLines,
    JsonValue,
    NotedRejections,
    Table,
    records_on,
)
from annotation.corpus.readers.paths import Record, first_value, posts_in, value_at
from annotation.corpus.readers.platforms import ANY_TEXT, GONE, Platform
from annotation.rules.cleaning import USER, tidy
from annotation.rules.dates import DateOrder, is_ambiguous, month_of, without_time
from slangq.tables import Rejections
from slangq.tables.files import UserFile
from slangq.tables.reading import abridged
from slangq.tables.records import json_lines
from slangq.tables.rows import KEY, VALUE, as_list, as_text, name_key

NO_TEXT = "with no text of their own"
LONGEST_VALUE = 200
PLAIN_NAME = re.compile(r"[\w.-]{1,60}")  # which may look like a link, as "reddit.com" does
USERS_PAGE = re.compile(r"^u_[A-Za-z][\w-]{2,19}$")  # a subreddit that is called after them
UNREADABLE_DATE = "a date that cannot be read gives no month. Write dates as 2024-03-31."
AMBIGUOUS_DATE = "a date such as 01/02/2024 gives only its year. Say how to read it with --date-order."


def kept_value(value: Any) -> str:
    """Whatever a column is called, it gives away no link, handle or time of day."""
    text = without_time(as_text(value))
    text = USERS_PAGE.sub(USER, text)
    return (text if text.isdecimal() else tidy(text))[:LONGEST_VALUE]


def community_of(value: Any) -> str:
    """A Reddit user's own page is a subreddit that is called after them."""
    name = as_text(value)
    name = name if PLAIN_NAME.fullmatch(name) else kept_value(name)
    return "" if name.startswith("u_") else name


@dataclass(frozen=True)
class RecordParser:
    platform: Platform
    keep: Mapping[str, str]  # the path of each column to keep
    date: str  # for what has none
    date_order: DateOrder | None
    may_date_be_outside: bool  # the post, in its row
    is_whole: bool
    deleted: frozenset[str] = frozenset()  # of Jetstream's posts

    def parse_lines(self, lines: str, first: int) -> Batch:
        rejections = NotedRejections()
        batch = self.parse([record for _, record in records_on(lines, first, rejections)])
        batch.rejected = rejections.noted
        return batch

    def parse(self, records: list[Record]) -> Batch:
        batch = Batch(clean=self.platform.clean, is_whole=self.is_whole)
        for record in records:
            for row, post, text in self.posts(record):
                batch.read += 1
                if reason := self.reason_to_leave_out(row, post, text) or self.add(row, post, text, batch):
                    batch.left_out[reason] += 1
        return batch

    def posts(self, record: Record) -> list[tuple[Record, Record, Any]]:
        """Each with its row and its text."""
        within, paths = self.platform.within, self.platform.text
        if not within:
            return [(record, record, first_value(record, paths))]
        posts = [(row, post, first_value(post, paths)) for row, post in posts_in(record, within)]
        # Paths may overlap, so that a thread is met beside its comments.
        return [each for each in posts if each[2] is not None] or posts[:1]

    def reason_to_leave_out(self, row: Record, post: Record, text: Any) -> str:
        for rule in self.platform.leave_out:
            if rule.applies_to(text if rule.path == ANY_TEXT else either(post, row, [rule.path])):
                return rule.reason
        return GONE if self.deleted and jetstream_key(row) in self.deleted else ""

    def add(self, row: Record, post: Record, value: Any, batch: Batch) -> str:
        """Or else say why not."""
        platform = self.platform
        texts = [value] if type(value) is str else as_list(value, "|;" if type(value) is list else "")
        if platform.mentioned:
            texts = [self.without_mentions(text, post) for text in texts]
        texts = [own for text in texts if (own := platform.own_words(text)).strip()]
        if not texts:
            return NO_TEXT
        if platform.title and (title := as_text(first_value(post, platform.title))):
            texts[0] = f"{title}\n{texts[0]}"
        month = self.month(row, post, batch) if platform.date else self.date
        community = community_of(either(post, row, platform.community)) if platform.community else ""
        columns = self.kept_columns(row, post)
        author = self.author(row, post)
        batch.documents += [Document(text, month, community, columns, author) for text in texts]
        return ""

    def author(self, row: Record, post: Record) -> str | None:
        value = either(post, row, self.platform.author) if self.platform.author else None
        return None if value is None else as_text(value)

    def without_mentions(self, text: str, post: Record) -> str:
        names = [name for path in self.platform.mentioned for name in as_list(value_at(post, path), "")]
        for name in sorted(names, key=len, reverse=True):
            text = text.replace(f"@{name}", USER)
        return text

    def kept_columns(self, row: Record, post: Record) -> dict[str, str] | None:
        if not self.keep:
            return None
        values = {name: kept_value(either(post, row, [path])) for name, path in self.keep.items()}
        return {name: value for name, value in values.items() if value}

    def month(self, row: Record, post: Record, batch: Batch) -> str:
        # Unless the user says so, the date of a video or an export is not that of its comments.
        value = either(post, row if self.may_date_be_outside else {}, self.platform.date)
        month, rough = month_of(value, self.date_order), self.platform.rough_date
        if len(month) < 7 and as_text(value) and (not month or is_ambiguous(as_text(value))):
            batch.date_faults[AMBIGUOUS_DATE if month else UNREADABLE_DATE] += 1
        return (month[:4] if rough and rough.applies_to(value_at(post, rough.path)) else month) or self.date


def either(post: Record, row: Record, paths: Sequence[str]) -> Any:
    value = first_value(post, paths)
    return first_value(row, paths) if value is None and row is not post else value


def jetstream_key(event: Record) -> str:
    return f"{event.get('did')}/{value_at(event, 'commit.rkey')}"


def deleted_in(jetstream: UserFile) -> frozenset[str]:
    """The posts that an event in the file deletes."""
    lines = (line for line in jetstream.lines() if '"delete"' in line and "app.bsky.feed.post" in line)
    events = (event for _, event in json_lines(lines, Rejections()))
    return frozenset(jetstream_key(each) for each in events if value_at(each, "commit.operation") == "delete")


class RecordReader(CorpusReader):
    takes: tuple[str, ...] = ("columns", "keep", "date_order")

    def __init__(self, container: Container, platform: Platform, options: MiningOptions) -> None:
        super().__init__(container.file, options)
        self.container, self.fields = container, Fields(container, platform, options)
        self.format, self.source = platform.name, platform.name if platform.is_source else ""
        self.found = self.fields.found()
        self.headings = list(dict.fromkeys([*self.found.values(), *container.paths]))
        if isinstance(container, Table) and container.table.account()["sheets_read"]:
            self.takes += ("sheets",)
        self.parser = RecordParser(
            self.fields.fitted(),
            self.fields.keep(),
            options.date,
            options.date_order,
            may_date_be_outside="date" in options.columns or not platform.date,
            is_whole=name_key(self.found.get("text", "")) in map(name_key, EXAMPLES),
        )

    @property
    def rejections(self) -> Rejections:
        return self.container.rejections

    def paths_read(self) -> list[str]:
        platform = self.parser.platform
        rules = [rule.path for rule in [*platform.leave_out, platform.rough_date] if rule]
        return [
            *platform.text,
            *platform.title,
            *platform.date,
            *platform.community,
            *platform.mentioned,
            *platform.author,
            *rules,
            *self.parser.keep.values(),
        ]

    def blocks(self) -> Iterator[Block]:
        self.fields.check()
        if isinstance(self.container, JsonLines) and "commit.rkey" in self.container.paths:
            self.parser = replace(self.parser, deleted=deleted_in(self.file))
        within = self.parser.platform.within
        paths = within if isinstance(self.container, JsonValue) else [*within, *self.paths_read()]
        return self.container.blocks(self.parser, {path.partition(".")[0] for path in paths})

    def account(self) -> dict[str, list[str]]:
        """A platform has dozens of fields that nobody expects to be read, so only a table's are named."""
        read, container = {*self.paths_read(), *self.found.values(), KEY, VALUE}, self.container
        unread = [] if self.fields.platform.text or self.source else container.paths
        table = container.table.account() if isinstance(container, Table) else {}
        return {
            "sheets_read": table.get("sheets_read", []),
            "sheets_ignored": table.get("sheets_ignored", []),
            "columns_read": abridged([each for each in self.headings if each in read]),
            "columns_ignored": abridged([each for each in unread if each not in read]),
        }
