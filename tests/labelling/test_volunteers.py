from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotation.labelling import dealing, plans, volunteers
from annotation.labelling.decisions import decide
from annotation.labelling.seats import seat_for
from annotation.labelling.wordings import reword
from annotation.models.labelling import Answer, Round
from slangq.accounts.models import User
from slangq.errors import InputError
from tests.voting import answer, build, labelled, rule, texts, work_through

CONSENT = {"is_adult": "on", "consents": "on", "consent_version": 1}


@pytest.fixture
def call(collection, curator):
    for text in ("Tea for one.", "Tea for two."):
        labelled(collection, text, before="Unvetted words.")
    labelled(collection, "Reclaimed tea.", "1 unsure yes")
    round = plans.open_crowd_round(
        Round(collection=collection, name="Crowd", overlap=2, batch_size=5), percent=100
    )
    details = {"completion_code": "DONE42", "descriptions": ["drag", "ballroom"]}
    return volunteers.open_call(
        round, by=curator, places=7, ends_at=timezone.now() + timedelta(days=1), **details
    )


def joined(call, **choices):
    volunteer = volunteers.join(call, 1, **choices)
    return seat_for(volunteer.user, "queer", call.round_id)


def dealt(seat):
    return {each.item.usage.sentence.text for each in dealing.deal(seat).assignments}


@pytest.mark.parametrize("missing", ["is_adult", "consents"])
def test_nobody_joins_without_consent(call, missing):
    Client().post(call.invitation.url, {name: value for name, value in CONSENT.items() if name != missing})
    assert not call.volunteers.exists()


def test_consent_is_to_the_version_that_was_read(call, collection):
    reword(collection, "consent", "New terms.")
    assert "has changed" in Client().post(call.invitation.url, CONSENT).text
    Client().post(call.invitation.url, CONSENT | {"consent_version": 2})
    volunteer = call.volunteers.get()
    assert (volunteer.consent.text, volunteer.user.email, volunteer.user.has_usable_password()) == (
        "New terms.",
        "",
        False,
    )


def test_an_invitation_has_a_cap_and_an_end(call):
    for _ in range(7):
        joined(call)
    accounts = User.objects.count()
    with pytest.raises(InputError, match="places are taken"):
        joined(call)
    call.invitation.ends_at, call.invitation.taken = timezone.now(), 0
    call.invitation.save()
    assert (Client().get(call.invitation.url).status_code, User.objects.count()) == (400, accounts)


def test_restricted_candidates_are_for_those_who_opt_in(call, collection, pages):
    wary, willing = joined(call), joined(call, sees_sensitive=True)
    assert dealt(willing) - dealt(wary) == {"Reclaimed tea."}
    assert collection.audit_entries.get(action="restricted.dealt").actor == willing.annotator.name
    page = pages(wary.annotator.user).get(f"/c/queer/labelling/rounds/{call.round_id}/work/").text
    assert ("for one" in page, "Unvetted" in page) == (True, False)


def test_a_sentence_called_harmful_is_kept_from_other_volunteers(call):
    first, second = joined(call), joined(call)
    assert len(dealt(second)) == 2
    card = dealing.deal(first).assignments[0]
    answer(first, card, "1 yes no")
    assert card.item.usage.sentence.text not in dealt(second)
    rule(card.item.usage, "1 yes no")
    assert card.item.usage.sentence.text not in dealt(joined(call, sees_sensitive=True))
    assert not dealing.history(first).exists()


def test_the_code_comes_at_the_end_and_the_private_link_leads_back(call):
    own, client = joined(call), Client()
    link = volunteers.way_back(own.annotator)
    client.get(link)
    assert "_auth_user_id" not in client.session
    assert "DONE42" not in client.post(link, follow=True).text
    work_through(own)
    assert "DONE42" in client.get("/c/queer/volunteer/").text
    assert Client().post(link.replace("back/", "back/x")).status_code == 400


def test_the_private_link_never_opens_an_account_with_more_rights(call, collection):
    volunteer = joined(call).annotator
    collection.memberships.create(user=volunteer.user, role="curator")
    assert Client().post(volunteers.way_back(volunteer)).status_code == 400


def test_no_group_under_five_is_shown(call):
    for number in range(5):
        joined(call, self_description=["drag", "ballroom"] if number else ["drag"])
    assert volunteers.described_groups(call.round) == {"drag": 5}


def test_a_volunteer_downloads_their_data_and_leaves(call, collection, pages):
    own = joined(call, self_description=["drag"])
    work_through(own, comment="Mine.")
    release, client = build(collection), pages(own.annotator.user)
    data = client.get("/c/queer/volunteer/data/").json()
    assert ([each["comment"] for each in data["answers"]], data["self_description"]) == (
        ["Mine."] * 2,
        ["drag"],
    )
    assert "volunteer" in str(list(release.items.values("votes")))

    client.post("/c/queer/volunteer/leave/")
    release.refresh_from_db()
    assert not User.objects.filter(username=own.annotator.name).exists()
    assert not Answer.objects.filter(comment="Mine.").exists()
    assert ("volunteer" in str(list(release.items.values("votes"))), release.revision) == (False, 2)
    assert set(call.round.items.values_list("open_places", flat=True)) == {2}


def test_a_warning_outlives_the_volunteer_who_gave_it(call, collection):
    release, own = build(collection, published=True), joined(call)
    card = dealing.deal(own).assignments[0]
    answer(own, card, "1 yes no")
    volunteers.leave(own.annotator)
    assert decide(collection)[card.item.usage_id].reason == "flagged"
    assert len(texts(release)) == len(texts(build(collection))) == 1
