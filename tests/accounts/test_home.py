import pytest
from django.utils import timezone

from annotation.labelling.queue.participants import join_round
from annotation.labelling.rounds.opening import open_usage_round
from annotation.labelling.rounds.sampling import Sampling
from annotation.labelling.rounds.upkeep import set_status
from annotation.models.labelling import Round
from annotation.models.releases import TakedownRequest
from slangq.accounts import teams
from tests import factories
from tests.browsing import PHONE, accessibility_violations, scrolls_sideways


def todos(client):
    return [todo.text for agenda in client.get("/").context["agendas"] for todo in agenda.todos]


@pytest.fixture
def round(collection, researcher):
    for number in range(3):
        factories.usage(collection, "tea", f"Here is tea number {number}.")
    release = factories.release(collection)
    factories.access_request(release, researcher)
    TakedownRequest.objects.create(collection=collection, release=release, quote="Some tea.")
    return open_usage_round(Round(collection=collection, name="Pilot", overlap=1), Sampling())


def test_each_role_is_told_what_it_is_and_what_waits(
    pages, round, curator, annotator, researcher, administrator
):
    decisions = ["1 takedown request to decide", "1 request for restricted data to decide"]
    for user, who, waiting in [
        (curator, "a <strong>curator", [*decisions, "Start labelling “Pilot”"]),
        (annotator, "an <strong>annotator", ["Start labelling “Pilot”"]),
        (researcher, "a <strong>researcher", ["Test models on version 1"]),
        (administrator, "a site administrator", decisions),
        (factories.member(round.collection, "volunteer"), "a <strong>volunteer", []),
    ]:
        assert f"You are {who}" in pages(user).get("/").text
        assert todos(pages(user)) == waiting


def test_a_round_waits_only_while_it_is_open(pages, round, annotator):
    join_round(round, annotator)
    assert todos(pages(annotator)) == ["Up to 3 items to label in “Pilot”"]
    set_status(round, "paused")
    assert todos(pages(annotator)) == []


def test_more_collections_take_no_more_queries(
    pages, administrator, collection, django_assert_max_num_queries
):
    for number in range(20):
        TakedownRequest.objects.create(collection=factories.collection(f"c{number}"))
    client = pages(administrator)
    with django_assert_max_num_queries(20):
        assert len(todos(client)) == 20


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("device", [PHONE, {}], ids=["phone", "desk"])
def test_a_long_name_pushes_nothing_off_the_page(live_server, browser, round, collection, curator, device):
    long = factories.member(collection, "curator", "w" * 150)
    long.is_superuser = True
    long.save()
    page = browser(live_server, long, **device)
    own = ["/", "/account/", "/account/name/", "/account/delete/", "/admin/", f"/admin/{long.pk}/"]
    for url in [*own, *(f"/c/queer/{end}/" for end in ("settings", "delete", f"team/{long.pk}", "team"))]:
        assert page.goto(url).ok
        assert (url, scrolls_sideways(page), accessibility_violations(page)) == (url, False, [])
    for button in page.get_by_role("button", name="Remove").all():
        box = button.bounding_box()
        assert box["x"] + box["width"] <= page.viewport_size["width"]
    page.get_by_role("link", name="Change roles of curator").click()
    page.get_by_label("Curator").uncheck()
    page.get_by_label("Researcher").check()
    page.get_by_role("button", name="Save the roles").click()
    page.get_by_text("curator is researcher in Queer.").wait_for()
    assert teams.team_roles(curator, collection) == {"researcher"}


def test_a_withdrawn_release_is_not_offered_for_testing(pages, collection, researcher):
    factories.release(collection)
    assert todos(pages(researcher)) == ["Test models on version 1"]
    collection.releases.update(withdrawn_at=timezone.now())
    assert todos(pages(researcher)) == []


def test_the_overview_counts_a_takedown_request_that_names_no_release(api, collection, curator):
    TakedownRequest.objects.create(collection=collection)
    assert api(curator).get("/api/v1/collections/queer/overview/").json()["takedown_requests"] == 1
