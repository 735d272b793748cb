"""The order in which a large corpus is stored.

Sentences are indexed by a hash. In the files' order each batch would rewrite most of that index, so the time
would grow with the square of the corpus. Grouped by ranges of the hash, a batch rewrites only one range.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile

import msgspec

from annotation.corpus.mining import Candidate

FINDS_PER_GROUP = 125_000
MAX_GROUPS = 100  # each is an open file


def regrouped(finds: Iterable[Candidate], expected: int, scratch: Path) -> Iterator[Candidate]:
    """Copies share a group, and a group keeps its order, so the first to give a sentence is still first."""
    count = min(expected // FINDS_PER_GROUP, MAX_GROUPS)
    if count < 2:
        yield from finds
        return
    with ExitStack() as stack:
        groups = [stack.enter_context(TemporaryFile(dir=scratch)) for _ in range(count)]
        for position, find in enumerate(finds):
            find.position = position
            groups[find.fingerprint % 2**64 * count // 2**64].write(msgspec.json.encode(find) + b"\n")
        for group in groups:
            group.seek(0)
            yield from map(msgspec.json.Decoder(Candidate).decode, group)
            group.close()
