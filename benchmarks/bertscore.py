"""BERTScore of a study's replies, beside bert-score. Both have roberta-large loaded already.

The references are each term's three definitions in a starter lexicon. The more of a study's text they are,
the more is gained by embedding them once, so there are two studies of four runs:

- Four models define each term. A mock plays them, with the replies of data/definition_replies.csv.
- SmolLM2 really answers Slang-Q's four prompts, on four sentences a term.

slangq's time is the whole of scoring the study again, floors, ceilings and tables included. bert-score is
given only each reply with each of its references: in a call for each run, as when runs are scored as they
finish, and in one call for the study. It embeds a text once within a call, so the second is its best case.
"""

import csv
import json
import re
import sys
from itertools import chain, islice
from pathlib import Path
from statistics import fmean

import bert_score
import bert_score.utils
import torch

import annotation
from benchmarks.example_runs import NO_SCORING_MODELS, example_rows
from benchmarks.frame import table, timed
from evaluation.runs import store
from evaluation.runs.launching import Request, launch, rescore
from slangq.accounts.credentials import command_line_user
from slangq.inference import profiles
from slangq.inference.backends import open_backend
from slangq.inference.interface import Ability
from slangq.inference.similarity import BERTSCORE_LAYERS, BERTSCORE_MODEL, bertscore
from slangq.jobs.runner import wait_for
from tests import factories
from tests.endpoint import MockEndpoint

LEXICON = Path(annotation.__file__).parent / "lexicon" / "starter_files" / "queer-english.jsonl"
CHAT_MODEL, MAX_TOKENS = "HuggingFaceTB/SmolLM2-135M-Instruct", 48
DEFAULT_BATCH, BEST_BATCH = 64, 16


def answered(name, terms, **fields):
    """A study with its replies, on a release of the example study's sentences for these terms."""
    release = factories.release(factories.collection(name))
    for term, definition, text in example_rows():
        if term in terms and term.lower() in text.lower():
            factories.release_item(release, term, definition, text)
    for entry in map(json.loads, LEXICON.read_text(encoding="utf-8").splitlines()):
        release.senses.filter(term=entry["term"]).update(alternatives=entry["senses"][0]["alternatives"])
    settings = NO_SCORING_MODELS | {"max_tokens": MAX_TOKENS}
    return finished(
        launch(
            Request(task="definition", releases=[release], settings=settings, **fields),
            by=command_line_user(),
        )
    )


def finished(study):
    assert wait_for(study.job).status == "done", study.job.message
    return study


def by_four_models(count):
    with (Path(__file__).parent / "data" / "definition_replies.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["lexicon"] == LEXICON.stem]
    replies = {(row["kind"], row["term"]): row["reply"] for row in rows}
    kinds, terms = (list(dict.fromkeys(column)) for column in zip(*replies, strict=True))

    def answer(body):
        asked = body["messages"][-1]["content"]
        term = max((each for each in terms if re.search(rf"\b{re.escape(each)}\b", asked)), key=len)
        return replies[body["model"], term]

    with MockEndpoint() as endpoint:
        endpoint.answer = answer
        for kind in kinds:
            endpoint.profile(kind, is_own=True)
        return terms[:count], answered("models", terms[:count], models=kinds, conditions=["term-slang"])


def compared(name, study, peer):
    again = {"bertscore_model": BERTSCORE_MODEL}
    seconds, _ = timed(lambda: finished(rescore(study, again, by=command_line_user())))
    runs = [list(store.load(run.samples.all()).values()) for run in study.runs.all()]
    samples = list(chain(*runs))

    def score(some, batch_size):
        pairs = [(each.answer, reference) for each in some for reference in each.given["references"]]
        f1 = iter(peer.score(*map(list, zip(*pairs, strict=True)), batch_size=batch_size)[2].tolist())
        return [fmean(islice(f1, len(each.given["references"]))) for each in some]

    replies = len({each.answer for each in samples})
    references = len({reference for each in samples for reference in each.given["references"]})
    rows = [["slangq", seconds, "", ""]]
    for way, calls, size in [
        ("a call a run", runs, DEFAULT_BATCH),
        ("a call a run", runs, BEST_BATCH),
        ("one call", [samples], BEST_BATCH),
    ]:
        taken, theirs = timed(lambda calls=calls, size=size: [x for some in calls for x in score(some, size)])
        apart = max(abs(each.scores["bertscore_f1"] - x) for each, x in zip(samples, theirs, strict=True))
        rows.append([f"bert-score, {way}, batch {size}", taken, taken / seconds, f"{apart:.0e}"])
    title = f"{name}: {replies} distinct replies, {references} references, {torch.get_num_threads()} threads"
    table(title, ["Scorer", "Seconds", "Times slangq’s", "Largest difference in F1"], rows)


def main(terms_alone=20, terms_with_sentences=5):
    bertscore(open_backend(profiles.builtin(BERTSCORE_MODEL), Ability.ENCODER), [("Good day.", "Hello.")])
    peer = bert_score.BERTScorer(model_type=BERTSCORE_MODEL, num_layers=BERTSCORE_LAYERS[BERTSCORE_MODEL])
    # On transformers 5 it loses RoBERTa's leading space. With that put back, the two can be compared.
    bert_score.utils.sent_encode = lambda tokenizer, text: tokenizer.encode(f" {text.strip()}")
    peer.score(["Good day."], ["Hello."])

    used, study = by_four_models(terms_alone)
    compared("Four models, the term alone", study, peer)
    # Other terms, as slangq remembers what it has embedded.
    others = [term for term in dict.fromkeys(row[0] for row in example_rows()) if term not in used]
    study = answered("prompts", others[:terms_with_sentences], models=[CHAT_MODEL], conditions=["all"])
    compared("One model, four prompts", study, peer)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
