"""When two spellings are one term, and two sentences are copies."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b

APOSTROPHES = str.maketrans("‘’ʼ", "'''")
GAPS = re.compile(r"[\s\-‐‑–]+")
# Marks are kept: in Indic scripts they are the vowels.
NOT_WORDS = re.compile(r"[\s!-/:-@\[-`{-~¡«»¿\u00ad\u200b-\u2027\u2060\ufeff]+")
ASCII_WORDS = "".join(
    " " if NOT_WORDS.match(chr(n)) else chr(n).lower() for n in range(128)
).encode() + bytes(128)


def term_key(spelling: str) -> str:
    """Letter case does not tell terms apart, nor does a hyphen for a space."""
    if spelling.isascii():  # the same result in a quarter of the time
        return " ".join(spelling.lower().replace("-", " ").split())
    folded = unicodedata.normalize("NFKC", spelling).casefold().translate(APOSTROPHES)
    return GAPS.sub(" ", folded).strip()


key_of = lru_cache(maxsize=50_000)(term_key)


def digest(text: str) -> int:
    """64 bits that fit a signed database integer."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def fingerprint(sentence: str) -> int:
    """The same for copies: sentences that differ only in letter case, spacing or punctuation."""
    if sentence.isascii():  # the same result in half the time
        return digest(" ".join(sentence.encode().translate(ASCII_WORDS).decode().split()))
    return digest(NOT_WORDS.sub(" ", unicodedata.normalize("NFKC", sentence).casefold()).strip())
