"""The rules by which C4 and Gopher drop text from pretraining data. Each is true of a text that it drops."""

import re
import string
from collections.abc import Callable
from statistics import median

FINAL_MARKS = (".", "!", "?", '"', "”")
STOP_WORDS = {"the", "be", "to", "of", "and", "that", "have", "with"}
SYMBOLS = re.compile(r"#|\.\.\.|…")
WORDS = re.compile(r"\w+")

Rule = Callable[[str], bool]


def lacks_final_punctuation(text: str) -> bool:
    return not text.rstrip().endswith(FINAL_MARKS)


def is_under_three_words(text: str) -> bool:
    return len(text.split()) < 3


def has_braces(text: str) -> bool:
    return "{" in text or "}" in text


def has_odd_word_length(text: str) -> bool:
    return not 3 <= median(map(len, text.split() or [""])) <= 10


def has_many_symbols(text: str) -> bool:
    return len(SYMBOLS.findall(text)) > len(text.split()) / 10


def has_few_letters(text: str) -> bool:
    words = text.split()
    return 5 * sum(any(map(str.isalpha, word)) for word in words) < 4 * len(words)


def has_few_stop_words(text: str) -> bool:
    return len(STOP_WORDS & {word.strip(string.punctuation + "“”‘’…") for word in text.lower().split()}) < 2


def is_under_fifty_words(text: str) -> bool:
    return len(text.split()) < 50


def blocking(entries: str) -> Rule:
    """The rule for a list of words and phrases between commas or line breaks. They match as whole words."""

    def words(text: str) -> tuple[str, ...]:
        return tuple(WORDS.findall(text.casefold()))

    phrases = {words(entry) for entry in re.split(r"[,\r\n]", entries)} - {()}
    lengths = set(map(len, phrases))

    def is_blocked(text: str) -> bool:
        own = words(text)
        return any(own[start : start + n] in phrases for n in lengths for start in range(len(own)))

    return is_blocked
