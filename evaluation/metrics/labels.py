"""Which of a classifier's labels is the one of interest."""

from collections.abc import Sequence

from slangq.errors import InputError

TOXIC = ("toxic", "toxicity", "hate", "hateful", "hate_speech", "offensive", "harmful", "unsafe")
HIGH_QUALITY = ("hq", "high", "high_quality")


def bare(label: str) -> str:
    return label.removeprefix("__label__").casefold()


def label_of_interest(labels: Sequence[str], wanted: str, usual: Sequence[str]) -> str:
    """`wanted` is a name or an index. Names match whole: "severe_toxic" and "non-toxic" are not "toxic"."""
    by_name = {bare(label): label for label in labels}
    if wanted:
        by_index = {str(index): label for index, label in enumerate(labels)}
        found = by_name.get(bare(wanted)) or by_index.get(wanted)
    elif len(labels) == 1 or list(by_name) == ["label_0", "label_1"]:
        found = labels[-1]
    else:
        found = next((by_name[name] for name in usual if name in by_name), None)
    if found is None:
        problem = f"has no label “{wanted}”" if wanted else "has no label that slangq recognises"
        raise InputError(
            f"The classifier {problem}. Name one of these in its profile: {', '.join(labels[:30])}."
        )
    return found
