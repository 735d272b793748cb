from urllib.parse import urlencode

import pytest
from django.core.management import CommandError
from django.db import transaction

from annotation.models.labelling import Round
from annotation.models.releases import TakedownRequest
from annotation.workflows.archiving import archive
from slangq.accounts.archives import STILL_OPEN
from slangq.accounts.models import Collection
from slangq.jobs import control
from tests import factories
from tests.leaks.walker import addresses, all_routes, planted


@pytest.fixture
def world(db):
    found = planted()
    found.collection.jobs.update(status="done")
    archive(found.collection, by=found.curator)
    return found


def test_archiving_closes_rounds_and_ends_invitations_and_releases_stay_out(world, client):
    assert set(world.collection.rounds.exclude(kind="imported").values_list("status", flat=True)) == {
        "closed"
    }
    assert not world.collection.invitations.open().exists()
    assert client.get(world.release.public_path).status_code == 200


def test_each_exception_names_a_route():
    routes = all_routes()
    assert [start for start in STILL_OPEN if not any(name.startswith(start) for name in routes)] == []


def test_no_other_route_of_an_archived_collection_takes_a_change(world, pages):
    client, taken = pages(world.curator), set()
    for name, url, data in addresses(world):
        is_its_own = url.startswith(("/c/queer/", "/api/v1/collections/queer/"))
        if is_its_own and not name.startswith(STILL_OPEN):
            with transaction.atomic():
                if (
                    client.post(
                        url, urlencode(data, doseq=True), "application/x-www-form-urlencoded"
                    ).status_code
                    < 400
                ):
                    taken.add(name)
                transaction.set_rollback(True)
    # A page that only reads, and the queue of a closed round, which takes what had been dealt.
    assert taken <= {"labelling:work", "labelling:history", "labelling:sync", "labelling:stop"}


def test_a_takedown_still_works(world, pages):
    sentence = world.items["zqpublic"].sentence
    TakedownRequest.objects.all().delete()
    response = pages(world.curator).post(f"/c/queer/releases/takedowns/sentences/{sentence.pk}/")
    assert response.status_code == 302
    assert not world.collection.sentences.filter(pk=sentence.pk).exists()


def test_commands_read_it_but_do_not_change_it(slangq, collection, tmp_path):
    factories.usage(collection, "tea", "Spill the tea.")
    (posts := tmp_path / "posts.txt").write_text("More tea, please.")
    slangq("collection", "archive", "queer")
    for command in (
        ["corpus", "mine", posts],
        ["lexicon", "starter", "queer-english"],
        ["round", "open", "A"],
    ):
        with pytest.raises(CommandError, match="is archived"):
            slangq(*command, "--collection", "queer")
    with pytest.raises(CommandError, match="is archived"):
        slangq("collection", "edit", "queer", "--name", "Other")
    assert "Spill the tea." in slangq("corpus", "export", "--collection", "queer")
    slangq("collection", "unarchive", "queer")
    slangq("round", "open", "A", "--collection", "queer", "--overlap", 1)
    assert Round.objects.exists()


def test_no_command_changes_what_the_pages_may_not(slangq, world, tmp_path):
    (wording := tmp_path / "prompt.txt").write_text("{term}: {definition}")
    term, source = world.collection.terms.first(), world.collection.sources.first()
    for command in (
        ["lexicon", "forms", term, "--rule-out", f"{term}s"],
        ["lexicon", "merges", "--undo", 1],
        ["lexicon", "length-check"],
        ["corpus", "statistics"],
        ["corpus", "prompt", "scenarios", "--file", wording],
        ["groups", "--add", "members"],
        ["source", "delete", source.name, "--yes"],
        ["release", "correct", "--notes", "Other"],
        ["release", "delete", "--release", 1, "--yes"],
    ):
        with pytest.raises(CommandError, match="is archived"):
            slangq(*command, "--collection", "queer")
    round = world.collection.rounds.exclude(kind="imported").first()
    for command in (["rename", round.pk, "Other"], ["delete", round.pk]):
        with pytest.raises(CommandError, match="is archived"):
            slangq("round", *command)


def test_only_an_evaluation_can_be_resumed(collection, curator, api):
    mining, study = (
        collection.jobs.create(kind=kind, status="cancelled", created_by=curator)
        for kind in ("corpus.mine", "evaluation.study")
    )
    archive(collection, by=curator)
    assert "is archived" in api(curator).post(f"/api/v1/jobs/{mining.pk}/resume/").json()["detail"]
    control.resume(study)
    assert study.is_active


def test_curators_archive_it_and_bring_it_back(pages, api, curator, annotator):
    url = "/api/v1/collections/queer/"
    assert api(annotator).post(f"{url}archive/").status_code == 403
    assert api(curator).post(f"{url}archive/").json()["archived_at"]
    assert "is archived" in api(curator).patch(url, {"name": "Other"}).json()["detail"]
    assert "is archived" in pages(annotator).get("/c/queer/lexicon/").text
    assert pages(curator).get("/").context["agendas"] == []
    pages(curator).post("/c/queer/unarchive/")
    assert Collection.objects.get().archived_at is None
