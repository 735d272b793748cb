import json

import krippendorff
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.rules import agreement
from annotation.rules.agreement import Level, Patterns, cohen, measure, measure_pair

TABLES = st.lists(st.lists(st.integers(0, 4), min_size=4, max_size=4), min_size=2, max_size=25)


def counted(units, categories):
    return [[list(unit).count(category) for category in categories] for unit in units]


@pytest.fixture(scope="module")
def reference(outside_data):
    return json.loads((outside_data / "reference/agreement.json").read_text())


@pytest.mark.parametrize("name", ["krippendorff_4x12", "krippendorff_3x15"])
def test_alpha_at_each_level_is_the_published_one(reference, name):
    counts = counted(zip(*reference[name]["matrix"], strict=True), range(1, 6))
    for level, published in (reference[name]["published"] | reference[name].get("recomputed", {})).items():
        found = measure(counts, "12345", Level(level), range(1, 6)).alpha.value
        assert found == pytest.approx(published, abs=10 ** -len(str(published)[2:]) / 2)


def test_gwets_tables(reference):
    raters, spread, pair = (
        reference[name] for name in ("cac.raw4raters", "distrib.6raters", "cont3x3abstractors")
    )
    table = [list(map(int, row[1:])) for row in pair["table"][1:]]
    cases = [
        (raters, measure(counted((row[1:] for row in raters["table"][1:]), "12345"), "12345"), "fleiss"),
        (spread, measure([list(map(int, row[1:])) for row in spread["table"][1:]], "12345"), "fleiss"),
        (pair, measure_pair(table, "123"), "scott"),
    ]
    for published, found, fleiss in cases:
        expected = [published[name]["value"] for name in ("alpha", "ac1", fleiss)]
        assert [found.alpha.value, found.ac1.value, found.fleiss.value] == pytest.approx(expected, abs=1e-5)
    assert cases[0][1].raw.value == pytest.approx(raters["pa"])
    kappa = cohen(table)
    assert kappa.value == pytest.approx(pair["cohen"]["value"])
    assert kappa.high - kappa.low == pytest.approx(2 * 1.96 * pair["cohen"]["se"], rel=0.1)


def test_fleiss_tables(reference):
    first, second = reference["fleiss_1971"], reference["fleiss_wikipedia"]
    assert measure(counted(first["matrix"], range(1, 6)), "12345").fleiss.value == pytest.approx(
        first["fleiss"]
    )
    assert measure(second["matrix"], "12345").fleiss.value == pytest.approx(second["fleiss"], abs=5e-4)


def test_a_rare_answer_gives_alpha_zero_beside_high_raw_agreement():
    found = measure([[2, 0]] * 49 + [[1, 1]], ["no", "yes"])
    assert (found.alpha.value, found.raw.value) == (pytest.approx(0), pytest.approx(0.98))
    assert found.prevalence == pytest.approx({"no": 0.99, "yes": 0.01})
    assert found.ac1.value == pytest.approx((0.98 - 0.0198) / (1 - 0.0198))


@pytest.mark.parametrize(
    ("counts", "reason"),
    [
        ([[1, 0], [0, 1]], agreement.NO_SHARED_ITEMS),
        ([[0, 0]], agreement.NO_SHARED_ITEMS),
        ([[3, 0], [2, 0], [0, 1]], agreement.ONE_CATEGORY),
    ],
)
def test_what_cannot_be_measured_is_undefined_with_the_reason(counts, reason):
    found = measure(counts, "ab")
    assert (found.undefined, found.alpha.value, found.ac1.value, found.fleiss.value) == (
        reason,
        None,
        None,
        None,
    )


@settings(derandomize=True, deadline=None, max_examples=60)
@given(TABLES, st.sampled_from(Level))
def test_the_resampled_alpha_is_the_librarys(counts, level):
    patterns, values = Patterns(counts), np.array([1.0, 2, 4, 8])
    if np.count_nonzero(patterns.shared.any(axis=0)) > 1:
        ours = patterns.alpha(patterns.frequency[None].astype(float), level, values)[0]
        theirs = krippendorff.alpha(
            value_counts=np.array(counts), value_domain=values, level_of_measurement=level.value
        )
        assert ours == pytest.approx(theirs, abs=1e-9)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(TABLES, st.randoms())
def test_the_order_of_items_changes_nothing(counts, chance):
    assert measure(counts, "abcd") == measure(chance.sample(counts, len(counts)), "abcd")


def test_resampling_in_blocks_changes_nothing(monkeypatch):
    counts = np.random.default_rng(1).multinomial(5, [0.6, 0.3, 0.1], 80)
    whole = measure(counts, "abc").alpha
    monkeypatch.setattr(agreement, "CELLS_AT_ONCE", 1000)
    assert vars(measure(counts, "abc").alpha) == pytest.approx(vars(whole))


def test_intervals_cover_the_true_value_about_95_times_in_100():
    chance = np.random.default_rng(2)

    def study(items):
        says_yes = np.where(chance.random(items) < 0.3, 0.85, 0.1)
        return np.column_stack([yes := chance.binomial(3, says_yes), 3 - yes])

    true = measure(study(300_000), "ab").alpha.value
    intervals = [measure(study(200), "ab").alpha for _ in range(200)]
    assert 180 <= sum(each.low <= true <= each.high for each in intervals) <= 198


def test_a_few_unanimous_items_are_not_certainty():
    found = measure([[2, 0]] * 5 + [[0, 2]] * 5, ["yes", "no"])
    assert (found.raw.low, found.alpha.value, found.alpha.low) == (pytest.approx(0.6915, abs=1e-4), 1, None)
