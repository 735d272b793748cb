"""How layers above this one hear that sentences have been withdrawn, so as to drop what they made of them."""

from collections.abc import Callable, Collection

Listener = Callable[[Collection[int], Collection[int]], None]

listeners: list[Listener] = []


def on_withdrawal(listener: Listener) -> None:
    """`listener(sentence_ids, fingerprints)` runs in the withdrawal's transaction, before any row goes.

    After a takedown the sentences are then deleted; after a "harmful" verdict they stay, as internal.
    """
    listeners.append(listener)
