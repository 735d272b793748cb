import pytest
from django.db import connection
from django.urls import reverse

from annotation.discovery import forgetting, kept_text
from annotation.discovery.decisions import DecisionOptions, decide
from annotation.discovery.documents import unpacked
from annotation.discovery.jobs import discover_terms
from annotation.discovery.options import DiscoveryOptions
from annotation.models.discovery import CandidateSentence, CandidateTerm, KeptPart
from annotation.releases.takedowns import TakedownOptions, take_down_quoted
from annotation.rules.text import fingerprint
from annotation.workflows.collection_deletion import delete_collection
from annotation.workflows.restoring import take_down_again
from annotation.workflows.undoing import UndoOptions, delete_source
from slangq.errors import InputError
from slangq.jobs.terminal import follow
from tests import factories
from tests.discovery.posts import discover, dump, posts

SECRET = "My zorp landlord is such a hunty today."


@pytest.fixture
def rows(found_in):
    rows = posts(*["hunty"] * 3, *["zorp"] * 2)
    rows.append(rows[0] | {"author": "someone", "body": f"Listen to this. {SECRET} Honestly."})
    assert found_in(rows)["hunty"].documents == 4
    assert CandidateSentence.objects.filter(text=SECRET).exists()
    return rows


def stored_text():
    kept = [each.text for part in KeptPart.objects.all() for each in unpacked(part.content)]
    return " ".join([*kept, *CandidateSentence.objects.values_list("text", flat=True)])


def test_a_takedown_reaches_sentences_kept_text_and_later_runs(collection, curator, rows, found_in, waiting):
    with pytest.raises(InputError, match="in full"):
        take_down_quoted(collection, TakedownOptions(quote="zorp landlord is such a hunty"), by=curator)
    take_down_quoted(collection, TakedownOptions(quote=SECRET.upper()), by=curator)
    for found in (waiting(), found_in(rows)):
        assert "landlord" not in stored_text()
        assert (found["hunty"].documents, found["hunty"].authors, "zorp" in found) == (3, 3, False)


@pytest.mark.parametrize("is_restoring", [False, True])
def test_only_the_parts_that_hold_it_are_read_under_the_lock(
    collection, curator, rows, tmp_path, monkeypatch, is_restoring
):
    other = factories.collection("other")
    discover(factories.member(other, "curator", "theirs"), other, dump(tmp_path, posts(seed=1), "b.jsonl"))
    discover(curator, collection, dump(tmp_path, posts(seed=2), "c.jsonl"))
    holding, outside, locked = KeptPart.objects.first().content, len(connection.atomic_blocks), []

    def noted(content):
        if len(connection.atomic_blocks) > outside:
            locked.append(bytes(content))
        return unpacked(content)

    monkeypatch.setattr(forgetting, "unpacked", noted)
    if is_restoring:
        take_down_again(collection, {fingerprint(SECRET): False})
    else:
        take_down_quoted(collection, TakedownOptions(quote=SECRET), by=curator)
    assert locked == [bytes(holding)]
    assert "landlord" not in stored_text()


def test_text_that_is_kept_during_the_search_is_reached(collection, curator, rows, tmp_path, monkeypatch):
    def overtaken(texts, search=forgetting.search):
        found = search(texts)
        discover(curator, collection, dump(tmp_path, rows[1:], "later.jsonl"))
        return found

    monkeypatch.setattr(forgetting, "search", overtaken)
    take_down_quoted(collection, TakedownOptions(quote=SECRET), by=curator)
    assert "landlord" not in stored_text()


@pytest.mark.parametrize(("decision", "terms"), [("rejected", 0), ("accepted", 1)])
def test_a_decided_candidate_goes_once_two_authors_are_left(
    collection, curator, rows, waiting, decision, terms
):
    decide(waiting()["zorp"], DecisionOptions(decision=decision), by=curator)
    take_down_quoted(collection, TakedownOptions(quote=SECRET), by=curator)
    assert (collection.candidates.filter(term="zorp").count(), collection.terms.count()) == (0, terms)


def test_no_candidate_rests_on_a_deleted_source(collection, curator, tmp_path, waiting):
    paths = [tmp_path / "one.txt", tmp_path / "two.txt"]
    for seed, path in enumerate(paths):
        path.write_text("\n".join(row["body"] for row in posts(*["zorp", "hunty"] * 2, seed=seed)))
    follow(discover_terms(collection, paths, DiscoveryOptions(informality=False), by=curator))
    decide(waiting()["hunty"], DecisionOptions(decision="rejected"), by=curator)
    assert waiting()["zorp"].documents == 4
    follow(delete_source(collection.sources.get(name="one.txt"), UndoOptions(), by=curator))
    assert list(collection.candidates.values_list("term", "sentences")) == [("hunty", None)]


def test_the_takedowns_page_finds_kept_text(collection, curator, rows, pages):
    client = pages(curator)
    address = reverse("discovery:take-down-kept", args=[collection.slug])
    assert (
        address in client.post(reverse("releases:takedowns", args=[collection.slug]), {"quote": SECRET}).text
    )
    client.post(address, {"quote": SECRET})
    assert "landlord" not in stored_text()


def test_another_collection_is_asked_to_take_its_copy_down(collection, curator, rows, tmp_path):
    other = factories.collection("other")
    discover(factories.member(other, "curator", "theirs"), other, dump(tmp_path, rows))
    take_down_quoted(collection, TakedownOptions(quote=SECRET), by=curator)
    assert other.takedown_requests.get().quote == SECRET


def test_a_takedown_is_repeated_on_a_restored_backup(collection, rows):
    take_down_again(collection, {fingerprint(SECRET): False})
    assert "landlord" not in stored_text()
    assert "hunty" in stored_text()


@pytest.mark.parametrize(
    "delete",
    [
        lambda collection, by: follow(delete_collection(collection, by=by)),
        lambda collection, by: follow(delete_source(collection.sources.get(), UndoOptions(), by=by)),
        lambda collection, by: kept_text.discard_text(collection, by=by),
    ],
    ids=["collection", "source", "kept text"],
)
def test_a_deletion_leaves_nothing(collection, curator, rows, delete):
    delete(collection, curator)
    assert (stored_text(), CandidateTerm.objects.count()) == ("", 0)
