"""A loaded model with its tokenizer, and the batching that every local backend shares."""

import gc
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, takewhile
from typing import Any

import torch

from slangq.errors import InputError
from slangq.inference import in_memory, tokens
from slangq.inference.interface import Progress, Tokens
from slangq.inference.local import loading
from slangq.inference.local.linear import speed_up
from slangq.inference.local.source import ModelSource
from slangq.inference.tokens import Ids

LONGEST_CONTEXT = 8192  # bounds a pass's memory, however much the model could take
# A CPU is quickest with a batch that stays in its caches, and a GPU with one that keeps it busy.
TOKENS_AT_ONCE = {"cpu": 768, "gpu": 16_384}
QUICK_SHARE, MOST_PADDING = 1 / 3, 0.1
LOGITS_AT_ONCE = {"cpu": 40_000_000, "gpu": 500_000_000}


type Compute[Result] = Callable[[list[int]], Sequence[Result]]  # is given the indices of a batch's rows


class Batches:
    """Runs rows in batches. Running out of memory halves the size, for good."""

    def __init__(self, size: int, most_rows: int | None = None) -> None:
        self.tokens, self.most_rows = size, most_rows or size

    def run[Result](
        self, lengths: Sequence[int], compute: Compute[Result], progress: Progress, order: Sequence[int] = ()
    ) -> Iterator[list[tuple[int, Result]]]:
        """Rows of similar length go together, to be padded. A caller that does not pad gives an `order`."""
        queue = order or sorted(range(len(lengths)), key=lambda index: -lengths[index])
        start, done, total = 0, 0, max(sum(lengths), 1)
        while start < len(queue):
            coming = queue[start : start + self.most_rows]
            own = [lengths[index] for index in coming]
            sizes = unpadded_sizes(own) if order else self.padded_sizes(own)
            batch = list(coming[: max(bisect_right(sizes, self.tokens), 1)])
            if (results := attempt(compute, batch)) is None:
                if len(batch) == 1:
                    raise InputError(
                        f"There is not enough memory for this model to read {sizes[0]:,} tokens. "
                        "Choose a smaller model, or set its precision to bfloat16."
                    )
                self.tokens = sizes[len(batch) - 1] // 2
                gc.collect()
                continue
            start, done = start + len(batch), done + sum(lengths[index] for index in batch)
            yield list(zip(batch, results, strict=True))
            progress(done / total)

    def padded_sizes(self, lengths: Sequence[int]) -> list[int]:
        """Of a batch as each row joins it. Once it is large enough to be quick, much shorter rows wait."""
        width, sizes = lengths[0], [lengths[0]]
        for length in lengths[1:]:
            if sizes[-1] >= self.tokens * QUICK_SHARE and length < width * (1 - MOST_PADDING):
                break
            sizes.append(sizes[-1] + width)
        return sizes

    def map[Result](
        self, lengths: Sequence[int], compute: Compute[Result], progress: Progress, order: Sequence[int] = ()
    ) -> list[Result]:
        results = dict(chain.from_iterable(self.run(lengths, compute, progress, order)))
        return [results[index] for index in range(len(lengths))]


def unpadded_sizes(lengths: Sequence[int]) -> list[int]:
    """Of a batch as each row joins it. Attention still pads, so rows under half the first's length wait."""
    return list(accumulate(takewhile(lambda length: 2 * length >= lengths[0], lengths)))


def attempt[Result](compute: Compute[Result], batch: list[int]) -> Sequence[Result] | None:
    try:
        with torch.inference_mode():
            return compute(batch)
    except (RuntimeError, MemoryError) as error:
        if loading.is_out_of_memory(error):
            return None
        raise


def for_device(sizes: dict[str, int]) -> int:
    return sizes["cpu" if loading.device().type == "cpu" else "gpu"]


class Network:
    def __init__(self, module: Any, tokenizer: Any) -> None:
        self.module, self.tokenizer, self.device = module, tokenizer, loading.input_device(module)
        self.config = module.config.get_text_config()
        self.batches = Batches(for_device(TOKENS_AT_ONCE))

    @property
    def context(self) -> int:
        positions = getattr(self.config, "max_position_embeddings", None) or LONGEST_CONTEXT
        # RoBERTa and its kin count positions from just after the padding token's id.
        padding = getattr(getattr(self.module.base_model, "embeddings", None), "padding_idx", None)
        return min(positions - (0 if padding is None else padding + 1), LONGEST_CONTEXT)

    def encode(self, texts: Sequence[str | tuple[str, str]], **options: Any) -> Any:
        return tokens.encode(self.tokenizer, texts, **options)

    def tokenise(self, texts: Sequence[str]) -> list[Tokens]:
        return tokens.tokenise(self.tokenizer, texts)

    def tensor(self, values: Any) -> torch.Tensor:
        return torch.tensor(values, device=self.device)

    def padded(self, rows: Sequence[Ids], *, left: bool = False) -> dict[str, torch.Tensor]:
        width = max(map(len, rows))

        def pad(row: Ids, filler: int) -> list[int]:
            padding = [filler] * (width - len(row))
            return [*padding, *row] if left else [*row, *padding]

        return {
            "input_ids": self.tensor([pad(row, self.tokenizer.pad_token_id or 0) for row in rows]),
            "attention_mask": self.tensor([pad([1] * len(row), 0) for row in rows]),
        }

    def logits_at(self, inputs: dict[str, Any], places: Sequence[tuple[int, int]]) -> Iterator[torch.Tensor]:
        """The logits at each (row, position), a bounded number at a time.

        The output layer is the widest, so it is given only those places. Going through the model's own
        `forward` keeps whatever it does to the logits afterwards, such as Gemma's soft cap. For each slice
        after the first, a pass over one token carries it to that layer.
        """
        size = max(for_device(LOGITS_AT_ONCE) // self.config.vocab_size, 1)
        rows, positions = torch.tensor(places).T  # on the CPU, from where they can index any device
        slices: list[torch.Tensor] = []

        def narrow(layer: torch.nn.Module, arguments: tuple[torch.Tensor, ...]) -> torch.Tensor:
            if not slices:
                slices.extend(arguments[0][rows, positions].split(size))
            return slices.pop(0)[None]

        for _ in range(0, len(places), size):
            with self.module.get_output_embeddings().register_forward_pre_hook(narrow):
                logits = self.module(**inputs).logits
            if len(logits) != 1 or logits.shape[1] > len(places):
                raise InputError("slangq cannot read probabilities from this model’s output layer.")
            yield logits[0].float().to(self.device)
            inputs = {"input_ids": inputs["input_ids"][:1, :1]}

    def log_probabilities(
        self, inputs: dict[str, Any], places: Sequence[tuple[int, int]], targets: Ids
    ) -> list[float]:
        """Of each target at its place. Several may share a place, whose logits are worked out once."""
        numbers = {place: number for number, place in enumerate(dict.fromkeys(places))}
        rows, wanted = self.tensor([numbers[place] for place in places]), self.tensor(targets)
        found = torch.empty(len(places), device=self.device)
        for logits in self.logits_at(inputs, list(numbers)):
            here = (rows >= 0) & (rows < len(logits))
            chosen, top = logits[rows[here], wanted[here]], logits.amax(1)
            # In place: a second array of this size would cost more than the arithmetic.
            total = logits.sub_(top[:, None]).exp_().sum(1).log()
            found[here] = chosen - top[rows[here]] - total[rows[here]]
            rows -= len(logits)
        return found.tolist()


def network_for(source: ModelSource, auto_class: Any, **options: Any) -> Network:
    def load() -> Network:
        module = loading.load_module(source, auto_class, **options)
        speed_up(module)
        return Network(module, loading.load_tokenizer(source))

    if in_memory.is_address(source.model):  # its owner's, so it is neither changed nor kept
        given = in_memory.at(source.model)
        return Network(given.model, given.tokenizer)
    weights = source.model, source.commit, source.revision, source.tokenizer, source.precision
    return loading.kept((*weights, auto_class, *options.items()), load)
