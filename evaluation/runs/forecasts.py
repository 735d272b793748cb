"""What a study would ask and cost, before it is launched. Each figure is the most that it could be."""

from dataclasses import dataclass, field
from math import ceil

from evaluation.protocol.task import Chat, Compute
from evaluation.runs.planning import Planned, Request, plan
from slangq.accounts.models import User
from slangq.inference.interface import Prompt
from slangq.inference.models import Profile

# English takes about four bytes a token. Three leaves room for slang, which tokenisers cut finer.
BYTES_A_TOKEN = 3
TOKENS_A_MESSAGE = 8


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


@dataclass
class Forecast:
    runs: list[RunForecast]
    samples: int = field(init=False)
    calls: int = field(init=False)
    prompt_tokens: int = field(init=False)
    reply_tokens: int = field(init=False)
    cost: float | None = field(init=False)

    def __post_init__(self) -> None:
        for name in ("samples", "calls", "prompt_tokens", "reply_tokens"):
            setattr(self, name, sum(getattr(run, name) for run in self.runs))
        costs = [run.cost for run in self.runs if run.cost is not None]
        self.cost = sum(costs) if costs else None


def tokens_in(text: str) -> int:
    return ceil(len(text.encode()) / BYTES_A_TOKEN)


def most_tokens(prompt: Prompt, profile: Profile) -> tuple[int, int]:
    """Sent and received."""
    sent = sum(tokens_in(message.content) + TOKENS_A_MESSAGE for message in prompt.messages)
    return sent, prompt.max_tokens + profile.reasoning_tokens


def forecast_run(planned: Planned) -> RunForecast:
    setup, samples, run = planned.setup, planned.draw.samples, planned.setup.run
    found = RunForecast(str(run), run.data, run.tier, len(samples), dict(planned.draw.left_out))
    for position, round in enumerate(setup.rounds.values()):
        profile = setup.profiles.get(round.model)
        if profile and isinstance(round, Compute) and not setup.is_scoring(round):
            found.calls += len(samples)
            found.prompt_tokens += sum(tokens_in(sample.text) for sample in samples)
        elif profile and isinstance(round, Chat):
            prompts = [setup.prompt(round, sample) for sample in samples]
            # Later prompts hold earlier replies, so which of them will be the same is not known yet.
            tokens = [most_tokens(each, profile) for each in (prompts if position else set(prompts))]
            sent, received = map(sum, zip(*tokens, strict=True))
            found.calls += len(tokens)
            found.prompt_tokens += sent
            found.reply_tokens += received
            if (cost := profile.cost(sent, received)) is not None:
                found.cost = (found.cost or 0) + cost
    return found


def forecast(request: Request, *, by: User) -> Forecast:
    return Forecast([forecast_run(planned) for planned in plan(request, by)])
