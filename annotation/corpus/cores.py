"""Mining on as many cores as its options allow."""

from collections.abc import Callable

from annotation.corpus.mining import Miner
from slangq import cores

type Task[Result] = Callable[[Miner], Result]


class Cores(cores.Cores[Miner]):
    if_one_dies = "A mining process died, perhaps for lack of memory. Try fewer --cores."

    def __init__(self, miner: Miner) -> None:
        super().__init__(miner, miner.options.cores)
        self.miner = miner
