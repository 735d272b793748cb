"""Models that a Python program hands to `slangq.evaluate`. They exist in that process only, for that call."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from slangq.errors import InputError
from slangq.inference.interface import Progress, Prompt
from slangq.inference.replies import Answers, reply_of, storable

FUNCTION, MODEL = "python-function:", "python-model:"  # how their profiles' addresses begin
QUEUE = "caller"  # which no worker serves


@dataclass
class InMemory:
    model: Any  # a Transformers model, or a function from messages to text
    tokenizer: Any = None
    error: Exception | None = None  # that the function raised, for its caller


AVAILABLE: dict[str, InMemory] = {}


def is_address(model: str) -> bool:
    return model.startswith((FUNCTION, MODEL))


def name_in(address: str) -> str:
    return address.partition(":")[2].rpartition("#")[0]


def at(address: str) -> InMemory:
    if address not in AVAILABLE:
        raise InputError(f"{name_in(address)} was a Python object. Give it to slangq.evaluate again.")
    return AVAILABLE[address]


@contextmanager
def offered(name: str, model: InMemory) -> Iterator[str]:
    """Each call gets a new address, as nothing shows whether a function or its weights have changed."""
    address = f"{FUNCTION if model.tokenizer is None else MODEL}{name[-150:]}#{uuid4().hex[:12]}"
    AVAILABLE[address] = model
    try:
        yield address
    finally:
        del AVAILABLE[address]


class FunctionChat:
    def __init__(self, address: str, progress: Progress) -> None:
        self.address, self.progress = address, progress

    def identity(self, prompt: Prompt) -> Any:
        return [prompt.seed if prompt.temperature else None, [list(each) for each in prompt.messages]]

    def answers(self, prompts: Sequence[Prompt]) -> Generator[Answers]:
        """All at once, as they are not kept beyond the call, and each lot costs a write to the database."""
        answers = []
        for index, prompt in enumerate(prompts):
            answers.append((index, reply_of(storable(self.call(prompt)))))
            self.progress((index + 1) / len(prompts))
        yield answers

    def call(self, prompt: Prompt) -> str:
        function, name = at(self.address), name_in(self.address)
        try:
            text = function.model([message._asdict() for message in prompt.messages])
        except Exception as error:
            function.error = error
            raise InputError(f"{name} raised {type(error).__name__}.") from None
        if not isinstance(text, str):
            raise InputError(f"{name} has to return the reply’s text, and gave {type(text).__name__}.")
        return text
