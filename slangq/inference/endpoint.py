"""Asking an OpenAI-compatible endpoint.

Each prompt is sent once. The job is the one retry layer: after trouble it does the chunk again, and finds
the replies that did arrive in the cache.
"""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import httpx2
import openai

from slangq.inference.allowance import has_run_out, within_allowance
from slangq.inference.cache import key_of
from slangq.inference.client import Client, client_for
from slangq.inference.dispatch import Dispatch, Request
from slangq.inference.interface import Message, Progress, Prompt, Reply, ReplyStatus
from slangq.inference.ledger import Ledger, TokenCount, tokens_sent
from slangq.inference.replies import Answers
from slangq.inference.responses import Severity, Trouble, read_response
from slangq.jobs.work import Pause, RetryLater

MAX_RETRIES = 4
LONGEST_BACKOFF = 60
CHARACTERS_PER_TOKEN = 4
HARMLESS = (Message("user", "Reply with the word OK."),)


class Endpoint:
    def __init__(self, ledger: Ledger, progress: Progress, retries: int | None) -> None:
        """`retries` counts the earlier attempts at this batch; None means that there will be no other."""
        self.ledger, self.profile, self.progress, self.retries = ledger, ledger.profile, progress, retries
        self.is_last_attempt = retries is None or retries >= MAX_RETRIES

    def settings(self, prompt: Prompt) -> dict[str, Any]:
        """A field that is not set is left out, as some servers refuse a null."""
        profile = self.profile
        settings = {"model": profile.model, profile.cap_name: prompt.max_tokens + profile.reasoning_tokens}
        if profile.sends_temperature:
            settings["temperature"] = float(prompt.temperature)
        if profile.sends_seed and prompt.temperature:
            settings["seed"] = prompt.seed
        return settings | {name: value for name, value in profile.extra_fields.items() if value is not None}

    def identity(self, prompt: Prompt) -> Any:
        draw = prompt.seed if prompt.temperature else None
        return [self.profile.base_url, self.settings(prompt), draw, [list(each) for each in prompt.messages]]

    def answers(self, prompts: Sequence[Prompt]) -> Generator[Answers]:
        if not prompts:
            return
        dispatch, came = self.dispatch(prompts), []
        with closing(dispatch.replies(self.should_halt)) as coming:
            for answers in coming:
                came += [reply for _, reply in answers]
                yield answers
        if dispatch.is_halted:
            within_allowance(self.profile, came)
        if troubles := dispatch.troubles:
            worst = max(troubles.values(), key=lambda trouble: (trouble.severity.value, trouble.wait))
            self.interrupt_job(worst, made_progress=bool(came))
            if len(troubles) == len(prompts) > 1 and self.retries is not None:
                self.require_any_answer(prompts[0])
            unanswered = (index for index in range(len(prompts)) if index not in dispatch.answered)
            yield [(index, self.error(prompts[index], troubles.get(index, worst))) for index in unanswered]

    def dispatch(self, prompts: Sequence[Prompt]) -> Dispatch:
        client = self.client()
        requests = [
            Request(
                partial(self.send, client, prompt),
                key_of(self.profile, self, prompt),
                TokenCount(tokens_sent(prompt), prompt.max_tokens + self.profile.reasoning_tokens),
                self.share_of_limit(prompt),
            )
            for prompt in prompts
        ]
        return Dispatch(requests, self.ledger, self.progress)

    def require_any_answer(self, like: Prompt) -> None:
        """A whole batch failed. If a harmless prompt fails too, the fault is not with the prompts."""
        probe = self.dispatch([replace(like, messages=HARMLESS)])
        list(probe.replies(self.should_halt))
        if trouble := probe.troubles.get(0):
            raise Pause(f"Every request fails: {self.profile} {trouble.cause} Resume once that is put right.")

    def client(self) -> Client:
        variable = self.profile.key_variable
        key = os.environ.get(variable, "").strip() if variable else ""
        if variable and not (key and key.isascii() and key.isprintable()):
            raise Pause(f"{self.profile} needs a key in {variable}. Set it, restart slangq, then resume.")
        return client_for(self.profile.base_url, key, self.profile.timeout)

    def send(self, client: Client, prompt: Prompt) -> Reply | Trouble:
        settings = self.settings(prompt)
        body = settings | {"messages": [message._asdict() for message in prompt.messages]}
        response = self.post(client, "/chat/completions", body)
        return response if isinstance(response, Trouble) else read_response(response, settings)

    def post(self, client: Client, path: str, body: dict[str, Any]) -> httpx2.Response | Trouble:
        try:
            return client.post(path, body)
        except TimeoutError:
            cause = f"did not answer within {self.profile.timeout} s."
            return Trouble(Severity.PASSING, cause, may_be_billed=True)
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                return Trouble(Severity.UNREACHABLE, "could not be reached. Is it running at its base URL?")
            return Trouble(Severity.PASSING, "broke off the connection.", may_be_billed=True)

    def should_halt(self, outcome: Reply | Trouble, failures: int) -> bool:
        if isinstance(outcome, Reply):
            return has_run_out(outcome) and not self.profile.reasoning_tokens
        if outcome.severity == Severity.PASSING:
            return failures >= self.profile.concurrency and not self.is_last_attempt
        return outcome.severity != Severity.THIS_PROMPT

    def interrupt_job(self, trouble: Trouble, *, made_progress: bool) -> None:
        """Returns only if the prompts that are left should be marked as errors."""
        cause = f"{self.profile} {trouble.cause}"
        if trouble.severity == Severity.NEEDS_A_PERSON:
            raise Pause(cause)
        if trouble.severity == Severity.THIS_PROMPT or self.retries is None:
            return
        if made_progress or trouble.severity == Severity.THROTTLED or not self.is_last_attempt:
            backoff = 1 if made_progress else min(2**self.retries, LONGEST_BACKOFF)
            raise RetryLater(cause, trouble.wait or backoff)
        if trouble.severity == Severity.UNREACHABLE:
            raise Pause(f"{cause} Resume once it is.")

    def error(self, prompt: Prompt, trouble: Trouble) -> Reply:
        return Reply(ReplyStatus.ERROR, sent=self.settings(prompt), cause=f"{self.profile} {trouble.cause}")

    def share_of_limit(self, prompt: Prompt) -> float:
        """The seconds of the profile's rate limits that a request uses up."""
        characters = sum(len(message.content) for message in prompt.messages)
        tokens = characters / CHARACTERS_PER_TOKEN + prompt.max_tokens + self.profile.reasoning_tokens
        return self.seconds_for(tokens)

    def seconds_for(self, tokens: float) -> float:
        profile = self.profile
        return 60 * max(
            1 / profile.requests_per_minute if profile.requests_per_minute else 0,
            tokens / profile.tokens_per_minute if profile.tokens_per_minute else 0,
        )
