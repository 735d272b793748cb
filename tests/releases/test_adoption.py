import pytest
from django.core.management import CommandError

from annotation.labelling import adjudication
from annotation.releases.credit import labelled_by
from tests import factories
from tests.voting import labelled, rule, texts

SET = """term,definition,sentence
arvo,Afternoon.,See you this arvo.
arvo,afternoon,Arvo tea?
tea,Gossip.,Spill the tea.
"""


@pytest.fixture
def adopt(slangq, tmp_path, collection):
    def run(content, tier="public"):
        (tmp_path / "set.csv").write_text(content)
        result = slangq(
            "release", "import", tmp_path / "set.csv", "--collection", "queer", "--tier", tier, "--json"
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
