import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from slangq.errors import InputError
from slangq.inference import clearances, profiles
from slangq.tiers import Tier
from tests import factories


def received(profile, collection):
    return [tier for tier in Tier if clearances.may_receive(profile, collection, tier)]


def test_a_remote_model_gets_only_public_text_until_it_is_cleared(collection, curator):
    remote = factories.profile()
    assert received(remote, collection) == ["public"]
    with pytest.raises(InputError, match="may not receive internal text"):
        clearances.require_clearance(remote, collection, Tier.INTERNAL)
    clearances.clear(remote, collection, Tier.RESTRICTED, by=curator)
    assert received(remote, collection) == ["public", "restricted"]
    clearance = clearances.clear(remote, collection, Tier.INTERNAL, by=curator)
    assert received(remote, collection) == list(Tier)
    assert received(remote, factories.collection("other")) == received(remote, None) == ["public"]
    clearances.withdraw(clearance, by=curator)
    assert received(remote, collection) == ["public"]
    actions = [entry.action for entry in collection.audit_entries.all()]
    assert actions == ["clearance.withdrawn", "clearance.given", "clearance.given"]


def test_the_labs_own_models_get_everything(db):
    assert received(factories.profile(is_own=True), None) == list(Tier)
    assert received(profiles.builtin("openai-community/gpt2"), None) == list(Tier)


def test_only_a_curator_clears(collection, researcher):
    with pytest.raises(PermissionDenied):
        clearances.clear(factories.profile(), collection, Tier.INTERNAL, by=researcher)


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [({"concurrency": 2}, True), ({"base_url": "http://127.0.0.1:9/v2"}, False), ({"model": "other"}, False)],
)
def test_a_clearance_ends_when_the_profile_leads_elsewhere(
    collection, curator, administrator, change, is_kept
):
    remote = factories.profile()
    clearances.clear(remote, collection, Tier.INTERNAL, by=curator)
    profiles.change_profile(remote.pk, by=administrator, **change)
    assert clearances.may_receive(remote, collection, Tier.INTERNAL) == is_kept


def test_the_page_the_api_and_the_command(collection, curator, pages, api, slangq):
    remote = factories.profile()
    pages(curator).post(
        reverse("profiles:clearances", args=["queer"]), {"profile": remote.pk, "tier": "internal"}
    )
    assert received(remote, collection) == list(Tier)
    pages(curator).post(reverse("profiles:withdraw", args=["queer", collection.clearances.get().pk]))
    assert received(remote, collection) == ["public"]

    made = api(curator).post(
        reverse("api:clearance-list", args=["queer"]), {"profile": "remote", "tier": "restricted"}
    )
    assert received(remote, collection) == ["public", "restricted"]
    api(curator).delete(reverse("api:clearance-detail", args=["queer", made.json()["id"]]))
    assert received(remote, collection) == ["public"]

    slangq("profile", "clear", "remote", "--collection", "queer", "--tier", "internal")
    assert received(remote, collection) == list(Tier)
    slangq("profile", "withdraw", "remote", "--collection", "queer")
    assert received(remote, collection) == ["public"]
