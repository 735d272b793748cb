import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import CHRF

from slangq.inference.similarity import bertscore_baseline, chrf, rouge_l, rouge_n

texts = st.lists(
    st.sampled_from(["tea", "Tea,", "the", "is", "hot", "café", "2", "💅", "it's"]), max_size=80
).map(" ".join)


@settings(derandomize=True, deadline=None)
@given(texts, texts)
def test_rouge_equals_the_library(first, second):
    expected = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(first, second)
    assert rouge_l(first, second) == pytest.approx(expected["rougeL"].fmeasure)
    assert rouge_n(first, second, 1) == pytest.approx(expected["rouge1"].fmeasure)
    assert rouge_n(first, second, 2) == pytest.approx(expected["rouge2"].fmeasure)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab \n破💅", max_size=12) | texts, st.text("ab \n破💅", max_size=12) | texts)
def test_chrf_equals_the_library(candidate, reference):
    assert chrf(candidate, reference) == pytest.approx(
        CHRF().sentence_score(candidate, [reference]).score / 100
    )


@pytest.mark.models
def test_baselines_are_those_of_the_library():
    assert bertscore_baseline("FacebookAI/roberta-large", 17) == 0.83122575
    assert bertscore_baseline("someone/unknown", 17) is None
