"""Every call to an endpoint is on the books.

It is entered at the most that it could cost before it is sent, and corrected when it ends. So a call whose
cost is never learnt, as after a timeout or a kill, stays at its estimate.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from slangq.db.bulk import update_rows
from slangq.inference.interface import Prompt
from slangq.inference.models import Call, Profile
from slangq.jobs.models import Job
from slangq.jobs.work import lease_end
from slangq.jobs.workers import is_dead, this_process

# English takes about four bytes a token. Three leaves room for slang, which tokenisers cut finer.
BYTES_PER_TOKEN = 3
TOKENS_PER_MESSAGE = 8


class TokenCount(NamedTuple):
    prompt_tokens: int
    reply_tokens: int


FREE = TokenCount(0, 0)


class Bill(NamedTuple):
    calls: int
    estimated: int  # the calls that are counted at the most that they could have cost
    prompt_tokens: int
    reply_tokens: int
    cost: float | None  # where a model has prices


def tokens_in(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def tokens_sent(prompt: Prompt) -> int:
    return sum(tokens_in(message.content) + TOKENS_PER_MESSAGE for message in prompt.messages)


def bill_for(calls: QuerySet[Call]) -> Bill:
    totals = calls.aggregate(
        Count("pk"),
        unknown=Count("pk", filter=Q(is_estimate=True)),
        sent=Sum("prompt_tokens", default=0),
        received=Sum("reply_tokens", default=0),
        total=Sum("cost"),
    )
    return Bill(*(totals[name] for name in ("pk__count", "unknown", "sent", "received", "total")))


def under_way() -> list[Call]:
    return [call for call in Call.objects.filter(open_until__gt=timezone.now()) if not is_dead(call.holder)]


class Ledger:
    """A subclass sets a limit with `room`, `charge` and `stop_at_limit`."""

    def __init__(self, profile: Profile, job: Job | None = None, account: str = "") -> None:
        self.profile, self.job, self.account = profile, job, account

    def room(self) -> float:
        """What may still be spent. It is called in the transaction that spends it."""
        return math.inf

    def charge(self, amount: float) -> None:
        pass

    def stop_at_limit(self) -> None:
        """Raise: the next call does not fit, and none of this batch is under way."""

    def receipt_for(self, prompt: Prompt) -> str:
        """Finds a reply that this account has bought, even after its profile was mended."""
        return ""

    @transaction.atomic(savepoint=False)
    def open(self, estimates: Sequence[tuple[str, TokenCount]]) -> list[Call]:
        """Enter as many as fit, from the first. Each comes with its reply's key in the cache."""
        shared = {"account": self.account, "holder": this_process(), "open_until": lease_end()}
        calls = [
            Call(
                profile=self.profile,
                job=self.job,
                key=key,
                cost=self.profile.cost(*most),
                **most._asdict(),
                **shared,
            )
            for key, most in estimates
        ]
        room = self.room()
        fitting = calls[: sum(total <= room for total in accumulate(call.cost or 0 for call in calls))]
        self.charge(sum(call.cost or 0 for call in fitting))
        return Call.objects.bulk_create(fitting)

    def still_open(self, calls: Collection[Call]) -> set[Call]:
        return set(Call.objects.filter(pk__in=[call.pk for call in calls], open_until__isnull=False))

    def keep_open(self, calls: Collection[Call]) -> None:
        Call.objects.filter(pk__in=[call.pk for call in calls]).update(open_until=lease_end())

    @transaction.atomic(savepoint=False)
    def close(self, ended: Mapping[Call, TokenCount | None]) -> None:
        """None leaves a call at its estimate."""
        rows, correction = [], 0.0
        for call, counted in ended.items():
            tokens = counted or TokenCount(call.prompt_tokens, call.reply_tokens)
            cost = self.profile.cost(*tokens)
            correction += (cost or 0) - (call.cost or 0)
            rows.append((*tokens, cost, counted is None, "", None, call.pk))
        self.charge(correction)
        update_rows(Call, [*TokenCount._fields, "cost", "is_estimate", "key", "open_until"], rows)

    def strike_out(self, unsent: Collection[Call]) -> None:
        self.charge(-sum(call.cost or 0 for call in unsent))
        Call.objects.filter(pk__in=[call.pk for call in unsent]).delete()
