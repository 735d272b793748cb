"""However the files are shared among processes and chunks, the corpus is the one that one core makes."""

import json
import random

import pytest

from annotation.corpus import jobs, regrouping
from annotation.corpus.options import MiningOptions
from annotation.models.corpus import RepeatedUsage, TermMonthCount
from slangq import cores
from slangq.jobs.terminal import follow
from tests import factories

TERMS = ["tea", "shade", "kiki"]


def write_dump(chance, path, count):
    lines = [
        json.dumps(
            {
                "subreddit": chance.choice("ab"),
                "created_utc": chance.randrange(16 * 10**8, 17 * 10**8),
                "body": f"Number {chance.randrange(60)} is pure {chance.choice(TERMS)}. Then {number}.",
                "padding": "x" * 2000,
            }
        )[: 50 if number % 400 == 7 else None]
        for number in range(count)
    ]
    path.write_text("\n".join(lines))


def corpus_of(collection):
    setting = ["text", "before", "after", "month", "community"]
    usages = collection.usages.order_by("pk")
    repeats = RepeatedUsage.objects.filter(usage__collection=collection).order_by("pk")
    counts = TermMonthCount.objects.filter(term__collection=collection)
    return [
        list(usages.values_list("term__key", "given_by__name", *(f"sentence__{each}" for each in setting))),
        list(repeats.values_list("usage__sentence__text", "given_by__name", *setting[1:])),
        sorted(counts.values_list("term__key", "month_count__month", "month_count__words", "occurrences")),
    ]


@pytest.mark.parametrize(("seed", "cap"), [(0, None), (1, 10)])
def test_several_cores_and_chunks_give_what_one_does(curator, tmp_path, monkeypatch, seed, cap):
    chance, outcomes = random.Random(seed), []
    for name, count in enumerate([20, 2500, 5, 30, 10, 1200]):
        write_dump(chance, tmp_path / f"{name}.jsonl", count)
    monkeypatch.setattr("loky.cpu_count", lambda: 3)
    monkeypatch.setattr(cores, "SECONDS_ALONE", 0)
    monkeypatch.setattr(cores.Cores, "tasks_per_process", 1)
    for most, chunk_bytes in [(1, 10**9), (None, 4 * 10**6)]:
        monkeypatch.setattr(jobs, "MAX_CHUNK_BYTES", chunk_bytes)
        collection = factories.collection(f"with-{most}".lower())
        for term in TERMS:
            factories.term(collection, term)
        paths, options = sorted(tmp_path.glob("*.jsonl")), MiningOptions(cap=cap, cores=most)
        outcomes.append(
            (follow(jobs.mine_corpus(collection, paths, options, by=curator)).result, corpus_of(collection))
        )
    assert outcomes[0] == outcomes[1]
    assert (outcomes[0][0]["usages"], outcomes[0][0]["rejected"]) == (3 * (cap or 60), 13)


@pytest.mark.parametrize(("seed", "cap"), [(0, None), (1, 40)])
def test_a_large_corpus_is_the_same_in_another_order(curator, tmp_path, monkeypatch, seed, cap):
    chance, corpora, orders = random.Random(seed), [], []
    for name in "abc":
        write_dump(chance, tmp_path / f"{name}.jsonl", 150)
    (tmp_path / "copies.jsonl").write_text((tmp_path / "b.jsonl").read_text().replace("Number", "NUMBER"))
    monkeypatch.setattr(jobs, "BATCH", 50)
    for finds_per_group in [10**6, 20]:
        monkeypatch.setattr(regrouping, "FINDS_PER_GROUP", finds_per_group)
        collection = factories.collection(f"in-{finds_per_group}")
        for term in TERMS:
            factories.term(collection, term)
        paths = sorted(tmp_path.glob("*.jsonl"))
        result = follow(jobs.mine_corpus(collection, paths, MiningOptions(cap=cap), by=curator)).result
        copies = collection.usages.exclude(duplicate_of=None)
        copied = sorted(copies.values_list("sentence__text", "duplicate_of__sentence__text"))
        orders.append(corpus_of(collection))
        corpora.append([result, copied, *map(sorted, orders[-1])])
    assert corpora[0] == corpora[1]
    assert result["copies"]
    assert orders[0] != orders[1]
