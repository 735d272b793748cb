"""Bits per byte of the example study's sentences, beside lm-evaluation-harness."""

from benchmarks import harness
from benchmarks.example_runs import example_rows, table_file, timed_run
from benchmarks.frame import table

MODELS = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"]
BATCH_SIZES = [8, 32, 128]


def main():
    texts, rows = list(dict.fromkeys(sentence for _, _, sentence in example_rows())), []
    for model in MODELS:
        timed_run("bits-per-byte", model, table_file([["Load the model."]], ["text"]))
        seconds, run, _ = timed_run("bits-per-byte", model, table_file([[text] for text in texts], ["text"]))
        peer = min(
            harness.ask(model=model, batch_sizes=BATCH_SIZES, texts=texts), key=lambda each: each["seconds"]
        )
        value = run.estimates["bits_per_byte"].value
        apart = abs(value - harness.bits_per_byte(peer["outputs"], texts))
        best = f"{peer['seconds']:.2f} (batch {peer['batch_size']})"
        rows.append([model, seconds, best, peer["seconds"] / seconds, f"{value:.6f}", f"{apart:.0e}"])
    header = [
        "Model",
        "slangq, s",
        "lm-evaluation-harness at its best, s",
        "Times",
        "Bits per byte",
        "Apart by",
    ]
    table(f"Bits per byte: {len(texts)} sentences", header, rows)


if __name__ == "__main__":
    main()
