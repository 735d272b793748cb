"""How likely a causal language model finds a text."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from transformers import AutoModelForCausalLM

from slangq.inference import in_memory
from slangq.inference.interface import Progress
from slangq.inference.likelihoods import WindowScorer
from slangq.inference.local.network import Network, network_for
from slangq.inference.local.prefixes import PrefixTree, reads_trees, tree_attention
from slangq.inference.local.source import ModelSource
from slangq.inference.tokens import Window


def inputs_for(network: Network, batch: Sequence[Window]) -> dict[str, Any]:
    """No token looks to its right, so the padding there needs no mask."""
    return {"input_ids": network.padded([window.inputs for window in batch])["input_ids"], "use_cache": False}


def places_in(batch: Sequence[Window]) -> list[tuple[int, int]]:
    return [
        (row, position)
        for row, (inputs, targets) in enumerate(batch)
        for position in range(len(inputs) - len(targets), len(inputs))
    ]


class NetworkScorer(WindowScorer):
    def __init__(self, network: Network, progress: Progress, *, is_ours: bool = True) -> None:
        """A caller's own model may have been altered in any way, so it reads plain rows."""
        self.network, self.progress = network, progress
        self.reads_trees = is_ours and reads_trees(network.module)

    @property
    def tokenizer(self) -> Any:
        return self.network.tokenizer

    @property
    def context(self) -> int:
        return self.network.context

    def score_windows(self, windows: Sequence[Window]) -> list[list[float]]:
        lengths, batches = [len(window.inputs) for window in windows], self.network.batches
        if not self.reads_trees:
            return batches.map(lengths, lambda at: self.as_rows([windows[n] for n in at]), self.progress)
        # Those that begin alike go together. Attention still pads, so none is over twice another's length.
        order = sorted(range(len(windows)), key=lambda n: (-lengths[n].bit_length(), windows[n].inputs))
        return batches.map(lengths, lambda at: self.as_tree([windows[n] for n in at]), self.progress, order)

    def as_rows(self, batch: Sequence[Window]) -> list[list[float]]:
        return self.read(batch, inputs_for(self.network, batch), places_in(batch))

    def as_tree(self, batch: Sequence[Window]) -> list[list[float]]:
        tree = PrefixTree([window.inputs for window in batch])
        places = [(0, tree.paths[row][position]) for row, position in places_in(batch)]
        with tree_attention(self.network.module):
            return self.read(batch, tree.inputs(self.network.device), places)

    def read(
        self, batch: Sequence[Window], inputs: dict[str, Any], places: Sequence[tuple[int, int]]
    ) -> list[list[float]]:
        targets = [target for window in batch for target in window.targets]
        values = iter(self.network.log_probabilities(inputs, places, targets))
        return [list(islice(values, len(window.targets))) for window in batch]


class CausalModel(NetworkScorer):
    def __init__(self, source: ModelSource, progress: Progress) -> None:
        network = network_for(source, AutoModelForCausalLM)
        super().__init__(network, progress, is_ours=not in_memory.is_address(source.model))
