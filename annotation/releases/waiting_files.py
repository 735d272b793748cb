"""Whether a file that waits to be read may hold a sentence that is being taken down.

Its format is not parsed, so the sentence's words are sought close together, with room for markup.
A file that cannot be read as Unicode text, such as Parquet, is taken to hold it.
"""

import html
import mimetypes
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from django.conf import settings

from annotation.rules.quoting import (
    ANY_MASK,
    GRAM,
    MIN_UNSPACED,
    NEAR_COPY_SHARE,
    runs_of,
    search_key,
    unspaced,
)
from annotation.rules.text import NOT_WORDS
from slangq.hosting.scratch import scratch_folder
from slangq.tables.files import HIGHEST_RATIO, RATIO_HOLDS_FROM, UserFile

ROOM_FOR_MARKUP = 200  # characters within a sentence, such as a link or a subtitle's times
MIN_ANCHOR = 4
TAGS = re.compile("<[^<>]*>")
OVERLAP = 50_000  # characters of one piece of a file that are searched again with the next
MEDIA = ("image/", "audio/", "video/")


def folded(text: str) -> str:
    """Without the escapes of JSON and XML, letter case or line breaks."""
    if "\\u" in text:
        text = text.encode("raw_unicode_escape").decode("raw_unicode_escape", "ignore")
    return unicodedata.normalize("NFKC", html.unescape(text)).casefold().replace("\n", "")


class Sought:
    def __init__(self, sentence: str) -> None:
        # Emoji are left out, as JSON writes each as two escapes.
        spaced = re.sub("[\U00010000-\U0010ffff\u3001-\u3003\n]", " ", ANY_MASK.sub(" ", sentence))
        self.words = sorted(NOT_WORDS.split(folded(spaced)), key=len, reverse=True)
        self.letters = unspaced(search_key(sentence))
        self.reach = len(sentence) + ROOM_FOR_MARKUP
        plain = [each for each in self.words if each.isascii() and each in sentence.lower()]
        self.anchor = plain[0] if plain and len(plain[0]) >= MIN_ANCHOR else ""

    def is_in(self, piece: str) -> bool:
        """Folding is slow, so it is done only around the longest word that no format would escape."""
        parts = around(self.anchor, piece.lower(), self.reach * len(r"\u0000")) if self.anchor else [piece]
        return any(
            all(word in near for word in self.words) and self.fills(near)
            for part in parts
            for near in around(self.words[0], folded(part), self.reach)
        )

    def fills(self, text: str) -> bool:
        """Whether enough of its words stand together, as a line break or a link may part the others."""
        letters, grams = unspaced(search_key(TAGS.sub("", text))), runs_of(self.letters, GRAM)
        return sum(each in letters for each in grams) >= NEAR_COPY_SHARE * len(grams)


def around(word: str, text: str, reach: int) -> Iterator[str]:
    """Stretches of the text, one of which has each use of the word with `reach` characters on either side."""
    start = 0
    while (place := text.find(word, start)) >= 0:
        start = place + reach
        yield text[max(place - reach, 0) : start + reach]


class FileSearch:
    def __init__(self, sentences: Iterable[str]) -> None:
        """One of a few letters is anyone's phrase."""
        self.sought = [each for each in map(Sought, sentences) if len(each.letters) >= MIN_UNSPACED]

    def may_be_in(self, path: Path) -> bool:
        if not self.sought:
            return False
        try:
            return self.is_in_archive(path) if is_zipfile(path) else self.is_in_text(path)
        except Exception:  # whatever keeps it from being searched
            return True

    def is_in_archive(self, path: Path) -> bool:
        """A workbook is one too."""
        with ZipFile(path) as archive, scratch_folder(settings.DATA_DIR, "search") as scratch:
            members = [each for each in archive.infolist() if not (each.is_dir() or is_media(each.filename))]
            most = max(RATIO_HOLDS_FROM, HIGHEST_RATIO * path.stat().st_size)
            if sum(each.file_size for each in members) > most:
                return True
            for member in members:
                if self.is_in_text(unpacked := Path(archive.extract(member, scratch))):
                    return True
                unpacked.unlink()
        return False

    def is_in_text(self, path: Path) -> bool:
        file, before = UserFile(path), ""
        if not file.encoding.startswith("utf"):
            return True
        for piece in file.pieces():
            text, before = before + piece, piece[-OVERLAP:]
            if "\0" in text or any(each.is_in(text) for each in self.sought):
                return True
        return False


def is_media(name: str) -> bool:
    return (mimetypes.guess_file_type(name)[0] or "").startswith(MEDIA)
