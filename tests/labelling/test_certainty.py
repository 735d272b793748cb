import random

import numpy as np
import pytest

from annotation.labelling.agreement.certainty import adjudication_queue
from annotation.labelling.consensus.decisions import decide
from annotation.rules.ratings import first_alike

HATECHECK = "labels/hatecheck-annotations.csv"
# From crowd-kit 1.4.2's DawidSkene(n_iter=100, tol=-inf). A reliability is its priors times its diagonal.
HATEFUL = {"2115": 0.1269523031, "1582": 0.9125071522, "3166": 0.9688585519, "877": 0.9770520681}
RELIABILITY = {"label_2": 0.9502227531, "label_7": 0.9606434378, "label_8": 0.9984591107}


def test_hatecheck_equals_crowd_kit(slangq, outside_data):
    asked = ("agreement", "--file", outside_data / HATECHECK, "--json", "--by")
    items = slangq(*asked, "certainty")["by_certainty"]
    hateful = {each["item"]: each["probabilities"]["hateful"] for each in items}
    assert {item: hateful[item] for item in HATEFUL} == pytest.approx(HATEFUL, abs=1e-7)
    assert sum(hateful.values()) == pytest.approx(2656.955026585, abs=1e-5)
    assert [each["item"] for each in items if each["needs_label"]] == ["2115"]
    people = {each["name"]: each["reliability"] for each in slangq(*asked, "annotator")["by_annotator"]}
    assert {name: people[name] for name in RELIABILITY} == pytest.approx(RELIABILITY, abs=1e-7)


@pytest.mark.parametrize("labels", [0, 1, 300, 3000])
def test_items_are_alike_exactly_when_their_labels_are(labels):
    item, code = np.random.default_rng(labels).integers([[500], [3]], size=(2, labels))
    items, firsts = first_alike(item, code)
    patterns = [sorted(code[item == each]) for each in sorted(set(item))]
    assert (items.tolist(), firsts.tolist()) == (sorted(set(item)), list(map(patterns.index, patterns)))


@pytest.fixture
def load(slangq, collection, tmp_path):
    def run(rows):
        lines = "".join(
            f"tea,The tea of {item}.,{who},yes,{harm},{group}\n" for item, who, harm, group in rows
        )
        (tmp_path / "labels.csv").write_text(f"term,sentence,annotator,sense,harm,group\n{lines}")
        slangq("labels", "import", tmp_path / "labels.csv", "--collection", "queer", "--json")

    return run


def breakdown(slangq, by):
    return slangq("agreement", "--collection", "queer", "--question", "harm", "--by", by, "--json")["harm"][
        f"by_{by}"
    ]


def test_a_groups_view_is_not_unreliability_and_guessing_is(load, slangq):
    chance, rows = random.Random(0), []
    for item in range(90):
        outside = ["no", "unsure", "yes"][item % 3]
        inside = "no" if item % 3 == 1 or item % 6 == 2 else outside
        rows += [(item, f"out{number}", outside, "outside") for number in range(5)]
        rows += [(item, f"in{number}", inside, "inside") for number in range(2)]
        rows.append((item, "guesser", chance.choice(["no", "unsure", "yes"]), "outside"))
    load(rows)
    people = {each["name"]: each for each in breakdown(slangq, "annotator")}
    assert [name for name, each in people.items() if each["is_far"]] == ["guesser"]
    assert (people["in0"]["follows_group"], people["in0"]["reliability"]) == (True, pytest.approx(1))
    assert not people["guesser"]["follows_group"]
    assert people["guesser"]["reliability"] < 0.5
    split = [each for each in breakdown(slangq, "certainty") if each["groups_differ"]]
    assert len(split) == 45
    assert not any(each["needs_label"] for each in split)


def test_the_least_sure_is_adjudicated_first_and_no_tier_moves(load, slangq, collection):
    chance, rows = random.Random(1), []
    for item in range(60):
        truth = "no" if item % 2 else "unsure"
        rows += [(item, who, truth if chance.random() < 0.9 else "no", "") for who in "ABC"]
        rows.append((item, "guesser", chance.choice(["no", "unsure"]), ""))
    rows += [("clear", "A", "unsure", ""), ("clear", "guesser", "no", "")]
    load([*rows, ("alone", "newcomer", "no", "")])
    queue = adjudication_queue(collection)
    sureness = [each.probability for each in queue.values()]
    assert len(set(sureness)) > 2
    assert sureness == pytest.approx(sorted(sureness), abs=1e-6)
    clear = collection.usages.get(sentence__text__contains="clear").pk
    assert queue[clear].probability > 0.9
    assert (decide(collection)[clear].tier, queue[clear].ground) == ("internal", "tie")
    alone = str(collection.usages.get(sentence__text__contains="alone").pk)
    [found] = [each for each in breakdown(slangq, "certainty") if each["item"] == alone]
    assert (found["majority"], found["probability"], found["needs_label"]) == ("no", None, True)
