"""The sentences that show a nominee in use."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from annotation.discovery.counting import Counts
from annotation.rules.matching import Matcher, Span
from annotation.rules.quoting import runs_of, search_key, unspaced
from annotation.rules.sentences import passages

LONGEST_SENTENCE, SHORTEST_SENTENCE = 30, 5  # in words; others are shown only for want of better
MAX_CHARACTERS = 600
CONTEXT_LETTERS, GRAM = 12, 4


class Use(NamedTuple):
    text: str
    spans: list[Span]
    part: int
    is_entry: bool = False  # it is a line to itself among others, as in a list or a signature


def uses_of(
    places: Sequence[int], counts: Counts, texts_of: Callable[[int], Sequence[str]], most: int
) -> dict[int, list[Use]]:
    """For each of these nominees, a sentence by each of up to `most` authors."""
    listed, language = counts.nominees.listed, counts.nominees.background.language
    matcher = Matcher({place: [listed[place].term, *listed[place].forms] for place in places}, language)
    wanted: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place in places:
        for part, document in counts.places_of(place)[:most]:
            wanted[part][document].append(place)
    found: dict[int, list[Use]] = {place: [] for place in places}
    for part in sorted(wanted):
        texts = texts_of(part)
        for document, sought in wanted[part].items():
            text = texts[document]
            spans = matcher.find_nested(text)
            matches = sorted((*spans[place][0], place) for place in sought if place in spans)
            for sentence, held, _, _ in passages(text, matches, LONGEST_SENTENCE, language):
                for place, own in held.items() if len(sentence) <= MAX_CHARACTERS else []:
                    is_entry = own == [(0, len(sentence))] and "\n" in text
                    found[place].append(Use(sentence, own, part, is_entry))
    return found


def repeated_share(uses: Sequence[Use]) -> float:
    """The share that stand in the same words as another, as in a bot's notice or a weekly template."""

    def context(use: Use) -> tuple[str, str]:
        start, end = use.spans[0]
        before, after = (letters_of(side) for side in (use.text[:start], use.text[end:]))
        return before[-CONTEXT_LETTERS:], after[:CONTEXT_LETTERS]

    return (len(uses) - len(set(map(context, uses)))) / (len(uses) - 1) if uses[1:] else 0


def letters_of(text: str) -> str:
    return "".join(each for each in unspaced(search_key(text)) if not each.isdigit())


def varied(uses: Sequence[Use], most: int, word_count: Callable[[str], int]) -> list[Use]:
    """Each next one is the least like those before it. Copies are left out."""
    distinct = {search_key(use.text): use for use in uses}
    left = {key: runs_of(unspaced(key), GRAM) for key in distinct}
    chosen, seen = list[Use](), set[str]()

    def drawback(key: str) -> float:
        is_awkward = not SHORTEST_SENTENCE <= word_count(distinct[key].text) <= LONGEST_SENTENCE
        return len(left[key] & seen) / (len(left[key]) + 1) + 0.5 * is_awkward

    while left and len(chosen) < most:
        chosen.append(distinct[best := min(left, key=drawback)])
        seen |= left.pop(best)
    return chosen
