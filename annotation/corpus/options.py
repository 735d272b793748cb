from dataclasses import dataclass, field

from slangq.errors import InputError


@dataclass(frozen=True)
class Options:
    """How to mine. The defaults keep every sentence of SLAyiNG's lengths."""

    source: str = ""  # by default the format's own name, or else the folder's or file's
    licence: str = ""
    is_synthetic: bool = False
    columns: dict[str, str] = field(default_factory=dict)  # the heading of "text", if not the guessed one
    subreddits: list[str] = field(default_factory=list)
    whole: bool = False  # each document is one text, whatever its length
    shortest: int = 4
    longest: int = 30
    cap: int | None = None  # usages a term
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.shortest <= self.longest:
            raise InputError(
                "The shortest sentence must have at least one word, and no more than the longest."
            )
        if self.cap is not None and self.cap < 1:
            raise InputError("The cap for each term must be 1 or more.")
