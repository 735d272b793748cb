"""Sharing work among a machine's cores. Results come back in order, so they are the same as from one."""

import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any, Self

import psutil

from slangq.errors import InputError

# Another process takes about a second to start, which a small job would only wait for.
SECONDS_ALONE = 0.3
# A thread takes in each result 64 kB at a time, and waits this long for the interpreter's lock after each.
# At Python's 5 ms, a large result would take longer to arrive than to make.
SWITCH_SECONDS = 0.0001

own_tool: Any  # in each of the other processes


def settle_in(pickled_tool: bytes, parent: int) -> None:
    global own_tool
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent cancels the job
    threading.Thread(target=end_with, args=[parent], daemon=True).start()
    own_tool = pickle.loads(pickled_tool)


def end_with(parent: int) -> None:
    """A parent that is killed cannot end its processes."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    os._exit(0)


def run[Result](task: Callable[[Any], Result]) -> Result:
    return task(own_tool)


class Cores[Tool]:
    """This process makes the tasks, and does one whenever the others have enough to do.

    A task is called with `tool`, of which each process gets a copy. Neither may need Django to be set up.
    """

    tasks_per_process = 4  # handed over ahead, so that none has to wait for this one
    # This process works on while the others start, and keeps its results until theirs are in.
    max_results_waiting = 200
    if_one_dies = "A process died, perhaps for lack of memory. Free some, and try again."

    def __init__(self, tool: Tool, most: int | None = None) -> None:
        import loky  # whose count, unlike Python's, heeds a container's quota

        self.tool = tool
        self.others = min(most or loky.cpu_count(), loky.cpu_count()) - 1
        self.started_at = time.monotonic()
        self.pool: Any = None
        self.usual_switch = sys.getswitchinterval()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self.pool:
            self.pool.shutdown(kill_workers=True)
            sys.setswitchinterval(self.usual_switch)

    def results[Result](self, tasks: Iterable[Callable[[Tool], Result]]) -> Iterator[Result]:
        waiting: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                is_free = sum(not each.done() for each in waiting) < self.others * self.tasks_per_process
                is_shared = is_free and time.monotonic() - self.started_at >= SECONDS_ALONE
                waiting.append(self.hand_over(task) if is_shared else self.do_here(task))
                while waiting and (waiting[0].done() or len(waiting) > self.max_results_waiting):
                    yield waiting.popleft().result()
            yield from (each.result() for each in waiting)
        except BrokenExecutor:
            raise InputError(self.if_one_dies) from None

    def hand_over[Result](self, task: Callable[[Tool], Result]) -> Future[Result]:
        import loky

        self.pool = self.pool or loky.ProcessPoolExecutor(
            self.others, initializer=settle_in, initargs=(pickle.dumps(self.tool), os.getpid())
        )
        sys.setswitchinterval(SWITCH_SECONDS)
        return self.pool.submit(run, task)

    def do_here[Result](self, task: Callable[[Tool], Result]) -> Future[Result]:
        outcome: Future[Result] = Future()
        try:
            outcome.set_result(task(self.tool))
        except InputError as error:  # an earlier task's comes first
            outcome.set_exception(error)
        return outcome
