"""Definitions with a sentence from a local chat model, beside lm-evaluation-harness."""

import sys

from benchmarks import harness
from benchmarks.example_runs import NO_SCORING_MODELS, example_rows, table_file, timed_run
from benchmarks.frame import table

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS, MAX_TOKENS, BATCH_SIZES = 64, 96, [16, 32, 64]


def main(prompts=PROMPTS):
    settings = {"condition": "context-slang", "max_tokens": MAX_TOKENS} | NO_SCORING_MODELS
    timed_run("definition", MODEL, table_file(example_rows()[-1:]), **settings)  # loads the model
    seconds, _, samples = timed_run("definition", MODEL, table_file(example_rows()[:prompts]), **settings)
    conversations = [[each._asdict() for each in sample.prompts["reply"]] for sample in samples]
    replies = [sample.replies["reply"] for sample in samples]
    rows = [["slangq, the whole run", seconds, prompts / seconds, "", ""]]
    for peer in harness.ask(
        model=MODEL, batch_sizes=BATCH_SIZES, conversations=conversations, max_tokens=MAX_TOKENS
    ):
        same = sum(ours.text == theirs.strip() for ours, theirs in zip(replies, peer["outputs"], strict=True))
        name = f"lm-evaluation-harness, batch {peer['batch_size']}"
        rows.append(
            [
                name,
                peer["seconds"],
                prompts / peer["seconds"],
                peer["seconds"] / seconds,
                f"{same} of {prompts}",
            ]
        )
    read, written = (
        sum(getattr(each, name) for each in replies) // prompts for name in ("prompt_tokens", "reply_tokens")
    )
    title = f"Local generation: {prompts} prompts of {read} tokens, replies of {written}"
    table(title, ["Tool", "Seconds", "Replies a second", "Times slangq’s", "Same replies"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
