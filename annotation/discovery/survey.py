"""The first reading of the files: their text is cleaned and packed.

Other processes import this, so it uses no models.
"""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any, ClassVar
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from annotation.corpus.mining import Miner
from annotation.corpus.options import MiningOptions
from annotation.corpus.readers.base import Batch, Document
from annotation.corpus.readers.reddit import ELSEWHERE, subreddit_key
from annotation.corpus.summaries import Counts
from annotation.discovery.documents import CleanDocument, packed, texts_in
from annotation.discovery.pieces import PieceCounts, count_pieces
from annotation.discovery.user_names import marks_of_mentions, name_mark
from annotation.rules.matching import Matcher
from annotation.rules.quoting import holds_any
from slangq.languages.language import Language

SAMPLE_CHARACTERS = 16_000_000
# A word that this much of a corpus lacks would be too rare to be nominated.
SURVEYED_CHARACTERS = 128_000_000
TAKEN_DOWN = "taken down"


class ReadingWithAuthors(MiningOptions):
    counts_authors: ClassVar[bool] = True


def checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


@dataclass
class SurveyedPart:
    file: int
    is_whole: bool
    content: bytes
    authors: NDArray[np.uint32]  # for each document. They stay in memory
    has_authors: bool
    mentions: NDArray[np.uint32]  # of the user names in the text. They stay in memory too
    characters: int
    reference: list[str]  # not yet cleaned, as only a sample of them is wanted
    clean: Callable[[str], str]


class Surveyor(Miner):
    """Takes the miner's place in the reading of files. With `is_reference`, all of their text is that."""

    def __init__(
        self,
        matcher: Matcher[str],
        options: MiningOptions,
        wanted: list[str],
        withdrawn: set[int],
        is_reference: bool = False,
    ) -> None:
        super().__init__(matcher, options)
        self.wanted, self.withdrawn, self.is_reference = wanted, withdrawn, is_reference

    def __reduce__(self) -> tuple[Any, ...]:
        return Surveyor, (self.matcher, self.options, self.wanted, self.withdrawn, self.is_reference)

    def spool(self, batch: Batch, given_by: int) -> tuple[bytes, Counts]:
        own, others = self.own_and_others(batch.documents)
        mentions = marks_of_mentions(each.text for each in own)
        for each in own:
            each.text = batch.clean(each.text)
        kept = [each for each in own if not holds_any(each.text, self.withdrawn)] if self.withdrawn else own
        part = SurveyedPart(
            given_by,
            batch.is_whole,
            packed([CleanDocument(each.text, each.month, each.community, each.columns) for each in kept]),
            # Where authors are unknown, copies of a text at least count as one.
            np.array(
                [checksum(each.text) if each.author is None else name_mark(each.author) for each in kept],
                np.uint32,
            ),
            any(each.author is not None for each in kept),
            mentions,
            sum(len(each.text) for each in kept),
            [each.text for each in others],
            batch.clean,
        )
        left_out = batch.left_out + Counter({ELSEWHERE: len(others), TAKEN_DOWN: len(own) - len(kept)})
        return pickle.dumps(part), Counts(
            documents=batch.read, left_out=dict(left_out), date_faults=dict(batch.date_faults)
        )

    def own_and_others(self, documents: list[Document]) -> tuple[list[Document], list[Document]]:
        if self.is_reference:
            return [], documents
        if not (wanted := set(map(subreddit_key, self.wanted))):
            return documents, []
        own = [each for each in documents if each.community.lower() in wanted]
        return own, [each for each in documents if each.community.lower() not in wanted]


def parts_in(spooled: bytes) -> Iterator[SurveyedPart]:
    stream = BytesIO(spooled)
    while stream.tell() < len(spooled):
        yield pickle.load(stream)


@dataclass
class Sample:
    """The texts with the lowest checksums: a uniform sample of bounded size, whatever their order."""

    texts: dict[int, str] = field(default_factory=dict)
    size: int = 0
    below: int = 2**32

    def add(self, texts: Iterable[str], clean: Callable[[str], str] = str) -> None:
        for text in texts:
            if (mark := checksum(text)) < self.below and mark not in self.texts:
                self.texts[mark] = clean(text)
                self.size += len(self.texts[mark])
        while self.size > SAMPLE_CHARACTERS:
            self.below = self.below * 3 // 4
            self.texts = {mark: text for mark, text in self.texts.items() if mark < self.below}
            self.size = sum(map(len, self.texts.values()))

    def in_order(self) -> list[str]:
        return [self.texts[mark] for mark in sorted(self.texts)]


@dataclass
class PartPlace:
    file: int
    is_whole: bool
    name: str  # of its file in the survey's folder


@dataclass
class Survey:
    """All the parts together. Their text waits in `folder`."""

    folder: Path
    language: Language
    parts: list[PartPlace] = field(default_factory=list)
    authors: list[NDArray[np.uint32]] = field(default_factory=list)
    has_authors: bool = False
    names: list[NDArray[np.uint32]] = field(default_factory=list)  # of authors, and of those mentioned
    characters: int = 0
    reference: Sample = field(default_factory=Sample)

    def add(self, part: SurveyedPart) -> None:
        self.reference.add(part.reference, part.clean)
        if not len(part.authors):
            return
        self.parts.append(PartPlace(part.file, part.is_whole, str(len(self.parts))))
        (self.folder / self.parts[-1].name).write_bytes(part.content)
        self.authors.append(part.authors)
        self.has_authors |= part.has_authors
        self.names += [part.mentions, part.authors] if part.has_authors else [part.mentions]
        self.characters += part.characters

    def first_count(self) -> tuple[PieceCounts, Sample]:
        """Of the whole text or, if that is long, of parts at even intervals."""
        pieces, sample = PieceCounts(), Sample()
        for part in range(0, len(self.parts), self.characters // SURVEYED_CHARACTERS + 1):
            sample.add(texts := self.texts_of(part))
            pieces.add(count_pieces(texts, self.language))
        return pieces, sample

    def texts_of(self, part: int) -> list[str]:
        return texts_in((self.folder / self.parts[part].name).read_bytes())
