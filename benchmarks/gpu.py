"""Each local backend and the sense model on a GPU beside the CPU, then the SLAyiNG preset. Needs CUDA.

With --offline, models of the same shapes with random weights stand in for the real ones. They cost the
same to run, but their figures mean nothing, and their replies always run to the cap.
"""

import os
import sys

import numpy as np
import torch
import transformers

from annotation.assistance.asking import SENTENCE_ENCODER
from annotation.rules.windows import usage_window
from benchmarks import SCRATCH
from benchmarks.example_runs import example_rows
from benchmarks.frame import table, timed
from benchmarks.senses import DEFINITIONS, probabilities, terms_of
from evaluation.runs.launching import Request, launch
from slangq.accounts.credentials import command_line_user
from slangq.inference.backends import unwatched
from slangq.inference.interface import Message, Prompt
from slangq.inference.local import loading
from slangq.inference.local.causal import CausalModel
from slangq.inference.local.chat import LocalChat
from slangq.inference.local.classifier import ClassifierModel
from slangq.inference.local.encoder import EncoderModel
from slangq.inference.local.masked import MaskedModel
from slangq.inference.local.source import ModelSource
from slangq.jobs.runner import wait_for
from tests import factories
from tests.tiny_models import SPECIAL, TEMPLATE, byte_tokenizer

DEVICES = ["cpu", "cuda"]
REAL = {
    "chat": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "masked": "google-bert/bert-base-uncased",
    "classifier": "unitary/toxic-bert",
    "senses": SENTENCE_ENCODER,
}
SMOLLM = {
    "vocab_size": 49152,
    "hidden_size": 576,
    "intermediate_size": 1536,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "tie_word_embeddings": True,
    "eos_token_id": 1,
}
TEXTS, PROMPTS, REPLY_TOKENS, LABELS = 2048, 256, 48, 100


def stand_ins(texts):
    names = dict.fromkeys(["cls_token", "sep_token", "pad_token"], SPECIAL[0]) | {"mask_token": SPECIAL[2]}
    tokenizer = byte_tokenizer(**names).train_new_from_iterator(texts, 3000, show_progress=False)
    tokenizer.chat_template = TEMPLATE
    torch.manual_seed(0)
    models = {
        "chat": transformers.LlamaForCausalLM(transformers.LlamaConfig(**SMOLLM)),
        "masked": transformers.BertForMaskedLM(transformers.BertConfig()),
        "classifier": transformers.BertForSequenceClassification(transformers.BertConfig()),
        "senses": transformers.MPNetModel(transformers.MPNetConfig()),
    }
    for name, model in models.items():
        model.save_pretrained(SCRATCH / name)
        tokenizer.save_pretrained(SCRATCH / name)
    return {name: str(SCRATCH / name) for name in models}


def questions(texts):
    return [Prompt((Message("user", f"Explain the slang here: {text}"),), REPLY_TOKENS) for text in texts]


def written(model, texts):
    return [reply.raw for reply in model.reply(questions(texts))]


def every_token(model, texts):
    return model.score_positions(texts, [range(len(tokens.ids)) for tokens in model.tokenise(texts)])


def log_probabilities(model, texts):
    return [each.log_probabilities for each in model.score(texts)]


def usage_vectors(model, texts):
    return model.embed_words([usage_window(text, [[0, text.index(" ")]]) for text in texts])


WORK = {
    "Generation": (LocalChat, "chat", PROMPTS, written),
    "Next token": (LocalChat, "chat", TEXTS, lambda m, texts: m.probabilities(questions(texts), "12345")),
    "Causal scores": (CausalModel, "chat", TEXTS, log_probabilities),
    "Masked scores, every token": (MaskedModel, "masked", PROMPTS, every_token),
    "Token embeddings": (EncoderModel, "masked", TEXTS, lambda m, texts: m.embed_tokens(texts, 9)),
    "Sentence embeddings": (EncoderModel, "masked", TEXTS, lambda m, texts: m.embed(texts)),
    "Usages for the sense model": (EncoderModel, "senses", TEXTS, usage_vectors),
    "Classifier": (
        ClassifierModel,
        "classifier",
        TEXTS,
        lambda m, texts: [[*x.values()] for x in m.classify(texts)],
    ),
}


def opened(device, backend, model):
    """The commit keeps the two devices' caches apart."""
    os.environ["SLANGQ_DEVICE"] = device
    return backend(ModelSource(model, commit=device), unwatched)


def on(device, backend, model, action, texts):
    loaded = opened(device, backend, model)
    action(loaded, [f"Warm up. {text}" for text in texts[:16]])
    return timed(lambda: action(loaded, texts))


def distance(first, second):
    if isinstance(first[0], str):
        return f"{sum(x != y for x, y in zip(first, second, strict=True))} replies"
    return f"{max(np.abs(np.subtract(x, y)).max() for x, y in zip(first, second, strict=True)):.0e}"


def sense_model(model, texts):
    """Trained on each device's vectors. The labels are arbitrary, and training itself is on the CPU."""
    usages = {
        term: [(f"{term}: {text}", [[0, len(term)]], None) for text in texts[start :: len(DEFINITIONS)]]
        for start, term in enumerate(DEFINITIONS)
    }
    truths = [np.arange(len(own)) % 3 == 0 for own in usages.values()]
    found = []
    for device in DEVICES:
        embedding, terms = timed(lambda device=device: terms_of(opened(device, EncoderModel, model), usages))
        labelled = [range(min(LABELS, len(own))) for own in truths]
        training, slang = timed(lambda terms=terms, labelled=labelled: probabilities(terms, truths, labelled))
        found.append(slang)
        yield [device, embedding, training, distance(found[0], slang)]


def short_of_memory(model, texts):
    """The process is allowed too little for a batch of the usual size."""
    _, expected = on("cuda", CausalModel, model, log_probabilities, texts)
    allowed = (torch.cuda.memory_allocated() + 2**29) / loading.memory()[1]
    torch.cuda.set_per_process_memory_fraction(allowed)
    _, found = on("cuda", CausalModel, model, log_probabilities, texts)
    torch.cuda.set_per_process_memory_fraction(1.0)
    return torch.cuda.memory_stats()["num_ooms"], distance(expected, found)


def preset(models):
    release = factories.release(factories.collection("example"))
    for number, (term, definition, text) in enumerate(example_rows()):
        if term.lower() in text.lower():
            tier, split = "public" if number % 7 else "internal", "train" if number % 5 else "test"
            factories.release_item(release, term, definition, text, tier, split=split)
    tested = [models[kind] for kind in ("chat", "masked", "classifier")]
    study = launch(Request(preset="slaying", models=tested, releases=[release]), by=command_line_user())
    seconds, job = timed(lambda: wait_for(study.job))
    study.refresh_from_db()
    assert study.state == "done", [job.message, *(run.failure for run in study.runs.all())]
    before, after, _ = study.tables[-1].rows["Test bits per byte"]
    return [study.runs.count(), seconds, before.value, after.value]


def main():
    if not torch.cuda.is_available():
        print("There is no CUDA device, so there is nothing to measure.")
        return
    sentences = [text for _, _, text in example_rows()]
    texts = [f"{sentences[n % len(sentences)]} ({n})" for n in range(TEXTS)]
    models, rows = stand_ins(sentences) if "--offline" in sys.argv else REAL, []
    for name, (backend, kind, count, action) in WORK.items():
        (slow, first), (quick, second) = (
            on(device, backend, models[kind], action, texts[:count]) for device in DEVICES
        )
        rows.append([name, count, count / slow, count / quick, distance(first, second)])
    title = f"{loading.device_name()} beside {torch.get_num_threads()} threads, torch {torch.__version__}"
    table(title, ["Work", "Texts", "CPU, a second", "GPU, a second", "Largest difference"], rows)
    header = ["Device", "Seconds to embed", "To train", "Largest difference in probability"]
    table(f"The sense model on {TEXTS:,} usages", header, sense_model(models["senses"], texts))
    loading.unload()
    header = ["Times out of memory", "Largest difference"]
    table("Causal scores with 0.5 GB to spare", header, [short_of_memory(models["chat"], texts)])
    loading.unload()
    header = ["Runs", "Seconds", "Test bits per byte before", "After training"]
    table("The SLAyiNG preset on the GPU", header, [preset(models)])


if __name__ == "__main__":
    main()
