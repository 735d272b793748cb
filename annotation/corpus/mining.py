"""From documents to the sentences that hold a term. Nothing here writes to the database."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heappush, heappushpop
from typing import Any

import msgspec

from annotation.corpus.options import MiningOptions
from annotation.corpus.readers.base import Batch, Document
from annotation.corpus.readers.records import community_of
from annotation.corpus.summaries import Counts, MonthTally, Tally, add_counts
from annotation.rules.matching import Matcher, Span, spans_by_term
from annotation.rules.quoting import search_key
from annotation.rules.sentences import Match, Passage, passages
from annotation.rules.text import digest, fingerprint

# In characters. It holds for texts that stay whole too, and for runs of letters that count as one word.
LONGEST_TEXT = 5000


class Candidate(msgspec.Struct, array_like=True, gc=False):
    """A sentence on its way to being stored, with the spans of each term, by its key."""

    text: str
    spans: dict[str, list[Span]]
    before: str = ""
    after: str = ""
    given_by: int = 0  # the id of its import
    month: str = ""
    community: str = ""
    columns: dict[str, str] | None = None
    digest: int = 0
    fingerprint: int = 0
    search_key: str = ""
    position: int | None = None

    def __post_init__(self) -> None:
        """Worked out once, by the core that found it, as storing has only one."""
        if not self.digest:
            self.digest, self.fingerprint = digest(self.text), fingerprint(self.text)
            self.search_key = search_key(self.text)

    def setting(self) -> tuple[str, str, str, str, str | None]:
        """The fields of `Setting`, as the database takes them."""
        columns = msgspec.json.encode(self.columns).decode() if self.columns else None
        return self.before, self.after, self.month, self.community, columns


class TermCap:
    """For each term, the `cap` sentences whose seeded hashes are highest.

    That is a uniform sample whatever the order of the corpus, and it needs only the hashes in memory.
    """

    def __init__(self, cap: int, seed: int) -> None:
        self.cap, self.seed = cap, seed
        self.heaps: dict[str, list[int]] = defaultdict(list)
        self.held: dict[int, int] = {}  # the file that last gave each, by rank

    def rank(self, term: str, text: str) -> int:
        return digest(f"{self.seed} {term} {text}")

    def offer(self, term: str, text: str, file: int) -> bool:
        """Whether the sentence is in the sample, and new to this file. A later one may yet push it out."""
        heap, rank = self.heaps[term], self.rank(term, text)
        if (len(heap) == self.cap and rank < heap[0]) or self.held.get(rank) == file:
            return False
        if rank not in self.held:
            if len(heap) == self.cap:
                self.held.pop(heappushpop(heap, rank), None)
            else:
                heappush(heap, rank)
        self.held[rank] = file
        return True

    def holds(self, term: str, text: str) -> bool:
        return self.rank(term, text) in self.held


class Miner:
    def __init__(self, matcher: Matcher[str], options: MiningOptions) -> None:
        self.matcher, self.options = matcher, options
        self.sample = TermCap(options.cap, options.seed) if options.cap else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Miner, (self.matcher, self.options)

    def spool(self, batch: Batch, given_by: int) -> tuple[bytes, Counts]:
        finds, counts = self.mine(batch, given_by)
        return msgspec.json.encode(finds) + b"\n", counts

    def mine(self, batch: Batch, given_by: int = 0) -> tuple[list[Candidate], Counts]:
        finds, tallies = [], self.count_words(batch.documents)
        options, is_whole = self.options, batch.is_whole or self.options.whole
        word_count = self.matcher.language.word_count
        for document, cleaned, matches in self.with_terms(batch):
            tally = tallies[document.community.lower() if options.subreddits else ""]
            found, occurrences = tally.found, dict[str, int]()
            for text, spans, before, after in self.passages(cleaned, matches, is_whole):
                for term, each in spans.items():
                    found[term] = found.get(term, 0) + 1
                    occurrences[term] = occurrences.get(term, 0) + len(each)
                fits = is_whole or options.shortest <= word_count(text) <= options.longest
                if not fits or len(text) > LONGEST_TEXT:
                    add_counts(tally.wrong_length, dict.fromkeys(spans, 1))
                    continue
                if self.sample:
                    spans = {
                        term: each for term, each in spans.items() if self.sample.offer(term, text, given_by)
                    }
                if spans:
                    # A subreddit that was asked for keeps its name for the counts, even a user's page.
                    community = community_of(document.community) if options.subreddits else document.community
                    about = document.month, community, document.columns
                    finds.append(Candidate(text, spans, before, after, given_by, *about))
            tally.months[document.month].add_document(occurrences)
        left_out, date_faults = dict(batch.left_out), dict(batch.date_faults)
        return finds, Counts(
            documents=batch.read, left_out=left_out, date_faults=date_faults, tallies=tallies
        )

    def count_words(self, documents: list[Document]) -> dict[str, Tally]:
        """By month, and by subreddit where only some are wanted."""
        parts: dict[str, list[Document]] = defaultdict(
            list, {} if self.options.subreddits else {"": documents}
        )
        for each in documents if self.options.subreddits else []:
            parts[each.community.lower()].append(each)
        tallies = {}
        for subreddit, own in parts.items():
            by_month = defaultdict(list)
            for each in own:
                by_month[each.month].append(each.text)
            count = self.matcher.language.total_words
            tallies[subreddit] = Tally(
                months={
                    month: MonthTally(len(texts), count("\n".join(texts)))
                    for month, texts in by_month.items()
                }
            )
        return tallies

    def with_terms(self, batch: Batch) -> list[tuple[Document, str, list[Match]]]:
        """Each step runs over the whole batch, which keeps its tables in the processor's cache."""
        screened = self.matcher.screen([each.text for each in batch.documents])
        documents = [batch.documents[index] for index in screened]
        texts = [batch.clean(each.text) for each in documents]
        matched = zip(documents, texts, map(self.matcher.matches, texts), strict=True)
        return [(document, text, matches) for document, text, matches in matched if matches]

    def passages(self, text: str, matches: list[Match], is_whole: bool) -> Iterable[Passage]:
        if is_whole:
            return [(text, spans_by_term(matches), "", "")]
        return passages(text, matches, self.options.longest, self.matcher.language)
