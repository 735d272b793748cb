import json

import openpyxl
import pytest
from django.core.management import CommandError

from annotation.labelling import adjudication
from annotation.releases.credit import labelled_by
from tests import factories
from tests.voting import labelled, rule, texts, vote

SET = """term,definition,sentence
arvo,Afternoon.,See you this arvo.
arvo,afternoon,Arvo tea?
tea,Gossip.,Spill the tea.
"""


@pytest.fixture
def adopt(slangq, tmp_path, collection):
    def run(content, tier="public", *options):
        (tmp_path / "set.csv").write_text(content)
        result = slangq(
            "release",
            "import",
            tmp_path / "set.csv",
            "--collection",
            "queer",
            "--tier",
            tier,
            "--json",
            *options,
        )
        return collection.releases.get(version=result["version"]), result

    return run


@pytest.mark.parametrize("tier", ["public", "restricted"])
def test_a_set_becomes_a_draft_in_the_named_tier(adopt, tier):
    release, result = adopt(SET, tier)
    assert (result[tier], release.is_published, labelled_by(release)) == (3, False, ["labelled elsewhere"])
    assert sorted(release.senses.values_list("term", "definition")) == [
        ("arvo", "Afternoon."),
        ("tea", "Gossip."),
    ]
    assert adopt(SET, tier)[0].content_hash == release.content_hash


def test_the_tier_must_be_named(slangq, tmp_path):
    with pytest.raises(CommandError, match="tier"):
        slangq("release", "import", tmp_path, "--collection", "queer")


def test_the_optional_columns(adopt):
    release, result = adopt(
        "Word;Meaning;Example;Categories;Alternatives;Variety;Type;Harm\n"
        "arvo;Afternoon.;This arvo.;Slang, Shorthand;After noon.|P.m.;en-AU;web;No\n"
        "arvo;Afternoon.;That arvo.;;;en-AU;GEN;no\n"
        "arvo;Afternoon.;Odd arvo.;;;en-AU;web;unsure\narvo;Afternoon.;Bad arvo.;;;en-AU;web;yes\n"
        "arvo;Afternoon.;BAD ARVO!;;;en-AU;web;no\narvo;Afternoon.;Blank arvo.;;;en-AU;web;\n"
        "arvo;Afternoon.;This arvo.;;;en-AU;web;no\narvo;Avocado.;This arvo.;;;en-AU;web;no\n"
        "arvo;Afternoon.;Not here.;;;en-AU;web;no\narvo;Afternoon.;An arvo.;;;en-AU;print;no\n"
    )
    assert [result[name] for name in ("public", "restricted", "internal", "duplicate", "rejected")] == [
        2,
        1,
        3,
        1,
        3,
    ]
    assert dict(release.items.filter(tier="public").values_list("sentence__text", "is_synthetic")) == {
        "This arvo.": False,
        "That arvo.": True,
    }
    sense = release.senses.get()
    assert (sense.variety, sense.tags, sense.alternatives) == (
        "en-AU",
        {"category": ["Shorthand", "Slang"]},
        ["After noon.", "P.m."],
    )


def test_what_is_known_here_still_holds(adopt, collection, slangq):
    labelled(collection, "Spill the tea.", "1 yes no")
    labelled(collection, "Arvo tea?", "1 unsure yes")
    release, _ = adopt(SET)
    assert (texts(release), texts(release, "restricted")) == ({"See you this arvo."}, {"Arvo tea?"})
    assert collection.terms.get(key="tea").senses.count() == 1
    slangq("release", "take-down", "See you this arvo.", "--collection", "queer")
    assert texts(adopt(SET)[0]) == set()


def test_another_collections_verdict_comes_before_this_ones_curators(adopt, collection):
    release, _ = adopt(SET)
    labelled(factories.collection("other"), "Spill the tea.", "1 yes no")
    usage = collection.usages.get(term__key="tea")
    assert (len(texts(release)), adjudication.waiting(collection)) == (2, {usage.pk: "elsewhere"})
    rule(usage, "1 no yes")
    assert len(texts(release)) == 3


def test_a_file_with_no_usable_row_makes_no_release(adopt, collection):
    with pytest.raises(CommandError, match=r"no row could be adopted\. line 2: the term is not in"):
        adopt("term,definition,sentence\narvo,Afternoon.,Nothing.\n")
    assert not collection.releases.exists()


def with_column(heading, harmful="yes", harmless="no"):
    return (
        f"term,definition,sentence,{heading}\n"
        f"tea,Gossip.,Vile tea.,{harmful}\ntea,Gossip.,Nice tea.,{harmless}\n"
    )


@pytest.mark.parametrize(
    "column",
    [("Harm (yes/no)",), ("toxic", 1, 0), ("harm_label", "harmful", "not harmful"), ("isOffensive",)],
)
def test_harm_is_read_under_its_other_names(adopt, column):
    assert texts(adopt(with_column(*column))[0]) == {"Nice tea."}


@pytest.mark.parametrize(
    "column", [("toxicity_score", 0.9, 0.1), ("not_harmful",), ("label", "hateful", "neutral")]
)
def test_an_unread_column_about_harm_stops_a_public_import(adopt, collection, column):
    with pytest.raises(CommandError, match=f"the column “{column[0]}” may mark harmful.*--ignore-column"):
        adopt(with_column(*column))
    assert not collection.sentences.exists()
    assert adopt(with_column(*column), "restricted")[1]["restricted"] == 2


def test_such_a_column_can_be_mapped_or_dismissed(adopt):
    _, result = adopt(with_column("NSFW"), "public", "--ignore-column", "nsfw")
    assert (result["public"], result["columns_ignored"]) == (2, ["NSFW"])
    release, result = adopt(with_column("NSFW"), "public", "--column", "harm=nsfw")
    assert (texts(release), result["columns_read"][-1]) == ({"Nice tea."}, "NSFW (as harm)")


def test_a_sheet_of_harmful_rows_stops_a_public_import(slangq, collection, tmp_path):
    book = openpyxl.Workbook()
    for name, sentence in [("Fine", "Nice tea."), ("Offensive ones", "Vile tea.")]:
        sheet = book.create_sheet(name)
        sheet.append(["term", "definition", "sentence"])
        sheet.append(["tea", "Gossip.", sentence])
    book.save(file := tmp_path / "set.xlsx")
    command = ("release", "import", file, "--collection", "queer", "--tier", "public")
    with pytest.raises(CommandError, match=r"called “Offensive ones”.*--sheet"):
        slangq(*command)
    slangq(*command, "--sheet", "Fine")
    assert texts(collection.releases.get()) == {"Nice tea."}


def test_a_known_column_can_be_ignored_and_a_misspelt_one_is_refused(adopt):
    with pytest.raises(CommandError, match="no column “Yaer” to ignore"):
        adopt(OWN, "public", "--ignore-column", "Yaer")
    release, result = adopt(OWN, "public", "--ignore-column", "ID", "--ignore-column", "year")
    assert (release.further_columns, result["columns_ignored"]) == (
        ["original_sense"],
        ["id", "Year", "author"],
    )


@pytest.mark.parametrize(
    "rejected",
    [
        "come out,To disclose.,He spilled the tea; a freak!,yes",
        ",,He spilled the tea; a freak!,harmful",
        "tea,Gossip.,He spilled the tea, a freak!,yes",
        'tea,"Gossip" or so,He spilled the tea; a freak!,yes',
    ],
)
def test_harm_in_a_rejected_row_still_holds_the_sentence(adopt, rejected):
    header, harmless = "term,definition,sentence,harm\n", "tea,Gossip.,He spilled the tea; a freak!,no\n"
    earlier, _ = adopt(header + harmless)
    later, result = adopt(f"{header}{rejected}\ntea,Gossip.,Nice tea.,no\n")
    assert (result["rejected"], texts(earlier), texts(later)) == (1, set(), {"Nice tea."})
    assert texts(adopt(f"{header}{rejected}\n{harmless}")[0]) == set()


def test_harm_that_cannot_be_read_keeps_the_sentence_back(adopt):
    release, _ = adopt("term,definition,sentence,harm\ntea,Gossip.,Odd tea.,very\ntea,Gossip.,Odd tea!,no\n")
    assert texts(release) == set()


OWN = """id,term,definition,sentence,split,Year,Sense,author
x0,tea,Gossip.,Spill the tea.,test,2010,a,zqperson
x1,tea,Gossip.,More tea please.,dev,2011,b,zqperson
x2,arvo,Afternoon.,See you this arvo.,Train,,c,zqperson
"""
KEPT = [("x0", "test", "2010", "a"), ("x1", "validation", "2011", "b"), ("x2", "train", "", "c")]


@pytest.fixture
def exported(slangq, tmp_path):
    def run():
        slangq("release", "export", "--collection", "queer", "--out", tmp_path / "out")
        lines = [line for path in (tmp_path / "out/data").glob("*.jsonl") for line in path.open()]
        assert "zqperson" not in str(lines)
        rows = map(json.loads, lines)
        return sorted((row["original_id"], row["split"], row["year"], row["original_sense"]) for row in rows)

    return run


def test_a_set_keeps_its_ids_split_and_further_columns(adopt, exported):
    _, result = adopt(OWN)
    assert (exported(), result["columns_ignored"]) == (KEPT, ["author"])


@pytest.mark.parametrize("heading", ["Left context", "parent_comment", "Notes"])
def test_text_that_nobody_judged_is_left_out(adopt, exported, heading):
    _, result = adopt(OWN.replace("author", heading))
    assert (exported(), result["columns_ignored"]) == (KEPT, [heading])


def test_a_build_carries_the_adopted_items(adopt, exported, slangq, collection):
    adopt(OWN)
    adopt("term,definition,sentence\ntea,The truth.,That is the tea.\n", "restricted")
    labelled(collection, "Fresh tea today.", "1 no yes")
    result = slangq("release", "build", "--collection", "queer", "--json")
    release = collection.releases.get(version=result["version"])
    assert (result["adopted"], texts(release, "restricted")) == (4, {"That is the tea."})
    assert [row for row in exported() if row[0]] == KEPT
    assert "Fresh tea today." in texts(release)
    assert sorted(release.senses.filter(term="tea").values_list("number", "definition")) == [
        (1, "Gossip."),
        (2, "The truth."),
    ]
    assert labelled_by(release)[-1] == "partly labelled elsewhere"
    assert slangq("release", "preview", "--collection", "queer", "--json")["public"] == 4


def test_labels_given_since_decide_about_a_carried_item(adopt, slangq, collection):
    adopt(OWN)
    vote(collection.usages.get(sentence__text="Spill the tea."), "1 yes no")
    labelled(collection, "MORE TEA, PLEASE", "1 unsure yes")
    slangq("release", "build", "--collection", "queer")
    assert texts(collection.releases.first()) == {"See you this arvo."}


def test_a_takedown_reaches_another_rows_own_columns(adopt, slangq):
    release, _ = adopt(
        "id,term,definition,sentence,reply to\nx0,tea,Gossip.,Spill the tea now.,\n"
        "x1,tea,Gossip.,No tea here.,She said: spill the TEA now!\n"
    )
    slangq("release", "take-down", "Spill the tea now.", "--collection", "queer")
    assert list(release.items.values_list("further", flat=True)) == [{"original_id": "x1"}]


def test_a_withdrawn_set_is_not_carried(adopt, slangq, collection):
    release, _ = adopt(SET)
    labelled(collection, "Fresh tea today.", "1 no yes")
    collection.releases.filter(pk=release.pk).update(withdrawn_at=release.created_at)
    assert slangq("release", "build", "--collection", "queer", "--json")["adopted"] == 0
