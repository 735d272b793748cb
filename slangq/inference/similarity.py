"""How alike two texts are: ROUGE, chrF, BERTScore and cosine. An empty text scores 0 against any other."""

import csv
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from slangq.errors import InputError
from slangq.inference.interface import Encoder
from slangq.languages.language import IN_ENGLISH, Language
from slangq.languages.tags import ENGLISH

BERTSCORE_MODEL = "FacebookAI/roberta-large"
MULTILINGUAL_BERT = "google-bert/bert-base-multilingual-cased"
# From bert-score's own table, which cannot be imported without torch.
BERTSCORE_LAYERS = {
    BERTSCORE_MODEL: 17,
    "FacebookAI/roberta-base": 10,
    "FacebookAI/xlm-roberta-base": 9,
    "google-bert/bert-base-uncased": 9,
    "distilbert/distilbert-base-uncased": 5,
    "distilbert/distilbert-base-multilingual-cased": 5,
    "distilbert/distilroberta-base": 5,
    MULTILINGUAL_BERT: 9,
}
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The built-in models that know only English, each with the one that takes its place for other languages.
MULTILINGUAL_FOR = {
    "sentence-transformers/all-MiniLM-L6-v2": MULTILINGUAL_ENCODER,
    "sentence-transformers/all-mpnet-base-v2": MULTILINGUAL_ENCODER,
    BERTSCORE_MODEL: MULTILINGUAL_BERT,
    "FacebookAI/roberta-base": MULTILINGUAL_BERT,
    "google-bert/bert-base-uncased": MULTILINGUAL_BERT,
    "distilbert/distilbert-base-uncased": MULTILINGUAL_BERT,
    "distilbert/distilroberta-base": MULTILINGUAL_BERT,
    "facebook/bart-large-mnli": "",
    "openai-community/gpt2": "",
}
CHRF_ORDER, CHRF_BETA = 6, 2

Pairs = Sequence[tuple[str, str]]


class Match(NamedTuple):
    precision: float
    recall: float
    f1: float


def default_for(model: str, language: Language) -> str:
    """A default that was chosen for English, or what takes its place."""
    return model if language.is_english else MULTILINGUAL_FOR.get(model) or model


def require_reader(model: str, language: Language) -> None:
    """A model that knows only English gives figures for any text, and they mean nothing."""
    if model in MULTILINGUAL_FOR and not language.passes_for_english:
        remedy = MULTILINGUAL_FOR[model] or "a model that can"
        raise InputError(f"{model} cannot read {language.name}. Choose {remedy}.")


def chrf(candidate: str, reference: str) -> float:
    """sacreBLEU's default, from 0 to 1. Its scorer is slow to import, and counts each text anew."""
    orders = list(zip(character_grams(candidate), character_grams(reference), strict=False))
    shared = [
        sum(min(ours[gram], theirs[gram]) for gram in ours.keys() & theirs.keys()) for ours, theirs in orders
    ]
    if not any(shared):
        return 0.0
    precision, recall = (
        fmean(count / grams.total() for count, grams in zip(shared, side, strict=True))
        for side in zip(*orders, strict=True)
    )
    return (1 + CHRF_BETA**2) * precision * recall / (CHRF_BETA**2 * precision + recall)


@lru_cache(maxsize=512)
def character_grams(text: str) -> list[Counter[str]]:
    """Of each order that the text is long enough for, with its spaces taken out."""
    letters = "".join(text.split())
    return [
        Counter([letters[start : start + n] for start in range(len(letters) - n + 1)])
        for n in range(1, min(CHRF_ORDER, len(letters)) + 1)
    ]


def rouge_l(first: str, second: str, language: Language = IN_ENGLISH) -> float:
    """rouge-score's F1 without stemming. Its scorer takes seconds to import and fills a table a pair."""
    ours, theirs = language.tokens(first), language.tokens(second)
    places: dict[str, int] = {}
    for place, word in enumerate(ours):
        places[word] = places.get(word, 0) | 1 << place
    # A row of the longest-common-subsequence table as one integer (Hyyrö, 2004): a 0 bit is a step up.
    row = full = (1 << len(ours)) - 1
    for word in theirs:
        matched = row & places.get(word, 0)
        row = (row + matched | row - matched) & full
    return 2 * (len(ours) - row.bit_count()) / (len(ours) + len(theirs) or 1)


def rouge_n(first: str, second: str, n: int, language: Language = IN_ENGLISH) -> float:
    def grams(text: str) -> Counter[tuple[str, ...]]:
        words = language.tokens(text)
        return Counter(tuple(words[start : start + n]) for start in range(len(words) - n + 1))

    ours, theirs = grams(first), grams(second)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def texts_of(pairs: Pairs) -> list[str]:
    return list(dict.fromkeys(text for pair in pairs if all(map(str.strip, pair)) for text in pair))


def bertscore(encoder: Encoder, pairs: Pairs, layer: int = BERTSCORE_LAYERS[BERTSCORE_MODEL]) -> list[Match]:
    """Of each candidate against its reference, without idf weights."""
    texts = texts_of(pairs)
    tokens = dict(zip(texts, encoder.embed_tokens(texts, layer), strict=True)) if texts else {}

    def match(candidate: str, reference: str) -> Match:
        if min(len(tokens.get(candidate, ())), len(tokens.get(reference, ()))) <= 2:
            return Match(0.0, 0.0, 0.0)
        # The special tokens at each end can be matched with, but do not count themselves.
        alike = tokens[candidate] @ tokens[reference].T
        precision, recall = float(alike[1:-1].max(axis=1).mean()), float(alike[:, 1:-1].max(axis=0).mean())
        return Match(precision, recall, 2 * precision * recall / (precision + recall or 1))

    matches = {pair: match(*pair) for pair in set(pairs)}
    return [matches[pair] for pair in pairs]


@cache
def bertscore_baseline(model: str, layer: int, code: str = ENGLISH) -> float | None:
    """The F1 of unrelated sentences, where bert-score has measured it for this model and language."""
    package = find_spec("bert_score")
    if not package or not package.origin:
        return None
    path = Path(package.origin).parent / "rescale_baseline" / code / f"{Path(model).name}.tsv"
    rows = csv.DictReader(path.read_text().splitlines() if path.is_file() else [])
    return next((float(row["F"]) for row in rows if int(row["LAYER"]) == layer), None)


def cosines(encoder: Encoder, pairs: Pairs) -> list[float]:
    texts = texts_of(pairs)
    rows = dict(zip(texts, encoder.embed(texts), strict=True)) if texts else {}
    return [
        float(rows[first] @ rows[second]) if first in rows and second in rows else 0.0
        for first, second in pairs
    ]
