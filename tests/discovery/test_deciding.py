import random

import loky
import pytest

from annotation.corpus.jobs import mine_corpus
from annotation.corpus.options import MiningOptions, SentenceOptions
from annotation.discovery import decisions, drafting, kept_text, listing
from annotation.labelling.questionnaires.entries import notes_on
from annotation.lexicon.editing import add_sense
from annotation.releases import funnel
from annotation.rules.definitions import definition_in
from slangq import cores
from slangq.errors import InputError
from slangq.jobs.terminal import follow
from tests import factories
from tests.discovery.posts import posts

UNSKILLED = "A player who is new to a game and plays it badly."


@pytest.fixture
def decide(collection, curator):
    def run(term, decision, of="", **more):
        options = decisions.DecisionOptions(decision=decision, variant_of=of)
        return decisions.decide(collection.candidates.get(term=term), options, by=curator, **more)

    return run


def lexicon(collection):
    return dict(collection.terms.values_list("headword", "variants"))


def test_decisions_reach_the_lexicon_and_last_through_later_runs(collection, found_in, decide):
    found_in(posts(*["hunty", "huntee", "zorps", "blarg", "kiki"] * 4))
    decide("huntee", "variant", "hunty")
    decide("zorps", "rejected")
    decide("blarg", "skipped")
    assert lexicon(collection) == {"hunty": ["huntee"]}
    again = found_in(posts(*["hunty", "huntee", "zorp", "zorps", "blarg", "kiki"] * 5, seed=1))
    assert {"hunty", "huntee", "zorp", "zorps"}.isdisjoint(again)
    assert (again["kiki"].documents, list(again)[-1]) == (5, "blarg")


def test_any_run_of_decisions_can_be_undone(collection, found_in, decide):
    terms, chance = ["hunty", "huntee", "zorp", "kiki"], random.Random(3)
    factories.term(collection, "slay", "To excel.")
    found_in(posts(*terms * 4))
    for _ in range(40):
        term, decision = chance.choice(terms), chance.choice(["accepted", "rejected", "variant", "waiting"])
        decide(term, decision, "slay" if decision == "variant" else "")
        decided = dict(collection.candidates.values_list("term", "decision"))
        assert set(lexicon(collection)) == {"slay", *(each for each in terms if decided[each] == "accepted")}
        assert set(lexicon(collection)["slay"]) == {each for each in terms if decided[each] == "variant"}


def test_what_others_have_done_is_not_undone(collection, curator, found_in, decide):
    found_in(posts(*["hunty"] * 4))
    add_sense(decide("hunty", "accepted").entry, "A form of address.", by=curator)
    with pytest.raises(InputError, match="meanwhile"):
        decide("hunty", "rejected", was="waiting")
    with pytest.raises(InputError, match="gained a definition"):
        decide("hunty", "waiting")
    assert lexicon(collection) == {"hunty": []}


def test_the_ranking_learns(found_in, decide, waiting):
    abbreviations, words = ["QZA", "QZB", "XJC", "XJD", "VWE", "VWF"], ["zervo", "blarvo", "snorvo"]
    assert next(iter(found_in(posts(*(abbreviations + words) * 5)))) in abbreviations
    for term in abbreviations[:4]:
        decide(term, "rejected")
    decide("zervo", "accepted")
    assert set(list(waiting())[:2]) == {"blarvo", "snorvo"}


@pytest.mark.slow
def test_other_processes_can_discover_and_mine_kept_text(collection, curator, found_in, decide, monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(cores, "SECONDS_ALONE", 0)
    found_in(posts(*["hunty"] * 5))
    decide("hunty", "accepted")
    assert follow(kept_text.mine_kept_text(collection, SentenceOptions(), by=curator)).result["usages"] == 5


@pytest.mark.parametrize("subreddits", [[], ["drag"]])
def test_kept_text_is_mined_as_its_file_would_be(collection, curator, found_in, decide, tmp_path, subreddits):
    found_in(posts(*["hunty"] * 5) + posts("hunty", subreddit="cars", seed=1), subreddits=subreddits)
    decide("hunty", "accepted")
    kept = follow(kept_text.mine_kept_text(collection, SentenceOptions(), by=curator)).result
    counted = funnel.report(collection)
    again = follow(
        mine_corpus(collection, [tmp_path / "posts.jsonl"], MiningOptions(subreddits=subreddits), by=curator)
    )
    assert kept["usages"] == (5 if subreddits else 6)
    assert again.result == kept | {"usages": 0, "columns_read": ["body", "created_utc", "subreddit"]}
    assert funnel.report(collection) == counted
    assert set(collection.sentences.values_list("month", "source__name")) == {("2023-11", "Reddit")}


def test_a_draft_is_marked_and_never_quotes(collection, curator, found_in, decide, endpoint):
    found = found_in(posts(*["hunty", "zorp"] * 4))
    quoted = found["zorp"].sentences.first().text
    decide("hunty", "accepted")
    decide("zorp", "accepted")
    endpoint.answer = lambda body: (
        f"As in {quoted}" if "“zorp”" in body["messages"][0]["content"] else "A friend."
    )
    profile = factories.profile(base_url=endpoint.url)
    options = drafting.DefinitionOptions(profile=profile.name)
    with pytest.raises(InputError, match="may not receive internal"):
        drafting.draft_definitions(collection, options, by=curator)
    profile.clearances.create(collection=collection, tier="internal")
    assert follow(drafting.draft_definitions(collection, options, by=curator)).result == {
        "drafts": 1,
        "unusable": 1,
    }
    sense = collection.terms.get(key="hunty").senses.get()
    assert (sense.definition, sense.is_gold, notes_on(sense)) == (
        "A friend.",
        False,
        [("Written by", "a model")],
    )
    assert collection.terms.get(key="zorp").senses.get().definition == ""


@pytest.mark.parametrize(
    ("reply", "is_cut", "definition"),
    [
        (f'In these sentences, "noob" refers to a{UNSKILLED[1:]} The phrase "noob" is', True, UNSKILLED),
        (UNSKILLED, False, UNSKILLED),
        (f"Slang. {UNSKILLED}", False, f"Slang. {UNSKILLED}"),
        (UNSKILLED[:-9], True, ""),
    ],
)
def test_a_draft_is_the_first_whole_sentence_of_a_reply(collection, reply, is_cut, definition):
    assert definition_in(reply, [], collection.definitions_in, is_cut=is_cut) == definition


def test_a_candidate_that_is_imported_as_a_term_no_longer_waits(collection, curator, found_in):
    found_in(posts(*["hunty", "zorp"] * 4))
    factories.term(collection, "hunty", "A friend.")
    listed = {each.term for each in listing.chosen(collection, listing.ListOptions(), by=curator)}
    assert listed & {"hunty", "zorp"} == {"zorp"}
