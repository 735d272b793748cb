"""Any corpus file, as documents. The format is told from the content."""

import re
from dataclasses import replace
from pathlib import Path

from annotation.corpus.options import MiningOptions
from annotation.corpus.readers import containers, platforms
from annotation.corpus.readers.base import CorpusReader
from annotation.corpus.readers.columns import TEXT
from annotation.corpus.readers.containers import Container
from annotation.corpus.readers.prose import TextReader
from annotation.corpus.readers.records import RecordReader
from annotation.corpus.readers.reddit import REDDIT, RedditReader
from annotation.corpus.readers.speech import SubtitleReader, has_cues
from annotation.corpus.readers.transcripts import (
    TRANSCRIPTS,
    AssReader,
    OpusReader,
    TranscriptReader,
    is_ass,
    is_opus,
)
from annotation.rules.matching import Matcher
from slangq.tables import TableFile
from slangq.tables.files import UserFile
from slangq.tables.records import is_json, is_json_lines
from slangq.tables.rows import locate, name_key
from slangq.tables.workbooks import WORKBOOK_STARTS

__all__ = ["CorpusReader", "open_corpus"]

TABLE_ENDINGS = {".csv", ".tsv", ".tab", ".xlsx", ".xls", ".xlsb", ".ods"}
OWN_TWEETS = {"tweet", "tweets", "note_tweet", "community_tweet"}
# DiscordChatExporter's CSV and text say only in their names that a channel is private.
DISCORD_DIRECT = re.compile(r"Direct[ _]Messages[ _]-[ _]")


def open_corpus(path: Path, options: MiningOptions, matcher: Matcher[str]) -> CorpusReader:
    file = options.open(path, matcher.language)
    if DISCORD_DIRECT.match(file.name):
        raise file.error("it holds Discord’s direct messages, which are private. Mine a public channel.")
    reader = reader_of(file, options)
    if options.subreddits and reader.source != REDDIT.name:
        raise reader.file.error("it is not a Reddit dump, so it cannot be filtered by subreddit.")
    if options.keep and "keep" not in reader.takes:
        raise reader.file.error("it has no columns to keep.")
    reader.holds_term = lambda text: bool(matcher.matches(text))
    return reader


def reader_of(file: UserFile, options: MiningOptions) -> CorpusReader:
    if file.first_bytes.startswith(containers.COLUMNAR_STARTS):
        return record_reader(containers.Columnar(file), options)
    if file.first_bytes.startswith(WORKBOOK_STARTS):
        return record_reader(table_in(file, options), options)
    if not file.head.strip():
        raise file.error("it is empty.")
    if file.head.count("\0", 0, 1000) > 2 and file.ending not in TABLE_ENDINGS and not is_json(file):
        raise file.error("this is not a text file. Save it as UTF-8 text, CSV or JSON Lines.")
    if script := containers.X_SCRIPT.match(file.head):
        if script[1] not in OWN_TWEETS:
            raise file.error("this part of X’s archive is not the author’s public posts. Mine tweets.js.")
        return record_reader(containers.JsonValue(file), options)
    for fits, reader in ((has_cues, SubtitleReader), (is_ass, AssReader), (is_opus, OpusReader)):
        if fits(file):
            return reader(file, options)
    if not (file.ending in TABLE_ENDINGS or options.columns or looks_like_a_table(file)):
        return TextReader(file, options)
    return record_reader(json_in(file, options) if is_json(file) else table_in(file, options), options)


def looks_like_a_table(file: UserFile) -> bool:
    """A spreadsheet saves tab-separated text as .txt, and dumps often have no ending at all."""
    if is_json(file):
        return file.ending != ".txt" or is_json_lines(file)
    headings = file.head.partition("\n")[0].split("\t")
    return len(headings) > 1 and bool(locate([TEXT], headings))


def json_in(file: UserFile, options: MiningOptions) -> Container:
    if is_json_lines(file):
        return containers.JsonLines(file)
    value = containers.JsonValue(file)
    paths, text = set(value.paths), options.columns.get("text", "")
    platform = platforms.platform_of(value.paths)
    is_known = (platform and platform.text) or any(each.fits(paths) for each in TRANSCRIPTS)
    return value if is_known or ("." in text and text in paths) else table_in(file, options)


def table_in(file: UserFile, options: MiningOptions) -> Container:
    is_nested = not file.first_bytes.startswith(WORKBOOK_STARTS) and is_json(file)
    text = options.columns.get("text", "")
    chosen = {"text": text.partition(".")[0] if is_nested else text} if text else {}
    return containers.Table(TableFile(file, [TEXT], chosen, options.sheets), is_nested)


def record_reader(container: Container, options: MiningOptions) -> CorpusReader:
    headings = set(map(name_key, container.paths))
    is_own_choice = name_key(options.columns.get("text", "body")) not in ("body", "selftext")
    if "subreddit" in headings and headings & {"body", "selftext"} and not is_own_choice:
        return RedditReader(container, REDDIT, options)
    if {"title", "selftext"} <= headings and not is_own_choice:
        return RedditReader(container, replace(REDDIT, is_source=False), options)
    if "text" not in options.columns:
        for segments in TRANSCRIPTS:
            if segments.fits(set(container.paths)):
                return TranscriptReader(container, segments, options)
    return RecordReader(container, platforms.platform_of(container.paths) or platforms.TABLE, options)
