"""A curator who knows one person's group tries to work out the others' from a round that asks for groups."""

import csv
import io
import random
import re
from collections import Counter, defaultdict

import pytest

from annotation.labelling import groups
from annotation.labelling.consensus.decisions import decide
from annotation.labelling.queue import answers, dealing
from annotation.models.labelling import Assignment
from slangq.accounts.models import Collection
from tests.labelling.test_groups import MEMBER, OTHER, said
from tests.voting import answer, open_round, seat, usages, work_through

API = "/api/v1/collections/queer"
TRUTH = {f"zq{letter}": MEMBER if letter < "f" else OTHER for letter in "abcdefghijkl"}


def simulate(collection, seed, truth=TRUTH, *, overlap=2, is_open=lambda name: True):
    chance = random.Random(seed)
    groups.offer(collection, [MEMBER, OTHER])
    for name, group in truth.items():
        said(collection, name, group, is_open=is_open(name))
    round = open_round(collection, usages(collection, 40), overlap, groups=[MEMBER, OTHER])
    seats = [seat(round, name) for name in truth]
    for participant in chance.choices(seats, k=70):
        for assignment in dealing.deal(participant).assignments[: chance.randint(1, 3)]:
            answer(participant, assignment, f"1 {chance.choice(['no', 'no', 'unsure', 'yes'])} yes")
        dealing.give_back_batch(participant)
    return round


def inferred(labellers, known="zqa"):
    """Whoever shares an item with a member is none, and the other way round."""
    found = {known: MEMBER}
    for _ in TRUTH:
        for names in labellers:
            if placed := next((each for each in names if each in found), None):
                found = dict.fromkeys(names, OTHER if found[placed] == MEMBER else MEMBER) | found
    return {name: group for name, group in found.items() if name in TRUTH and name != known}


def together(pairs):
    by_item = defaultdict(set)
    for item, name in pairs:
        by_item[item].add(name)
    return list(by_item.values())


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


@pytest.mark.parametrize("seed", range(2))
def test_nothing_that_a_curator_is_shown_places_anyone(collection, curator, slangq, api, pages, seed):
    round = simulate(collection, seed)
    stored = Assignment.objects.labels().values_list("item", "annotator__name")
    assert inferred(together(stored)) == {name: TRUTH[name] for name in TRUTH if name != "zqa"}

    own, page = api(curator), pages(curator)
    ids = list(round.items.values_list("usage", flat=True))
    export = slangq("labels", "export", "--collection", "queer")
    reviews = [own.get(f"{API}/adjudication/{pk}/").json() for pk in ids]
    for labellers in (
        together((row["sentence"], row["annotator"]) for row in rows_of(export)),
        [{each["annotator"] for each in review["responses"]} for review in reviews],
    ):
        assert sum(map(len, labellers)) == len(stored)
        assert inferred(labellers) == {}
        # Nor do the aliases fall into groups.
        assert set().union(*labellers) == {"Unnamed expert 1", "Unnamed expert 2"}

    shown = [
        export,
        slangq("labels", "export", "--collection", "queer", "--wide"),
        own.get(f"{API}/agreement/matrix/", {"question": "harm"}).getvalue().decode(),
        *(page.get(f"/c/queer/labelling/adjudication/{pk}/").text for pk in ids[:5]),
    ]
    for by in ("pair", "annotator", "crowd", "certainty", "group", "disputed"):
        for within in ({"by": by}, {"by": by, "round": round.pk}):
            shown += [
                own.get(f"{API}/agreement/", within).text,
                page.get("/c/queer/labelling/agreement/", within).text,
            ]
    assert "Unnamed expert 1" in shown[3]
    # As whole words, since three letters turn up by chance inside a page's CSRF token.
    assert not TRUTH.keys() & re.findall("[A-Za-z0-9]+", " ".join(shown))
    assert own.get(f"{API}/agreement/", {"by": "pair"}).json()["harm"]["unnamed_labels"] == len(stored)
    people = own.get(f"{API}/rounds/{round.pk}/progress/").json()["people"]
    assert {(each["labels"], each["skipped"]) for each in people} == {(None, None)}


def test_a_flag_is_unnamed_too(collection, curator, pages, slangq):
    groups.offer(collection, [MEMBER])
    said(collection, "zqa", MEMBER, is_open=True)
    round = open_round(collection, usages(collection, 1), groups=[MEMBER])
    [held] = dealing.deal(participant := seat(round, "zqa")).assignments
    answers.submit(participant, answers.Submission(held.pk, action="flag", comment="Odd"))
    assert "by Unnamed expert 1" in pages(curator).get(round.get_absolute_url()).text
    assert "zqa" not in slangq("labels", "export", "--collection", "queer")


def test_private_answers_change_nothing_in_the_dealing(collection):
    def dealt(collection, truth):
        round = simulate(collection, 0, truth, overlap=3, is_open=lambda name: name[-1] in "ab")
        first, labels = round.items.earliest("pk").pk, Assignment.objects.filter(item__round=round)
        return {(item - first, name[-1]) for item, name in labels.values_list("item", "annotator__name")}

    truth = TRUTH | {"zqb": OTHER}
    flipped = {MEMBER: OTHER, OTHER: MEMBER}
    opposite = {f"x{name}": group if name[-1] in "ab" else flipped[group] for name, group in truth.items()}
    real = dealt(collection, truth)
    assert len({name for _, name in real}) > 2
    assert dealt(Collection.objects.create(slug="twin", name="Twin"), opposite) == real


@pytest.mark.parametrize("shape", [[], ["--wide"]])
def test_the_export_still_goes_round(collection, slangq, tmp_path, shape):
    def load(into):
        return slangq("labels", "import", file, "--collection", into, "--json")

    def tiers(collection):
        texts = dict(collection.usages.values_list("pk", "sentence__text"))
        return {texts[pk]: each.tier for pk, each in decide(collection).items()}

    round = simulate(collection, 0)
    # One person's two labels of a sentence are one vote, in the file too.
    again = open_round(collection, [item.usage for item in round.items.all()], name="Again")
    work_through(seat(again, "zqa"))
    (file := tmp_path / "labels.csv").write_text(slangq("labels", "export", "--collection", "queer", *shape))
    assert [load("queer")[name] for name in ("added", "rejected")] == [0, 0]
    copy = Collection.objects.create(slug="copy", name="Copy")
    assert load("copy")["rejected"] == 0
    assert tiers(copy) == tiers(collection)
    assert len(Counter(tiers(copy).values())) > 1


def test_an_import_does_not_tell_who_labelled_a_sentence(collection, slangq, tmp_path):
    text = simulate(collection, 0).items.first().usage.sentence.text
    rows = "".join(f"tea,{text},{name},no\n" for name in TRUTH)
    (file := tmp_path / "guesses.csv").write_text(f"term,sentence,annotator,sense\n{rows}")
    result = slangq("labels", "import", file, "--collection", "queer", "--json")
    assert (result["added"], result["rejected"], len(result["problems"])) == (0, len(TRUTH), 1)


def test_an_export_from_before_someone_left_counts_nobody_twice(collection, slangq, tmp_path):
    round = simulate(collection, 0)
    (file := tmp_path / "labels.csv").write_text(slangq("labels", "export", "--collection", "queer"))
    Assignment.objects.filter(item__round=round).earliest("newest").annotator.delete()
    before = decide(collection).keys(), Assignment.objects.count()
    result = slangq("labels", "import", file, "--collection", "queer", "--json")
    assert "has since been deleted" in str(result["problems"])
    assert (decide(collection).keys(), Assignment.objects.count()) == before


def test_a_kept_column_does_not_name_an_unnamed_annotator(collection, slangq, tmp_path):
    [usage] = usages(collection, 1)
    (file := tmp_path / "labels.csv").write_text(
        f"term,sentence,annotator,sense,rater_email,post_id\ntea,{usage.sentence.text},A,no,zqa@example.org,p17\n"
    )
    slangq("labels", "import", file, "--collection", "queer")
    groups.offer(collection, [MEMBER])
    said(collection, "zqb", MEMBER, is_open=True)
    open_round(collection, [usage], groups=[MEMBER])
    export = slangq("labels", "export", "--collection", "queer")
    assert ("p17" in export, "zqa" in export) == (True, False)
