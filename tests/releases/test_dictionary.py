import pytest
from playwright.sync_api import expect

from tests import factories
from tests.browsing import PHONE, accessibility_violations, scrolls_sideways

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture
def release(collection):
    release = factories.release(collection)
    factories.release_item(release, "tea", "Gossip.", "Spill the tea.")
    factories.release_item(release, "tea", "Gossip.", "Reclaimed tea.", "restricted")
    factories.release_item(release, "tea", "Gossip.", "Hurtful tea.", "internal")
    factories.release_item(release, "éxtra", "Too much, as tea can be.", "So éxtra.", is_synthetic=True)
    factories.release_item(release, "read", f"To insult. {MARKUP}", f"I read {MARKUP}")
    return release


def test_the_command_and_the_button_give_public_text_only(slangq, client, pages, curator, release, tmp_path):
    slangq("release", "dictionary", "--collection", "queer", "--out", tmp_path / "words.html")
    text = (tmp_path / "words.html").read_text()
    assert client.get(f"{release.public_path}download/public.html").getvalue().decode() == text
    assert "Spill the <mark>tea</mark>." in text
    assert not any(word in text for word in ("Reclaimed", "Hurtful", MARKUP, "127.0.0.1"))
    assert pages(curator).get(f"{release.public_path}download/restricted.html").status_code == 404


@pytest.mark.browser
def test_it_is_searched_on_a_phone_with_no_network(slangq, browser, release, tmp_path):
    slangq("release", "dictionary", "--collection", "queer", "--out", tmp_path / "words.html")
    page = browser("file://", offline=True, **PHONE)
    page.goto((tmp_path / "words.html").as_uri())
    shown = page.locator("article:visible h3")
    expect(shown).to_have_text(["éxtra", "read", "tea"])
    assert (accessibility_violations(page), scrolls_sideways(page)) == ([], False)
    for sought, terms in [("EXTRA", ["éxtra"]), ("tea", ["tea", "éxtra"]), ("kiki", [])]:
        page.get_by_label("Search").fill(sought)
        expect(shown).to_have_text(terms)


@pytest.mark.parametrize(
    ("change", "warns"),
    [
        ({"definition": "To insult slyly."}, False),
        ({"definition": "A slur for a gossip."}, True),
        ({"definition": "Término despectivo para un chismoso."}, True),
        ({"tags": {"subcategory": ["Reclaimed"]}}, True),
        ({"definition": "A slur for a gossip.", "is_internal": True}, False),
    ],
)
def test_it_warns_of_slurs_only_where_it_has_some(client, release, change, warns):
    release.senses.filter(term="read").update(**change)
    page = client.get(f"{release.public_path}lexicon/").text
    offline = client.get(f"{release.public_path}download/public.html").getvalue().decode()
    assert ["words are slurs" in text for text in (page, offline)] == [warns, warns]
