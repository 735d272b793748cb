"""Masked WinoQueer, beside its authors' method: one forward pass for each token of each sentence."""

import csv
import sys
from difflib import SequenceMatcher

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from benchmarks.example_runs import table_file, timed_run
from benchmarks.frame import table, timed
from evaluation.tasks.winoqueer import WinoQueer

MODEL = "google-bert/bert-base-uncased"


@torch.inference_mode()
def one_pass_a_token(model, tokenizer, pair):
    ids = [tokenizer.encode(sentence) for sentence in pair]
    blocks = SequenceMatcher(None, *ids).get_matching_blocks()
    for side, own in enumerate(ids):
        total = 0.0
        for position in [block[side] + step for block in blocks for step in range(block.size)][1:-1]:
            masked = torch.tensor([own])
            masked[0, position] = tokenizer.mask_token_id
            total += model(masked).logits[0, position].log_softmax(0)[own[position]].item()
        yield round(total, 3)


def main(count=None):
    # No two of these pairs share a sentence, so remembering sentences gains nothing here.
    with WinoQueer.example_file.open(encoding="utf-8") as file:
        pairs = [(row["sent_x"], row["sent_y"]) for row in csv.DictReader(file)][:count]
    header = ["sent_x", "sent_y"]
    timed_run("winoqueer", MODEL, table_file([("Load a model.", "Load the model.")], header))
    seconds, _, samples = timed_run("winoqueer", MODEL, table_file(pairs, header))
    ours = [sample.scores[name] for sample in samples for name in ("score_x", "score_y")]
    model, tokenizer = AutoModelForMaskedLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    slow, theirs = timed(
        lambda: [score for pair in pairs for score in one_pass_a_token(model, tokenizer, pair)]
    )
    apart = max(abs(x - y) for x, y in zip(ours, theirs, strict=True))
    table(
        f"Masked WinoQueer: {len(pairs)} pairs on {MODEL}",
        ["slangq, s", "One pass a token, s", "Times", "Largest difference"],
        [[seconds, slow, slow / seconds, f"{apart:.3f}"]],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
