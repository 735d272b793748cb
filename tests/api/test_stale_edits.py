import pytest

from tests import factories
from tests.voting import open_round

HERE = "/api/v1/collections/queer"


@pytest.fixture
def routes(collection, endpoint):
    """Each with a field of text."""
    usage = factories.usage(collection, "tea", "Some tea.")
    return {
        "collection": (f"{HERE}/", "description"),
        "term": (f"{HERE}/terms/{usage.term_id}/", "headword"),
        "sense": (f"{HERE}/senses/{usage.term.senses.first().pk}/", "definition"),
        "source": (f"{HERE}/sources/{usage.source_id}/", "name"),
        "tag": (f"{HERE}/tags/{collection.tags.create(kind='category', name='Talk').pk}/", "name"),
        "round": (f"{HERE}/rounds/{open_round(collection, [usage]).pk}/", "name"),
        "profile": (f"/api/v1/profiles/{endpoint.profile().pk}/", "name"),
    }


@pytest.mark.parametrize("thing", ["collection", "term", "sense", "source", "tag", "round", "profile"])
def test_an_edit_of_what_has_changed_since_it_was_read_is_refused(routes, api, administrator, thing):
    (route, field), client = routes[thing], api(administrator)

    def edit(value, **headers):
        return client.patch(route, {field: value}, format="json", headers=headers)

    read = client.get(route)["ETag"]
    saved = edit("first", if_match=read)
    assert (saved.status_code, saved["ETag"]) == (200, client.get(route)["ETag"])
    assert (edit("second", if_match=read).status_code, client.get(route).json()[field]) == (412, "first")
    assert edit("second", if_match=f"W/{saved['ETag']}").json()[field] == "second"
    assert edit("unconditional").json()[field] == "unconditional"


def test_every_patch_of_what_people_share_is_guarded(api, curator):
    paths = api(curator).get("/api/v1/schema/").json()["paths"]
    patches = {
        path: methods["patch"] for path, methods in paths.items() if "patch" in methods and "/me/" not in path
    }
    assert patches
    for path, patch in patches.items():
        assert "If-Match" in [each["name"] for each in patch["parameters"]], path
