"""Reading a batch as one tree of tokens, so that a shared beginning is read once and nothing is padded.

The model is given the tree's nodes as a single row. Only attention looks beyond a token, so only there are
the nodes laid out as the rows that they came from.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from transformers import AttentionInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from slangq.inference.local.loading import is_spread
from slangq.inference.tokens import Ids

ATTENTION = "slangq_tree"
# In these, tokens meet in plain causal attention and nowhere else. Each is tested against its own reading.
FAMILIES = {"gpt2", "gpt_neox", "llama", "mistral", "olmo", "olmo2", "qwen2", "qwen3"}


class Layout(NamedTuple):
    nodes: torch.Tensor  # of each row at each position, padded on the right
    rows: torch.Tensor  # with `positions`, one place where each node stands
    positions: torch.Tensor


class PrefixTree:
    def __init__(self, rows: Sequence[Ids]) -> None:
        self.tokens: list[int] = []
        self.places: list[tuple[int, int]] = []
        self.paths: list[list[int]] = []
        children: dict[tuple[int, int], int] = {}
        for row, ids in enumerate(rows):
            node, path = -1, []
            for position, token in enumerate(ids):
                node = children.setdefault((node, token), len(children))
                if node == len(self.tokens):
                    self.tokens.append(token)
                    self.places.append((row, position))
                path.append(node)
            self.paths.append(path)

    def inputs(self, device: torch.device) -> dict[str, Any]:
        width = max(map(len, self.paths))
        nodes = torch.tensor([path + [0] * (width - len(path)) for path in self.paths], device=device)
        rows, positions = torch.tensor(self.places, device=device).T
        return {
            "input_ids": torch.tensor([self.tokens], device=device),
            "position_ids": positions[None],
            "use_cache": False,
            "layout": Layout(nodes, rows, positions),
        }


def attend(
    layer: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """Takes (1, heads, nodes, width) and gives (1, nodes, heads, width), as Transformers expects."""
    if query.shape[2] == 1:  # such as the pass that carries a later slice to the output layer
        return sdpa_attention_forward(layer, query, key, value, mask, **options)
    layout: Layout = options.pop("layout")
    query, key, value = (
        torch.index_select(each[0].transpose(0, 1), 0, layout.nodes.flatten())
        .unflatten(0, layout.nodes.shape)
        .transpose(1, 2)
        for each in (query, key, value)
    )
    attended, _ = sdpa_attention_forward(layer, query, key, value, None, **options)
    return attended[layout.rows, layout.positions][None], None


AttentionInterface.register(ATTENTION, attend)


def reads_trees(module: Any) -> bool:
    config = module.config
    return (
        config.model_type in FAMILIES
        and config._attn_implementation == "sdpa"
        and not getattr(config, "sliding_window", None)
        and not is_spread(module)
    )


@contextmanager
def tree_attention(module: Any) -> Iterator[None]:
    """The same loaded model also chats and trains, with its own attention."""
    module.config._attn_implementation = ATTENTION
    try:
        yield
    finally:
        module.config._attn_implementation = "sdpa"
