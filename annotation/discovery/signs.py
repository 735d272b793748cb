"""The signs that a nominee is slang, or is not. Its score is their weighted sum."""

import re
from collections.abc import Mapping
from math import log, prod, sqrt
from typing import NamedTuple

from annotation.discovery.background import UNLISTED
from annotation.discovery.counting import Counts
from annotation.discovery.words import EMOJI, Case
from slangq.languages.letters import UNSPACED_LETTER

type Signs = dict[str, float]


class Sign(NamedTuple):
    weight: float
    reason: str = ""  # for curators, where the sign moves a candidate by enough


SIGNS = {
    "keyness": Sign(0.7, "far commoner here than in the language at large"),
    "documents": Sign(0.25, "in many documents"),
    "few": Sign(-2),
    "burst": Sign(-0.5),
    "habit": Sign(-2, "mostly a few people’s habit"),
    "repeats": Sign(-2.5, "often in the same wording, as from a bot or a template"),
    "name": Sign(-5.5, "capitalised like a name"),
    "capitalised": Sign(-1.5),
    "number": Sign(-2.75, "a number or a measure"),
    "platform": Sign(-7, "talk about the site itself"),
    "elsewhere": Sign(-0.6, "about as common in the reference text"),
    "common": Sign(-0.7, "a common word"),
    "dictionary": Sign(-1.25, "in the dictionary, so perhaps just a topic"),
    "uncommon": Sign(1.25, "an uncommon word"),
    "abbreviation": Sign(1.75, "written like an abbreviation"),
    "any_case": Sign(1, "typed both in capitals and without"),
    "well_known": Sign(-0.6, "an abbreviation that is known everywhere"),
    "institution": Sign(-3.5, "always in capitals and known outside, like an institution"),
    "slip": Sign(-3, "one letter from a far commoner word"),
    "fragment": Sign(-3, "a lone letter or a contraction"),
    "long": Sign(-3),
    "emoji": Sign(0),
    "phrase": Sign(0),
    "loose": Sign(-0.6, "its words are mostly used apart"),
    "chance": Sign(-0.3, "its words may meet by chance"),
    "split": Sign(-0.3),
    "bound": Sign(0.5, "its parts meet far more often than by chance"),
    "particle": Sign(-0.5, "it starts or ends with a particle"),
    "listed": Sign(-0.4, "in the language’s word list"),
    "informal": Sign(1, "sounds informal"),
    "own_sense": Sign(1.5, "used in another sense than in the reference text"),
}
MIN_EFFECT_OF_A_REASON = 0.9

# What people write about the site that they are on, in any community and often in any language.
PLATFORM_WORDS = {
    *("ama", "iama", "til", "tl", "tldr", "psa", "nsfw", "oc", "edit", "edit2", "update", "spoiler"),
    *("reddit", "redditor", "redditors", "subreddit", "subreddits", "snoo", "karma", "upvote", "downvote"),
    *(
        "mods",
        "moderator",
        "sidebar",
        "post",
        "repost",
        "crosspost",
        "xpost",
        "thread",
        "throwaway",
        "meetup",
    ),
    *("link", "pic", "gif", "imgur", "fb", "retweet", "com", "amp", "quot"),
}
CONTRACTION = re.compile(r"'(?:s|d|m|t|ll|re|ve)$")
LONGEST_ABBREVIATION, USUAL_LENGTH = 7, 5
# Shares of all words in the language.
RARE, COMMON, PARTICLE = 1e-6, 1e-5, 1e-3
# Beyond these, more says nothing more. All but the first are logarithms.
MAX_DOCUMENTS, MAX_KEYNESS, MAX_BOND, MAX_RARITY, MAX_FAME = 300, 7, 10, 1.5, 4


def score_of(signs: Mapping[str, float]) -> float:
    return sum(SIGNS[name].weight * value for name, value in signs.items())


def reasons_for(signs: Mapping[str, float]) -> tuple[list[str], list[str]]:
    """What moved it up and what moved it down, the weightiest first."""
    effects = {SIGNS[name].reason: SIGNS[name].weight * value for name, value in signs.items()}
    telling = sorted(
        (reason for reason, effect in effects.items() if reason and abs(effect) >= MIN_EFFECT_OF_A_REASON),
        key=lambda reason: -abs(effects[reason]),
    )
    return [each for each in telling if effects[each] > 0], [each for each in telling if effects[each] < 0]


def log_above(value: float, floor: float) -> float:
    return max(log(value / floor), 0)


class Weigher:
    """Nominees go by their places in `counts.nominees.listed`."""

    def __init__(self, counts: Counts, reference: Counts | None) -> None:
        self.counts, self.reference = counts, reference
        self.listed, self.background = counts.nominees.listed, counts.nominees.background
        words = enumerate(self.listed[: counts.nominees.first_phrase])
        self.places = {form: place for place, nominee in words for form in nominee.forms}

    def rate(self, place: int) -> float:
        return int(self.counts.uses[place]) / self.counts.words

    def general_rate(self, place: int) -> float:
        return sum(map(self.background.frequency, self.listed[place].forms))

    def keyness(self, place: int, general_rate: float) -> float:
        return min(max(log(self.rate(place) / general_rate), -1), MAX_KEYNESS)

    def case_share(self, place: int, case: Case) -> float:
        cases = self.counts.cases[place].tolist()
        return (cases[case] + 0.25 * (case == Case.TITLE)) / (sum(cases) + 0.5)

    def signs(self, place: int) -> Signs:
        counts, nominee = self.counts, self.listed[place]
        documents = int(counts.documents[place])
        spread = int(counts.authors[place]) / int(counts.documents_of_authors[place])
        signs = {
            "documents": log(min(documents * spread, MAX_DOCUMENTS)),
            "few": 1 / sqrt(documents),
            "burst": log(int(counts.uses[place]) / documents),
            # Everyone repeats themselves a little.
            "habit": log_above(1 / spread, 2),
            "name": self.case_share(place, Case.TITLE) ** 2,
            "capitalised": self.case_share(place, Case.TITLE),
            "number": sum(word[0].isdigit() for word in nominee.words),
            "platform": float(not PLATFORM_WORDS.isdisjoint([*nominee.words, *nominee.forms])),
            "elsewhere": self.shared_with_reference(place),
        }
        if not nominee.words[1:]:
            signs |= self.word_signs(place)
        else:
            signs |= self.phrase_signs(place) if " " in nominee.term else self.split_signs(place)
        return {name: round(value, 3) for name, value in signs.items() if value}

    def shared_with_reference(self, place: int) -> float:
        """0 where it is twenty times as common here, or too rare to tell; 3 where it is no commoner."""
        if not self.reference:
            return 0
        expected = self.rate(place) * self.reference.words
        return min(log_above(20 * int(self.reference.uses[place]) / (expected + 1) + 1e-9, 1), 5)

    def word_signs(self, place: int) -> Signs:
        (word,), general = self.listed[place].words, self.general_rate(place)
        signs = {"keyness": self.keyness(place, general), "common": log_above(general, COMMON)}
        if EMOJI.match(word):
            return signs | {"emoji": 1, "name": 0, "capitalised": 0}
        capitals = self.case_share(place, Case.CAPITALS)
        is_letter = len(word) == 1 and not UNSPACED_LETTER.match(word)
        abbreviation = capitals * (len(word) <= LONGEST_ABBREVIATION)
        dictionary = self.background.is_in_dictionary(word) * (1 - capitals)
        in_lower_case, in_title_case, in_capitals = self.counts.cases[place].tolist()
        # People tire of the shift key for their own jargon, and not for a party or a broadcaster.
        is_always_in_capitals = not (in_lower_case or in_title_case)
        fame = min(log_above(general, UNLISTED) / MAX_FAME, 1)
        # The dictionary has old slang, which is rarer than most words for topics. A segmenter's has little.
        may_be_old_slang = in_lower_case and self.background.is_listed and not UNSPACED_LETTER.match(word)
        rarity = min(log_above(COMMON, general), MAX_RARITY) if may_be_old_slang else 0
        return signs | {
            "abbreviation": abbreviation,
            "any_case": float(bool(in_lower_case and in_capitals and not dictionary)),
            "institution": abbreviation * is_always_in_capitals * fame,
            "well_known": capitals * log_above(general, RARE),
            "dictionary": dictionary,
            "uncommon": dictionary * rarity,
            "slip": self.background.is_slip(word) * (1 - capitals),
            "fragment": float(is_letter or bool(CONTRACTION.search(word))),
            "long": log_above(len(word), USUAL_LENGTH),
        }

    def phrase_signs(self, place: int) -> Signs:
        words, general = self.parts_of(place)
        bond = log(self.rate(place) / prod(map(self.rate, words))) / (len(words) - 1)
        return {
            "phrase": 1,
            "keyness": self.keyness(place, min(general)),  # no phrase is commoner than its rarest word
            "loose": log(min(map(self.rate, words)) / self.rate(place)),
            "common": log_above(max(general[0], general[-1]), COMMON),
            "dictionary": float(all(map(self.background.is_in_dictionary, self.listed[place].words))),
            "chance": max(8 - bond, 0),
        }

    def split_signs(self, place: int) -> Signs:
        """Of what may be one new word, which the segmenter has cut apart."""
        words, general = self.parts_of(place)
        return {
            "split": 1,
            "bound": min(log(self.rate(place) / prod(general)) / (len(words) - 1), MAX_BOND),
            "loose": log(min(map(self.rate, words)) / self.rate(place)),
            "particle": log_above(max(general[0], general[-1]), PARTICLE),
            "listed": log(self.background.listed_frequency(self.listed[place].term) / UNLISTED),
        }

    def parts_of(self, place: int) -> tuple[list[int], list[float]]:
        """A phrase's words, and how common each is in the language."""
        words = [self.places[word] for word in self.listed[place].words]
        return words, list(map(self.general_rate, words))
