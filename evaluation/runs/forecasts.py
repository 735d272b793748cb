"""What a study would ask and cost, before it is launched. Each figure is the most that it could be."""

from dataclasses import dataclass, field
from math import ceil
from statistics import fmean

from evaluation.protocol.task import Chat, Compute
from evaluation.runs.context import SampleSet, messages_of
from evaluation.runs.planning import Planned, plan
from evaluation.runs.requests import Request
from slangq.accounts.models import User
from slangq.inference.ledger import tokens_in, tokens_sent
from slangq.inference.models import Profile

PROMPTS_MEASURED = 1000


@dataclass
class RunForecast:
    run: str
    data: str
    tier: str
    samples: int
    left_out: dict[str, int]
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    cost: float | None = None  # where a model has prices
    unpriced: list[str] = field(default_factory=list)  # the remote models that the cost leaves out

    def add_cost(self, profile: Profile, sent: int, received: int) -> None:
        if (cost := profile.cost(sent, received)) is not None:
            self.cost = (self.cost or 0) + cost
        elif profile.is_remote and profile.name not in self.unpriced:
            self.unpriced.append(profile.name)


@dataclass
class Forecast:
    runs: list[RunForecast]
    notes: list[str] = field(default_factory=list)
    samples: int = field(init=False)
    calls: int = field(init=False)
    prompt_tokens: int = field(init=False)
    reply_tokens: int = field(init=False)
    cost: float | None = field(init=False)
    unpriced: list[str] = field(init=False)

    def __post_init__(self) -> None:
        for name in ("samples", "calls", "prompt_tokens", "reply_tokens"):
            setattr(self, name, sum(getattr(run, name) for run in self.runs))
        costs = [run.cost for run in self.runs if run.cost is not None]
        self.cost = sum(costs) if costs else None
        self.unpriced = sorted({name for run in self.runs for name in run.unpriced})


def count_prompts(planned: Planned, round: Chat) -> tuple[int, int]:
    """How many will be sent, and their tokens."""
    setup, samples = planned.setup, planned.draw.samples
    # Later rounds quote earlier replies, so which of their prompts will be the same is not known yet.
    if not round.temperature and round.name == next(iter(setup.rounds)):
        samples = list({messages_of(round, sample): sample for sample in samples}.values())
    some = samples[:: ceil(len(samples) / PROMPTS_MEASURED)]
    return len(samples), ceil(fmean(tokens_sent(setup.prompt(round, each)) for each in some) * len(samples))


def forecast_run(planned: Planned, counted: dict[tuple[SampleSet, str], tuple[int, int]]) -> RunForecast:
    """`counted` spares counting the same prompts again for the next model."""
    setup, samples, run = planned.setup, planned.draw.samples, planned.setup.run
    found = RunForecast(str(run), run.data, run.tier, len(samples), dict(planned.draw.left_out))
    for name, round in setup.rounds.items():
        profile = setup.profiles.get(round.model)
        if profile and isinstance(round, Compute) and not setup.is_scoring(round):
            texts = [text for sample in samples for text in setup.task.texts_scored(sample)]
            sent = sum(tokens_in(text) + 1 for text in texts)
            found.calls += len(samples)
            found.prompt_tokens += sent
            found.add_cost(profile, sent, len(texts))
        elif profile and isinstance(round, Chat):
            if (planned.draw, name) not in counted:
                counted[planned.draw, name] = count_prompts(planned, round)
            calls, sent = counted[planned.draw, name]
            received = calls * (round.max_tokens + profile.reasoning_tokens)
            found.calls += calls
            found.prompt_tokens += sent
            found.reply_tokens += received
            found.add_cost(profile, sent, received)
    return found


def forecast(request: Request, *, by: User) -> Forecast:
    counted: dict[tuple[SampleSet, str], tuple[int, int]] = {}
    notes: list[str] = []
    runs = [forecast_run(planned, counted) for planned in plan(request, by, notes.append)]
    return Forecast(runs, list(dict.fromkeys(notes)))
