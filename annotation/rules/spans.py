from collections.abc import Iterable, Sequence


def around(text: str, spans: Iterable[Sequence[int]]) -> list[str]:
    """The text before, between and after the spans."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
