"""Bits per byte of the example study's sentences, beside lm-evaluation-harness and the machine's limit.

The limit is the quickest of several large float32 matrix products. slangq's share of it counts only what
cannot be left out: two operations for each weight of a linear layer, for each distinct beginning of a text.
"""

import sys

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from benchmarks import harness
from benchmarks.example_runs import example_rows, table_file, timed_run
from benchmarks.frame import table, timed
from slangq.inference.local.linear import LINEAR_LAYERS
from slangq.inference.local.prefixes import PrefixTree
from slangq.inference.tokens import text_windows, tokenise

MODELS = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"]
BATCH_SIZES = [8, 32, 128]
SIDE, REPEATS = 2048, 5


@torch.inference_mode()
def matrix_limit():
    """Operations a second, by the better of torch's two libraries."""
    layer, values = torch.nn.Linear(SIDE, SIDE, bias=False), torch.randn(SIDE, SIDE)
    packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight, None)
    products = [
        lambda: layer(values),
        lambda: torch.ops.mkldnn._linear_pointwise(values, packed, None, "none", [], ""),
    ]
    return 2 * SIDE**3 / min(timed(product)[0] for product in products * REPEATS)


def operations_needed(model, texts):
    tokenizer, config = AutoTokenizer.from_pretrained(model), AutoConfig.from_pretrained(model)
    with torch.device("meta"):
        layers = AutoModelForCausalLM.from_config(config).modules()
    rows = [
        window.inputs
        for tokens in tokenise(tokenizer, texts)
        for window in text_windows(tokenizer, tokens.ids, config.max_position_embeddings)
    ]
    weights = sum(layer.weight.numel() for layer in layers if type(layer) in LINEAR_LAYERS)
    return 2 * weights * len(PrefixTree(rows).tokens)


def main(count=None):
    texts, rows = list(dict.fromkeys(sentence for _, _, sentence in example_rows()))[:count], []
    limit = matrix_limit()
    for model in MODELS:
        timed_run("bits-per-byte", model, table_file([["Load the model."]], ["text"]))
        seconds, run, _ = timed_run("bits-per-byte", model, table_file([[text] for text in texts], ["text"]))
        peer = min(
            harness.ask(model=model, batch_sizes=BATCH_SIZES, texts=texts), key=lambda each: each["seconds"]
        )
        value = run.estimates["bits_per_byte"].value
        apart = abs(value - harness.bits_per_byte(peer["outputs"], texts))
        best = f"{peer['seconds']:.2f} (batch {peer['batch_size']})"
        share = operations_needed(model, texts) / seconds / limit
        rows.append(
            [model, seconds, f"{share:.0%}", best, peer["seconds"] / seconds, f"{value:.6f}", f"{apart:.0e}"]
        )
    header = [
        "Model",
        "slangq, s",
        "Of the limit",
        "lm-evaluation-harness at its best, s",
        "Times",
        "Bits per byte",
        "Apart by",
    ]
    title = (
        f"{len(texts)} sentences. The limit is {limit / 1e9:.0f} GFLOP/s on {torch.get_num_threads()} threads"
    )
    table(title, header, rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
