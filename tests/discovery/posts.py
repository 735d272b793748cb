"""Model-written posts, with words planted in them."""

import json
import random

from annotation.discovery import listing
from annotation.discovery.jobs import discover_terms
from annotation.discovery.options import DiscoveryOptions
from slangq.jobs.terminal import follow

FILLER = "the to and of a in i is for that you it on with this was be as are have at he not by but people"


def sentence(chance, words):
    before, after = (" ".join(chance.sample(FILLER.split(), 4)) for _ in range(2))
    return f"{before.capitalize()} {words} {after}."


def posts(*planted, filler=60, subreddit="drag", seed=0):
    """Each of `planted` is some words, or those and their author."""
    chance, rows = random.Random(seed), []
    for number, each in enumerate([*planted, *["and"] * filler]):
        words, author = (each, f"writer{number}x") if isinstance(each, str) else each
        rows.append(
            {
                "subreddit": subreddit,
                "author": author,
                "created_utc": 1_700_000_000,
                "body": sentence(chance, words),
            }
        )
    return rows


def dump(folder, rows, name="posts.jsonl"):
    (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / name


def discover(curator, collection, path, reference=(), **options):
    """The job, and the waiting candidates by term, best first."""
    options = DiscoveryOptions(**{"ordinary_words": 0, "informality": False} | options)
    job = follow(discover_terms(collection, [path], options, by=curator, reference=reference), is_quiet=True)
    return job, waiting(curator, collection)


def waiting(curator, collection):
    return {each.term: each for each in listing.chosen(collection, listing.ListOptions(), by=curator)}
