import pytest
from django.urls import reverse

from annotation.corpus.options import SentenceOptions
from annotation.discovery.decisions import DecisionOptions, decide
from annotation.discovery.kept_text import mine_kept_text
from annotation.models.lexicon import Sense
from slangq.jobs.terminal import follow
from tests.discovery.posts import posts


@pytest.fixture
def send(collection, curator, found_in, pages):
    """send(hunty={"definition": ...}) posts the page, on which two accepted terms wait."""
    found_in(posts(*["hunty"] * 9, *["zorpix"] * 4))
    for candidate in collection.candidates.filter(term__in=["hunty", "zorpix"]):
        decide(candidate, DecisionOptions(decision="accepted"), by=curator)
    client, address = pages(curator), reverse("discovery:write", args=[collection.slug])
    assert "hunty" not in client.get(address).text
    assert "<mark>hunty</mark>" in client.post(address, follow=True).text
    ids = dict(collection.terms.values_list("headword", "pk"))

    def post(*buttons, **typed):
        boxes = {f"{ids[term]}-{name}": text for term, own in typed.items() for name, text in own.items()}
        sent = {"term": list(ids.values())} | boxes | dict.fromkeys(buttons, "")
        return client.post(address, sent, follow=True).text

    return post


def senses():
    return set(Sense.objects.values_list("term__headword", "definition", "is_ordinary"))


def test_terms_are_defined_on_one_page_and_the_rest_stay_on_it(send):
    for _ in range(2):
        page = send(hunty={"definition": "A friend.", "ordinary": "A hunter."})
    assert senses() == {("hunty", "A friend.", False), ("hunty", "A hunter.", True), ("zorpix", "", False)}
    assert ("<mark>hunty</mark>" in page, "<mark>zorpix</mark>" in page) == (False, True)
    assert "No accepted term is without" in send(zorpix={"definition": "A wig."})


def test_a_refused_meaning_loses_nothing_and_starts_no_job(send, collection):
    page = send("mine", hunty={"definition": "A friend."}, zorpix={"definition": "z" * 5001})
    assert "at most 5000" in page
    assert ("hunty", "A friend.", False) in senses()
    assert not collection.jobs.filter(kind="corpus.mine-kept").exists()


def test_saving_can_mine_the_text_with_the_cap_that_it_last_had(send, collection, curator):
    follow(mine_kept_text(collection, SentenceOptions(cap=2), by=curator))
    send("mine", hunty={"definition": "A friend."})
    again = collection.jobs.first()
    assert (again.is_active, again.params["options"]["cap"]) == (True, 2)
