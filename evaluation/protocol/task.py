"""A task: its samples, its rounds of requests, its scoring and its summary.

A run calls, in this order: `samples`; each of `rounds`, with `read` after every chunk; `score`; `exhibits`.
Replies are stored before they are scored, so `read` and `score` can be run again at no cost in calls.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

from evaluation.metrics.formulas import Metric
from evaluation.protocol.data import Data, Outcome, Sample, Scores, Sense
from evaluation.protocol.params import Params
from evaluation.protocol.tables import Exhibit
from slangq.inference.interface import Ability, Message

P = TypeVar("P", bound=Params)

TESTED = "model"  # the model under test, as against a helper that a parameter names


@dataclass(frozen=True, kw_only=True)
class BaseRound:
    name: str = "reply"
    label: str = "asking"
    model: str = TESTED
    # Picks who takes part, from all the samples as the earlier rounds left them.
    among: Callable[[Sequence[Sample]], Iterable[Sample]] | None = None


@dataclass(frozen=True)
class Chat(BaseRound):
    """One prompt a sample: a string, or the messages of a conversation."""

    prompt: Callable[[Sample], str | Sequence[Message]]
    max_tokens: int = 128
    temperature: float = 0


@dataclass(frozen=True)
class Compute(BaseRound):
    """`run(samples, backend)` gives one JSON value a sample. The backend has the model's ability."""

    run: Callable[[Sequence[Sample], Any], Sequence[Any]]
    chunk_size: int = 64


Round = Chat | Compute


@dataclass(frozen=True)
class Tools:
    """What `score` works with."""

    helper: Callable[[str], Any]  # the backend of the model that this parameter names
    lexicon: Callable[[], Sequence[Sense]]


class Task(Generic[P]):
    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str]
    version: ClassVar[int] = 1  # raise it when the same parameters would give other figures
    params_class: ClassVar[type[Params]] = Params
    # The model must have one of these, and the first that it has is used. Empty for a task with no model.
    needs: ClassVar[Sequence[Ability]] = ()
    # The parameter, a Literal, that a study may vary.
    condition: ClassVar[str] = ""
    # "audit" adds a release's harmful items, whose figures a researcher may see but not their text.
    # "labels" is the usages that people have decided, for curators. "file" takes no collection's data.
    reads: ClassVar[Literal["release", "audit", "labels", "file"]] = "release"
    # The columns that a file must have and may have, each with the other headers that it goes by.
    columns: ClassVar[Mapping[str, Sequence[str]]] = {"text": ()}
    optional_columns: ClassVar[Mapping[str, Sequence[str]]] = {}
    # Runs are ranked by the first.
    metrics: ClassVar[Mapping[str, Metric]]

    def __init__(self, params: P, ability: Ability | None = None) -> None:
        self.params, self.ability = params, ability

    def samples(self, data: Data) -> Iterable[Sample]:
        """A run with a limit takes the first so many."""
        return (item.sample() for item in data.items)

    def rounds(self) -> Sequence[Round]:
        return []

    def read(self, sample: Sample) -> Outcome:
        """Parse the replies so far, and give the scores that need no model. Never sees a transport error."""
        raise NotImplementedError

    def score(self, samples: Sequence[Sample], tools: Tools) -> Sequence[Scores]:
        """Further scores, from the helpers that parameters marked `Scoring` name. Called if there are any."""
        return [{} for _ in samples]

    def exhibits(self, samples: Sequence[Sample]) -> Iterable[Exhibit]:
        """The task's own tables and charts. Breakdowns by the samples' groups come without asking."""
        return []
