import numpy as np
import pytest
from scipy.stats import binomtest, chi2
from sklearn.metrics import adjusted_rand_score, silhouette_score

from annotation.rules import change, sense_groups
from annotation.rules.senses import unit
from annotation.rules.shares import assisted_share, wilson


def mixture(sizes, seed=0, noise=0.5):
    chance, truths = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    centres = 2 + chance.normal(size=(len(sizes), 32))
    return centres[truths] + noise * chance.normal(size=(len(truths), 32)), truths, centres


def test_groups_follow_the_senses_largest_first_and_find_their_definitions():
    rows, truths, centres = mixture([20, 90, 40])
    groups, typicality = sense_groups.group_usages(rows)
    assert (adjusted_rand_score(truths, groups), np.bincount(groups).tolist()) == (1, [90, 40, 20])
    assert typicality.min() > 0.9
    assert sense_groups.fitting_definitions(rows, groups, unit(centres[:2])) == [[1], [], [0]]
    assert sense_groups.silhouette(unit(rows), groups) == pytest.approx(
        silhouette_score(rows, groups, metric="cosine"), abs=1e-4
    )


@pytest.mark.parametrize("rows", [np.ones((1, 8)), np.ones((40, 8)), mixture([5, 5])[0], mixture([300])[0]])
def test_too_few_or_too_alike_are_one_group(rows):
    assert not sense_groups.group_usages(rows)[0].any()


def test_the_rates_test_and_interval_equal_the_exact_ones():
    before, after = change.Count(10, 0, 3000), change.Count(20, 0, 1000)
    assert change.rate_p(before, after) == pytest.approx(2 * binomtest(10, 30, 0.75, "less").pvalue)
    found = change.rate_interval(change.Count(10, 0, 10**6))
    assert (found.low, found.high) == pytest.approx((chi2.ppf(0.025, 20) / 2, chi2.ppf(0.975, 22) / 2))


def test_one_document_that_repeats_a_term_is_no_rise():
    assert change.rate_p(change.Count(0, 0, 1000), change.Count(40, 40 * 39 // 2, 1000)) == 1


def test_a_change_of_meaning_is_found_and_variety_alone_is_not():
    rows, *_ = mixture([30, 30])
    assert (
        change.meaning_change(rows[:30], rows[30:]) > 0.7,
        change.meaning_p(rows[:30], rows[30:]) < 1e-4,
    ) == (True, True)
    shuffles = [np.split(np.random.default_rng(seed).permutation(rows), [20]) for seed in range(200)]
    assert 0.01 < np.mean([change.meaning_p(*sides) <= 0.05 for sides in shuffles]) < 0.09
    assert change.meaning_change(rows[:2], rows[30:]) is None


@pytest.mark.parametrize("labels", [8, 20, 60])
@pytest.mark.parametrize("share", [0.05, 0.3])
@pytest.mark.parametrize("model", ["good", "backwards", "none"])
def test_shares_are_unbiased_and_covered_however_wrong_the_model(share, model, labels):
    chance = np.random.default_rng(0)
    truths = chance.random(600) < share
    good = (0.1 + 0.7 * truths + chance.normal(0, 0.15, 600)).clip(0, 1)
    predicted = {"good": good, "backwards": 1 - good, "none": np.zeros(600)}[model]
    samples = [chance.choice(600, labels, replace=False) for _ in range(1500)]
    found = [assisted_share(predicted, {at: truths[at] for at in sample}) for sample in samples]
    alone = [wilson(truths[sample].sum(), labels, 600) for sample in samples]
    width, width_alone = (np.mean([each.high - each.low for each in some]) for some in (found, alone))
    assert width < width_alone * (0.9 if (model, share) == ("good", 0.3) and labels > 8 else 1.08)
    assert np.mean([each.low <= truths.mean() <= each.high for each in found]) >= 0.93
    assert np.mean([each.value for each in found]) == pytest.approx(truths.mean(), abs=0.01)
