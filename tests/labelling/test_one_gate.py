"""Faults that came of working the same fact out in two places."""

import tracemalloc

import krippendorff
import numpy as np
import pytest

from annotation.labelling import adjudication
from annotation.labelling.agreement.breakdowns import AgreementOptions, report
from annotation.labelling.agreement.pairs import Pairs
from annotation.labelling.consensus.decisions import decide, decided_senses, decision_on
from annotation.labelling.queue import dealing
from annotation.labelling.rounds.sampling import Sampling
from annotation.models.labelling import Assignment
from annotation.models.releases import Removal
from annotation.rules.agreement import Level, measure
from annotation.rules.ratings import Ratings
from evaluation.runs.sources import load_release
from evaluation.tasks.toxicity import Toxicity
from slangq.inference import cache
from tests import factories
from tests.voting import (
    answer,
    build,
    draw,
    labelled,
    open_round,
    rule,
    seat,
    texts,
    usages,
    vote,
    work_through,
)

HEADER = "term,sentence,annotator,sense,harm,in_group\n"


@pytest.fixture
def load(slangq, tmp_path):
    def run(command, content, *options):
        (tmp_path / "file.csv").write_text(content)
        return slangq(command, "import", tmp_path / "file.csv", "--collection", "queer", "--json", *options)

    return run


def test_a_lone_annotators_slip_only_holds_and_a_verdict_withdraws(collection, monkeypatch):
    forgotten = []
    monkeypatch.setattr(cache, "forget", forgotten.append)
    [usage] = usages(collection, 1)
    own = seat(open_round(collection, [usage]), "a")
    (card,), _ = work_through(own)
    release = build(collection, published=True)

    answer(own, card, "1 yes no")
    assert (texts(release), adjudication.waiting(collection)) == (set(), {usage.pk: "dissent"})
    answer(own, card, "1 no yes")
    assert (texts(release), forgotten, Removal.objects.count()) == ({usage.sentence.text}, [], 0)

    answer(own, card, "1 yes no")
    rule(usage, "1 yes no")
    assert (len(forgotten), Removal.objects.count(), adjudication.waiting(collection)) == (1, 1, {})


def test_a_models_labels_are_suggestions(load, collection):
    read = labelled(collection, "Tea that a person read.")
    rows = "tea,Unread tea.,m,yes,no,yes\ntea,Tea that a person read.,m,no,yes,no\n"
    rows += "tea,Unread tea.,adjudication,yes,no,\n"
    result = load("labels", HEADER + rows, "--by", "model")
    assert (result["added"], "none can be a verdict" in result["problems"][0]) == (2, True)
    release, unread = build(collection), collection.usages.exclude(pk=read.pk).get()
    assert (texts(release), len(release.items.get().votes)) == ({read.sentence.text}, 1)
    assert (list(decided_senses(collection)), draw(collection, Sampling())) == ([read.pk], [unread.pk])
    assert report(collection, AgreementOptions())["harm"]["raters"] == 1
    suggestions = collection.rounds.last()
    assert report(collection, AgreementOptions(round=suggestions.pk))["harm"]["labels"] == 2


def test_simulated_labels_count_and_say_so(load, collection):
    load("labels", HEADER + "tea,Some tea.,s,yes,no,yes\n", "--by", "simulated")
    release = build(collection)
    assert (texts(release), release.facts["labellers"][0]["nature"]) == ({"Some tea."}, "simulated")


def test_an_experts_new_doubt_reaches_an_open_crowd_round(collection):
    [usage] = usages(collection, 1)
    expert = seat(open_round(collection, [usage]), "a")
    (card,), _ = work_through(expert)
    volunteer = seat(open_round(collection, [usage], kind="crowd"), "v")
    answer(expert, card, "1 unsure yes")
    assert dealing.deal(volunteer).assignments == []
    answer(expert, card, "1 no yes")
    assert len(dealing.deal(volunteer).assignments) == 1


@pytest.mark.parametrize(
    ("said", "tier"),
    [
        ("1 unsure no", "internal"),
        ("1 unsure yes", "restricted"),
        ("none", "internal"),
        ("1 no no", "public"),
    ],
)
def test_adoption_never_loosens(load, collection, said, tier):
    labelled(collection, "Tea and shade.", said)
    load(
        "release",
        "term,definition,sentence\ntea,Gossip.,Tea and shade.\nshade,Insult.,Tea and shade.\n",
        "--tier",
        "public",
    )
    tiers = dict(collection.releases.get().items.values_list("term", "tier"))
    assert tiers == {"tea": tier, "shade": "public" if said == "none" else tier}


def test_a_second_set_does_not_loosen_the_first(load, collection):
    load("release", "term,definition,sentence,harm\ntea,Gossip.,Some tea.,unsure\n", "--tier", "public")
    assert (
        load("release", "term,definition,sentence\ntea,Gossip.,Some tea.\n", "--tier", "public")["public"]
        == 0
    )


@pytest.mark.parametrize("policy", ["cautious", "majority"])
def test_one_harmful_vote_beside_two_with_no_slang_sense_is_adjudicated(collection, policy):
    usage = labelled(collection, "Some tea.", "1 yes no", "none", "none")
    assert (decide(collection, policy)[usage.pk].reason, list(adjudication.waiting(collection))) == (
        "dissent",
        [usage.pk],
    )


def test_the_toxicity_audit_takes_only_settled_harm_as_gold(collection):
    vote(factories.usage(collection, "tea", "One vote of three on this tea."), "1 yes no", overlap=3)
    labelled(collection, "Settled tea.", "1 yes no")
    items = load_release(build(collection), Toxicity, Toxicity.params_class()).items
    assert [item.text for item in items] == ["Settled tea."]


def test_a_crowd_round_reads_the_experts_on_its_own_scale(collection):
    factories.term(collection, "read", "To mock.", "To recognise as trans.")
    every = usages(collection, 4, term="read")
    work_through(
        seat(open_round(collection, every), "a"),
        lambda usage: "2 no yes" if usage == every[0] else "1 no yes",
    )
    crowd = open_round(collection, every, kind="crowd")
    work_through(seat(crowd, "v"))
    # Three of four agree; of four categories, sense 1 has a share of 7/8 and sense 2 of 1/8.
    chance = 2 * (7 / 8) * (1 / 8) / 3
    for round in (crowd.pk, None):
        found = report(collection, AgreementOptions(round=round, by="crowd"))["sense"]
        assert found["crowd_ac1"]["mean"] == pytest.approx((0.75 - chance) / (1 - chance))


def test_an_answer_that_the_gate_does_not_know_passes_through(collection, slangq):
    usage = labelled(collection, "Some tea.", "1 no yes", "1 no yes")
    for label in Assignment.objects.all():
        label.values["offence"] = "2"
        label.save()
    decision = decision_on(usage)
    assert (decision.tier, decision.labels.values()["offence"]) == ("public", "2")
    assert texts(build(collection)) == {"Some tea."}
    assert slangq("labels", "export", "--collection", "queer").splitlines()[0].endswith(",offence")


def test_a_high_sense_number_adds_no_categories_and_ac1_still_counts_them(collection):
    factories.term(collection, "tea", *(f"Sense {number}." for number in range(1, 81)))
    labelled(collection, "Tea one.", "1 no yes", "80 no yes")
    labelled(collection, "Tea two.", "1 no yes", "1 no yes")
    found = report(collection, AgreementOptions())["sense"]
    assert list(found["prevalence"]) == ["sense 1", "sense 80", "none", "unsure"]
    chance = 2 * 0.75 * 0.25 / 81
    assert found["ac1"]["value"] == pytest.approx((0.5 - chance) / (1 - chance))


@pytest.mark.parametrize("level", Level)
def test_alpha_equals_the_librarys(level):
    counts = np.random.default_rng(0).integers(0, 3, (200, 5))
    expected = krippendorff.alpha(
        value_counts=counts, value_domain=[1, 2, 3, 5, 8], level_of_measurement=level.value
    )
    assert measure(counts, "abcde", level, [1, 2, 3, 5, 8]).alpha.value == pytest.approx(expected, abs=1e-12)


def test_memory_follows_the_labels_with_a_thousand_raters_or_eighty_categories():
    item, rater = np.divmod(np.arange(20_000), 1000)
    counts = np.zeros((30_000, 82), np.int64)
    counts[:, 0], counts[0, 79] = 2, 1
    tracemalloc.start()
    pairs = Pairs(Ratings(item, rater, (item + rater) % 3, "abc"), {n: f"r{n:04}" for n in range(1000)})
    measure(counts, [str(n) for n in range(82)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(pairs), pairs[2].other, pairs[2].raw, pairs[-1].items) == (499_500, "r0003", 1, 20)
    assert peak < 100 * 2**20


def test_pairs_come_a_page_at_a_time(load, api, curator):
    load("labels", HEADER + "".join(f"tea,Some tea.,r{n:02},yes,no,\n" for n in range(21)))
    url = "/api/v1/collections/queer/agreement/?by=pair&question=harm"
    first, last = (api(curator).get(url + page).json()["harm"] for page in ("", "&page=5"))
    assert (len(first["by_pair"]), len(last["by_pair"]), first["count"], first["pages"]) == (50, 10, 210, 5)
