"""The options of a question on which definition fits, for runs and for exported tasks alike."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from annotation.rules.text import key_of

OPTIONS = 4
NOT_SLANG = "Its ordinary meaning, which is not slang"
MAX_DRAWS = 10 * OPTIONS


class SenseChoices:
    def __init__(self, senses: Iterable[tuple[str, str, Iterable[str]]]) -> None:
        """Each slang sense's term, its definition, and the terms that are its synonyms."""
        self.definitions: dict[str, list[str]] = defaultdict(list)
        self.kin: dict[str, set[str]] = defaultdict(set)
        for term, definition, synonyms in senses:
            key = key_of(term)
            if definition and definition not in self.definitions[key]:
                self.definitions[key].append(definition)
            for synonym in map(key_of, synonyms):
                self.kin[key].add(synonym)
                self.kin[synonym].add(key)
        self.pool = sorted((key, each) for key, own in self.definitions.items() for each in own)

    def of(self, term: str) -> list[str]:
        return sorted(self.definitions.get(key_of(term), []))

    def drawn(self, chance: random.Random) -> Iterable[tuple[str, str]]:
        """All of a small pool. Of a large one only as many as are taken, which is usually two."""
        if len(self.pool) <= MAX_DRAWS:
            return chance.sample(self.pool, len(self.pool))
        return (chance.choice(self.pool) for _ in range(MAX_DRAWS))

    def options(self, term: str, right: Sequence[str], seed: int) -> list[str]:
        """One that is `right`, the term's other senses, other terms' to make up four, and "not slang".

        They are shuffled, and as many whichever is right, so that only the sentence tells.
        """
        chance, key, own = random.Random(seed), key_of(term), self.of(term)
        chance.shuffle(own)
        options = list(dict.fromkeys([NOT_SLANG, right[0], *own]))[:OPTIONS]
        for other, definition in self.drawn(chance):
            if len(options) == OPTIONS:
                break
            if definition not in options and other not in self.kin.get(key, ()):
                options.append(definition)
        chance.shuffle(options)
        return options
