"""Discovery against communities' own glossaries, beside log-likelihood keyness; and its speed beside mining.

It needs SLANGQ_TEST_DATA. `python -m benchmarks.discovery ranking` or `speed` runs one part.
"""

import csv
import gzip
import json
import os
import re
import sys
from collections import Counter, defaultdict
from io import StringIO
from math import log
from pathlib import Path
from statistics import fmean

from django.core.management import call_command
from wordfreq import word_frequency

from annotation.rules.text import term_key
from benchmarks.frame import command, table
from benchmarks.mining import DUMP_BYTES, real_lexicon, repeated_dump
from slangq.tables import Column, read_table

RANKED, MIN_DOCUMENTS = 1000, 3
WORDS = re.compile(r"\w+(?:'\w+)*")
READ_BY_EYE = {"rupaulsdragrace": "en", "australia": "en", "mexico": "es"}


def posts(path):
    with gzip.open(path, "rt") as file:
        return [f"{row['title']}\n{row['selftext']}" for row in csv.DictReader(file)]


def average_precision(ranking, relevant):
    places = [place for place, term in enumerate(ranking[:RANKED], 1) if term in relevant]
    return sum(hits / place for hits, place in enumerate(places, 1)) / len(relevant)


def in_use(entries, texts):
    """The glossaries are years newer than the posts."""
    patterns = {each: re.compile(rf"(?<!\w){re.escape(each)}(?!\w)") for each in entries if each}
    return {
        each
        for each, pattern in patterns.items()
        if sum(each in text and bool(pattern.search(text)) for text in texts) >= MIN_DOCUMENTS
    }


def by_keyness(texts, others, other_total):
    """Dunning's log-likelihood, over the words that are used often enough."""
    own = Counter(word for text in texts for word in WORDS.findall(text))
    total = own.total()

    def keyness(word):
        here, there = own[word], others(word)
        rate = (here + there) / (total + other_total)
        ratio = here * log(here / total / rate) + (there and there * log(there / other_total / rate))
        return ratio if here / total > rate else -ratio

    return sorted((word for word in own if own[word] >= MIN_DOCUMENTS), key=keyness, reverse=True)


def discovered(path, language="en"):
    name = path.name.partition(".")[0]
    call_command("collection", "create", name, "--language", language, stdout=StringIO())
    arguments, out = [str(path), "--collection", name, "--limit", str(RANKED), "--json"], StringIO()
    call_command("lexicon", "discover", *arguments, stdout=out)
    return [json.loads(line)["term"] for line in out.getvalue().splitlines()]


def ranking(data):
    folder, glossaries = data / "discovery", defaultdict(set)
    for row in read_table(folder / "glossaries.csv", [Column("subreddit"), Column("term")]):
        glossaries[row["subreddit"]].add(term_key(row["term"]))
    texts = {path.name.partition(".")[0]: list(map(term_key, posts(path))) for path in folder.glob("*.gz")}
    counts = {name: Counter(WORDS.findall(" ".join(texts[name]))) for name in texts}
    rows = {}
    for name in sorted(glossaries):
        relevant = in_use(glossaries[name], texts[name])
        others = sum((counts[each] for each in counts if each != name), Counter())
        ours = list(map(term_key, discovered(folder / f"{name}.csv.gz")))
        rankings = [
            ours,
            by_keyness(texts[name], others.__getitem__, others.total()),
            by_keyness(texts[name], lambda word: word_frequency(word, "en") * 1e9, 1e9),
        ]
        words = set(filter(WORDS.fullmatch, relevant))
        rows[name] = [
            *(average_precision(each, relevant) for each in rankings),
            *(average_precision(list(filter(WORDS.fullmatch, each)), words) for each in rankings),
        ]
    names = sorted(rows)
    for label, some in {"Tuned on": names[::2], "Held out": names[1::2], "All": names}.items():
        rows[f"**{label}**"] = list(map(fmean, zip(*(rows[name] for name in some), strict=True)))
    header = ["slangq", "Keyness, other communities", "Keyness, wordfreq"]
    table(
        "Average precision against the glossaries",
        ["", *header, *(f"Single words: {each}" for each in header)],
        [[name, *row] for name, row in rows.items()],
    )
    for name, language in READ_BY_EYE.items():
        print(f"\n{name}: {', '.join(discovered(folder / f'{name}.csv.gz', language)[:50])}")
    cheer = data / "languages/cheer.csv"
    terms, ours = (
        {term_key(row["term"]) for row in read_table(cheer, [Column("term")])},
        discovered(cheer, "zh"),
    )
    ours = list(map(term_key, ours))
    found = [len(terms.intersection(ours[:top])) for top in (50, 200, RANKED)]
    table(f"CHEER's {len(terms)} Chinese terms", ["In the top 50", "200", f"{RANKED:,}"], [found])


def speed(data):
    real_lexicon(data)
    dump, rows = repeated_dump(data, "large.zst", DUMP_BYTES), []
    for label, arguments in {
        "`corpus mine --cap 250`": ["corpus", "mine", dump, "--collection", "reddit", "--cap", 250],
        "`lexicon discover --no-informality`": [
            "lexicon",
            "discover",
            dump,
            "--collection",
            "discovered",
            "--no-informality",
        ],
    }.items():
        run = command(*arguments, "--cores", 1)
        rows.append([label, run.seconds, run.seconds / rows[0][1] if rows else 1, run.peak_mb])
    header = ["", "Seconds", "Times mining’s", "Peak memory, MB"]
    table(f"A dump of {DUMP_BYTES / 10**9:g} GB on one core", header, rows)


def main():
    if not (data := os.environ.get("SLANGQ_TEST_DATA")):
        print("Skipped: set SLANGQ_TEST_DATA.")
        return
    for part in (ranking, speed):
        if sys.argv[1:] in ([], [part.__name__]):
            part(Path(data))


if __name__ == "__main__":
    main()
