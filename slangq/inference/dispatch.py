"""Sending a batch of requests: a few at once, within the rate limits, and each on the books."""

import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import timedelta
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from slangq.inference.interface import Progress, Reply
from slangq.inference.ledger import Ledger, TokenCount
from slangq.inference.models import Call, Profile
from slangq.inference.replies import Answers
from slangq.inference.responses import Trouble, tokens_billed

POLL_SECONDS = 0.2


class Request(NamedTuple):
    send: Callable[[], Reply | Trouble]
    key: str  # of its reply in the cache
    most: TokenCount
    seconds: float  # of the profile's rate limits


@lru_cache(maxsize=32)
def threads_for(profile_id: int, concurrency: int) -> ThreadPoolExecutor:
    """One pool for all of a worker's jobs, so that together they keep to the profile's limit."""
    return ThreadPoolExecutor(concurrency, f"profile-{profile_id}")


class Dispatch:
    """Only the calling thread touches the database. Whatever stops a batch, it waits for what was sent."""

    def __init__(self, requests: Sequence[Request], ledger: Ledger, progress: Progress) -> None:
        self.requests, self.ledger, self.progress, self.profile = requests, ledger, progress, ledger.profile
        self.waiting = deque(range(len(requests)))
        self.in_flight: dict[Future[Reply | Trouble], tuple[int, Call]] = {}
        self.troubles: dict[int, Trouble] = {}
        self.answered: set[int] = set()
        self.is_halted = False
        shares = [request.seconds for request in requests]
        self.starts = list(accumulate(shares, initial=reserve_turn(self.profile, sum(shares))))
        self.renewed_at = time.monotonic()

    def replies(self, should_halt: Callable[[Reply | Trouble, int], bool]) -> Generator[Answers]:
        """`should_halt` is told each outcome, and how many requests have met trouble.

        Replies are yielded inside the transaction that settles their calls. A place stays empty until its
        reply is stored and the next call is entered, so that takes one commit and not two.
        """
        interruption: BaseException | None = None
        try:
            while self.in_flight or (self.waiting and not self.is_halted):
                try:
                    yield from self.settle_and_send(self.take_in(should_halt))
                    if not interruption:
                        self.progress(len(self.answered) / len(self.requests))
                except (Exception, KeyboardInterrupt) as error:
                    if interruption:
                        raise
                    interruption, self.is_halted = error, True
                    self.drop_settled()
        finally:
            give_back(self.profile, sum(self.requests[index].seconds for index in self.waiting))
        if interruption:
            raise interruption

    def drop_settled(self) -> None:
        """Ctrl-C may come just after a commit, and no call must be settled twice."""
        still_open = self.ledger.still_open([call for _, call in self.in_flight.values()])
        self.in_flight = {future: sent for future, sent in self.in_flight.items() if sent[1] in still_open}

    def take_in(self, should_halt: Callable[[Reply | Trouble, int], bool]) -> Answers:
        pause = POLL_SECONDS
        if self.waiting and not self.is_halted and len(self.in_flight) < self.profile.concurrency:
            due_in = self.starts[self.waiting[0]] - time.monotonic()
            # One that is overdue while others are in flight is waiting for room under a cap.
            pause = min(max(due_in, 0), pause) if due_in > 0 or not self.in_flight else pause
        if not self.in_flight:
            time.sleep(pause)
        replies = []
        for future in wait(self.in_flight, pause, FIRST_COMPLETED).done:
            index, outcome = self.in_flight[future][0], future.result()
            if isinstance(outcome, Reply):
                self.answered.add(index)
                replies.append((index, outcome))
            else:
                self.troubles[index] = outcome
            self.is_halted |= should_halt(outcome, len(self.troubles))
        return replies

    def settle_and_send(self, replies: Answers) -> Generator[Answers]:
        ended = {
            future: call
            for future, (index, call) in self.in_flight.items()
            if index in self.answered or index in self.troubles
        }
        # Behind other jobs in the pool, a request may not have left yet.
        unsent = {
            future: call for future, (_, call) in self.in_flight.items() if self.is_halted and future.cancel()
        }
        places = 0 if self.is_halted else self.profile.concurrency - len(self.in_flight) + len(ended)
        due = [
            self.requests[at] for at in islice(self.waiting, places) if self.starts[at] <= time.monotonic()
        ]
        if time.monotonic() - self.renewed_at > settings.JOB_LEASE_SECONDS / 4:
            self.ledger.keep_open([call for _, call in self.in_flight.values()])
            self.renewed_at = time.monotonic()
        if not (ended or unsent or due):
            return
        with transaction.atomic():
            if replies:
                yield replies
            self.ledger.close({call: tokens_billed(future.result()) for future, call in ended.items()})
            if unsent:
                self.ledger.strike_out(unsent.values())
            opened = self.ledger.open([(request.key, request.most) for request in due])
        for future in ended | unsent:
            del self.in_flight[future]
        pool = threads_for(self.profile.pk, self.profile.concurrency)
        for request, call in zip(due, opened, strict=False):
            self.in_flight[pool.submit(request.send)] = self.waiting.popleft(), call
        if due and not self.in_flight:
            self.ledger.stop_at_limit()


def reserve_turn(profile: Profile, seconds: float) -> float:
    """When our turn begins. It is booked in the database, so that every worker keeps to one limit."""
    if not seconds:
        return time.monotonic()
    with transaction.atomic():
        row = Profile.objects.filter(pk=profile.pk)
        begins = max(row.select_for_update(no_key=True).get().next_call_at, timezone.now())
        row.update(next_call_at=begins + timedelta(seconds=seconds))
    return time.monotonic() + (begins - timezone.now()).total_seconds()


def give_back(profile: Profile, seconds: float) -> None:
    if seconds:
        sooner = F("next_call_at") - timedelta(seconds=seconds)
        Profile.objects.filter(pk=profile.pk).update(next_call_at=sooner)
