"""Whether a file that waits to be read may hold a sentence that is being taken down.

Its format is not parsed, so the sentence's words are sought in order, with room for markup between them.
A file that cannot be read as Unicode text, such as Parquet, is taken to hold it.
"""

import html
import mimetypes
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from django.conf import settings

from annotation.rules.quoting import ANY_MASK, MIN_UNSPACED
from annotation.rules.text import NOT_WORDS
from slangq.hosting.scratch import scratch_folder
from slangq.tables.files import HIGHEST_RATIO, RATIO_HOLDS_FROM, UserFile

MAX_GAP = 200  # characters between two words, for a link or a subtitle's times
SHORTEST_WORD = 3
OVERLAP = 50_000  # characters of one piece of a file that are searched again with the next
MEDIA = ("image/", "audio/", "video/")


def folded(text: str) -> str:
    """Without the escapes of JSON and XML, letter case or line breaks."""
    if "\\u" in text:
        text = text.encode("raw_unicode_escape").decode("raw_unicode_escape", "ignore")
    return unicodedata.normalize("NFKC", html.unescape(text)).casefold().replace("\n", "")


def words_of(sentence: str) -> list[str]:
    """None of a sentence so short that it is anyone's phrase."""
    # Emoji are left out, as JSON writes each as two escapes.
    spaced = re.sub("[\U00010000-\U0010ffff\u3001-\u3003\n]", " ", ANY_MASK.sub(" ", sentence))
    words = NOT_WORDS.split(folded(spaced))
    if sum(map(len, words)) < MIN_UNSPACED:
        return []
    return [each for each in words if len(each) >= SHORTEST_WORD] or list(filter(None, words))


class FileSearch:
    def __init__(self, sentences: Iterable[str]) -> None:
        self.sought = [
            (words, re.compile(re.escape(words[0]) + "".join(map(after_a_gap, words[1:]))))
            for words in map(words_of, sentences)
            if words
        ]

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
            text, before = folded(before + piece), piece[-OVERLAP:]
            if "\0" in text or any(
                all(word in text for word in words) and in_order.search(text)
                for words, in_order in self.sought
            ):
                return True
        return False


def after_a_gap(word: str) -> str:
    return f"(?>.{{0,{MAX_GAP}}}?{re.escape(word)})"


def is_media(name: str) -> bool:
    return (mimetypes.guess_file_type(name)[0] or "").startswith(MEDIA)
