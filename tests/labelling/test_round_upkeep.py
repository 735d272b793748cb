"""A round's life: opened once and in batches, finished despite skips, renamed and deleted."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError
from django.db import connection
from django.http import Http404
from django.utils.html import strip_tags

from annotation.labelling.consensus.decisions import decide
from annotation.labelling.queue import annotators, answers, dealing, stalls
from annotation.labelling.rounds import filling, opening, plans, sampling, upkeep
from annotation.labelling.rounds.operations import RoundOptions, start_round
from annotation.labelling.rounds.progress import progress_of
from annotation.labelling.rounds.sampling import Sampling
from annotation.labelling.wordings import reword
from annotation.models.labelling import Item
from slangq.errors import InputError
from slangq.jobs.control import resume
from slangq.jobs.terminal import follow
from tests.voting import draw, labelled, open_round, rule, seat, usages, vote, work_through

API = "/api/v1/collections/queer/rounds"


def at_once(action):
    def run(_):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(run, range(3)))


def after_all_have_read(monkeypatch, module, name):
    """Each thread's first call returns only once every thread has made its own."""
    barrier, waited, real = threading.Barrier(3, timeout=30), threading.local(), getattr(module, name)

    def read(*arguments):
        found = real(*arguments)
        if not vars(waited):
            waited.once = barrier.wait()
        return found

    monkeypatch.setattr(module, name, read)


@pytest.mark.django_db(transaction=True)
def test_requests_at_once_never_draw_the_same_new_items(collection, curator, monkeypatch):
    usages(collection, 9)
    after_all_have_read(monkeypatch, sampling, "picks_for")
    options = RoundOptions(name="One", overlap=1, sample=Sampling(size=3))
    at_once(lambda: start_round(collection, options, by=curator))
    assert len(set(Item.objects.values_list("usage"))) == Item.objects.count() == 9


@pytest.mark.django_db(transaction=True)
def test_labelling_again_opens_one_round_however_often_it_is_asked(collection, curator, monkeypatch):
    first = open_round(collection, usages(collection, 2))
    after_all_have_read(monkeypatch, opening, "repeat_of")
    repeats = [*at_once(lambda: opening.relabel(collection.rounds.get(pk=first.pk))), opening.relabel(first)]
    assert (len(set(repeats)), collection.rounds.count()) == (1, 2)
    monkeypatch.undo()
    assert opening.relabel(repeats[0]) != repeats[0]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(filling, "MAX_WITHOUT_JOB", 4)
    monkeypatch.setattr(filling, "REST_SECONDS", 0)
    monkeypatch.setattr(filling, "ITEMS_PER_TRANSACTION", 3)


def test_a_large_round_takes_effect_only_when_its_job_ends(
    collection, curator, pages, small_batches, monkeypatch
):
    usages(collection, 10)
    drawn, options = draw(collection, Sampling()), RoundOptions(name="Large", overlap=1)
    round, add_items = start_round(collection, options, by=curator), filling.add_items

    def fail_at_the_second(round, subjects):
        if round.items.exists():
            raise InputError("Interrupted.")
        add_items(round, subjects)

    monkeypatch.setattr(filling, "add_items", fail_at_the_second)
    with pytest.raises(InputError, match="Interrupted"):
        follow(round.job)
    monkeypatch.setattr(filling, "add_items", add_items)
    assert "Resume the job" in pages(curator).get(round.get_absolute_url()).text
    with pytest.raises(Http404):
        seat(round, "a")
    with pytest.raises(InputError, match="still being opened"):
        start_round(collection, options, by=curator)

    collection.usages.filter(pk=drawn.pop()).delete()
    resume(round.job)
    follow(round.job)
    round.refresh_from_db()
    assert (round.status, round.size) == ("open", 9)
    assert [each.item.usage_id for each in work_through(seat(round, "a"))[0]] == drawn


def test_the_command_waits_for_a_large_plan_and_its_repeat(
    collection, curator, annotator, slangq, small_batches
):
    usages(collection, 12)
    plan = "plan --collection queer --primary curator --checker annotator --pilot-size 5 --check-size 2"
    slangq("round", *plan.split(), "--batches", 1)
    pilot = collection.rounds.first()
    assert slangq("round", "relabel", pilot.pk, "--json")["status"] == "open"
    assert [(each.status, each.items.count()) for each in collection.rounds.all()] == [
        ("closed", 5),
        ("paused", 5),
        ("paused", 2),
        ("open", 5),
    ]


def test_a_round_that_is_still_opening_can_be_deleted(collection, curator, api, small_batches):
    usages(collection, 5)
    opened = api(curator).post(f"{API}/", {"name": "Large", "overlap": 1}).json()
    assert (opened["status"], api(curator).delete(f"{API}/{opened['id']}/").status_code) == ("opening", 204)
    assert (collection.rounds.count(), collection.jobs.get(pk=opened["job"]).status) == (0, "cancelled")


@pytest.mark.parametrize("remedy", ["verdict", "set aside", "another person"])
def test_an_item_that_a_skip_leaves_short_is_named_and_can_be_settled(
    collection, curator, pages, api, remedy
):
    round = open_round(collection, usages(collection, 3), overlap=3)
    skipped = dealing.deal(skipper := seat(round, "a")).assignments[0]
    answers.submit(skipper, answers.Submission(skipped.pk, "skip"))
    for name in "abc":
        assert not stalls.stalled_items(round).exists()
        work_through(seat(round, name))
    page = pages(curator).get(round.get_absolute_url()).text
    assert f"Item {skipped.item.subject}, about “tea”: 2 of 3 labels, 1 skipped" in strip_tags(page)
    assert "Ask someone who has not started (curator)" in page
    assert api(curator).get(f"{API}/{round.pk}/progress/").json()["stalled"][0]["item"] == skipped.item_id
    if remedy == "verdict":
        rule(skipped.item.usage, "1 no yes")
    elif remedy == "set aside":
        pages(curator).post(f"/c/queer/labelling/items/{skipped.item_id}/set-aside/")
    else:
        work_through(seat(round, "curator"))
    assert (progress_of([round])[round.pk].share, stalls.stalled_items(round).count()) == (1, 0)
    assert (decide(collection)[skipped.item.usage_id].tier == "public") == (remedy != "set aside")


def test_an_item_whose_term_the_only_person_leaves_out_is_stalled(collection):
    round = open_round(collection, [*usages(collection, 1), *(shade := usages(collection, 1, "shade"))])
    annotators.set_care(seat(round, "a").annotator, terms=["shade"])
    assert [each.usage for each in stalls.stalled_items(round)] == shade


@pytest.mark.parametrize("route", ["", "validation/"])
def test_an_overlap_larger_than_the_team_is_refused(collection, curator, annotator, api, route):
    usages(collection, 1)
    refusal = api(curator).post(f"{API}/{route}", {"name": "One", "overlap": 3})
    assert (refusal.status_code, "the team has 2" in refusal.text) == (400, True)


def test_the_default_overlap_needs_a_team_too(collection, curator, api):
    usages(collection, 1)
    refusal = api(curator).post(f"{API}/", {"name": "One"})
    assert (refusal.status_code, "the team has 1" in refusal.text) == (400, True)


def test_a_plan_s_rounds_follow_the_guidelines_until_they_open(collection, curator, annotator):
    usages(collection, 6)
    _, batch, _ = plans.open_plan(
        collection, Sampling(), curator, [annotator], pilot_size=2, batches=1, check_size=2
    )
    reword(collection, "guidelines", "Mended after the pilot.")
    for status in ("open", "paused"):
        upkeep.set_status(batch, status)
    reword(collection, "guidelines", "Mended again.")
    assert [each.guidelines.version for each in collection.rounds.all()] == [1, 2, 3]


def test_a_round_can_be_renamed_and_deleted_only_while_empty(collection, curator, pages, slangq):
    used, empty = (open_round(collection, usages(collection, 2)) for _ in range(2))
    work_through(seat(used, "a"))
    dealing.deal(seat(empty, "a"))
    pages(curator).post(f"{used.get_absolute_url()}rename/", {"name": " Pilot "})
    with pytest.raises(CommandError, match="Close it instead"):
        slangq("round", "delete", used.pk)
    pages(curator).post(f"{empty.get_absolute_url()}delete/")
    assert list(collection.rounds.values_list("name", "status")) == [("Pilot", "open")]
    assert len(draw(collection, Sampling())) == 2


def test_the_api_refuses_a_mistyped_ground_and_does_not_say_that_nothing_waits(collection, curator, api):
    labelled(collection, "Tea time.", "1 no yes", "none")
    url = "/api/v1/collections/queer/adjudication/"
    assert api(curator).get(url, {"ground": "tie", "page": 1}).json()["count"] == 1
    assert api(curator).get(url, {"ground": "tied"}).status_code == 400


def test_most_disputed_marks_what_is_settled_and_an_empty_filter_says_what_waits(collection, curator, pages):
    settled, reopened = (labelled(collection, f"Tea {n}.", "1 no yes", "none") for n in range(2))
    for usage in (settled, reopened):
        rule(usage, "1 no yes")
    vote(reopened, "1 yes no", names="z")
    client = pages(curator)
    assert client.get("/c/queer/labelling/agreement/?by=disputed").context["settled"] == {settled.pk}
    page = client.get("/c/queer/labelling/adjudication/?ground=tie").text
    assert ("1 item is waiting on other grounds" in page, "Nothing is waiting" in page) == (True, False)
