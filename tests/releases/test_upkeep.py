"""What a release says of itself, and correcting, withdrawing and comparing versions."""

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.releases import credit, differences
from annotation.rules.authors import authors_in
from evaluation.runs.sources import public_lexicon
from slangq.accounts.models import User
from tests import factories
from tests.voting import build, labelled, texts

WITHIN = ("--collection", "queer")


@pytest.fixture
def release(collection):
    labelled(collection, "Plain tea.")
    return build(collection, published=True)


@pytest.fixture
def adopt(collection, slangq, tmp_path):
    def run(*rows, header="term,definition,sentence", tier="public"):
        (file := tmp_path / "set.csv").write_text("\n".join([header, *rows]))
        slangq("release", "import", file, "--tier", tier, "--licence", "CC0-1.0", *WITHIN)
        return collection.releases.first()

    return run


@pytest.fixture
def exported(slangq, tmp_path):
    def run():
        slangq("release", "export", "--out", tmp_path / "out", *WITHIN)
        files = (
            path for path in (tmp_path / "out").rglob("*") if path.is_file() and path.suffix != ".parquet"
        )
        return {path.name: path.read_text() for path in files}

    return run


def test_the_publishing_page_asks_for_a_sources_missing_licence(collection, curator, pages):
    labelled(collection, "Plain tea.")
    collection.sources.update(licence="")
    draft, source = build(collection), collection.sentences.get().source
    address, client = reverse("releases:publish", args=["queer", draft.version]), pages(curator)
    stated = {f"source_{each.pk}": "PDDL-1.0" for each in collection.sources.all()}
    assert f"The licence of “{source}”" in client.post(address, {"licence": "CC0-1.0"}).text
    assert client.post(address, stated | {"licence": "no such licence"}).status_code == 200
    assert set(collection.sources.values_list("licence", flat=True)) == {""}
    assert client.post(address, stated | {"licence": "CC0-1.0"}).status_code == 302
    assert {each["licence"] for each in collection.releases.published().get().sources} == {"PDDL-1.0"}


def test_a_column_called_items_is_on_the_card_like_any_other(adopt, exported):
    adopt("tea,Gossip.,Some tea.,3", header="term,definition,sentence,items")
    assert "| `items` |" in exported()["README.md"]


def test_an_adopted_sets_card_claims_no_check_that_was_not_made(adopt, exported):
    adopt("tea,Gossip.,Some tea.")
    card = exported()["README.md"]
    assert ("Nothing checked 1 of these 1 items" in card, "are left out" in card) == (True, False)


def test_every_version_follows_a_correction_of_its_source(adopt, exported, slangq):
    release = adopt("tea,Gossip.,Some tea.")
    slangq("release", "publish", "--licence", "CC0-1.0", *WITHIN)
    slangq("source", "edit", "set.csv", "--name", "Written set", "--synthetic", *WITHIN)
    files = exported()
    assert ("| 1 (100%) |" in files["README.md"], "set.csv" in "".join(files.values())) == (True, False)
    slangq("source", "edit", "Written set", "--name", "set.csv", "--not-synthetic", *WITHIN)
    listed = slangq("release", "list", "--json", *WITHIN)
    assert (listed["revision"], listed["content_hash"]) == (3, release.content_hash)


def test_a_harmful_rows_definition_is_never_published(adopt, exported, slangq, client, collection):
    rows = [
        "tea,Gossip.,Some tea.,no,",
        "tea,Zqhateful.,Vile tea.,yes,",
        "tea,Gossip.,Foul tea.,yes,Zqhateful too",
    ]
    adopted = adopt(*rows, header="term,definition,sentence,harm,alternatives")
    assert [sense.definition for sense in public_lexicon(adopted)] == ["Gossip."]
    slangq("release", "publish", "--licence", "CC0-1.0", *WITHIN)
    assert "Zqhateful" not in "".join(exported().values())
    labelled(collection, "More tea.")
    build(collection, published=True)
    slangq("release", "take-down", "Vile tea.", *WITHIN)
    for version in (1, 2):
        paths = [f"/data/queer/v{version}/{path}" for path in ("lexicon/", "download/public.html")]
        for path in [*paths, f"/api/v1/data/queer/{version}/lexicon/"]:
            shown = client.get(path).getvalue()
            assert (b"Gossip." in shown, b"Zqhateful" in shown) == (True, False)


def test_a_release_with_no_public_items_offers_no_data_to_download(adopt, exported, slangq, client):
    adopt("tea,Gossip.,Some tea.", tier="restricted")
    slangq("release", "publish", "--licence", "CC0-1.0", *WITHIN)
    assert "public.zip" not in client.get("/data/queer/v1/").text
    assert client.get("/data/queer/v1/download/public.zip").status_code == 404
    files = exported()
    assert sorted(files) == [
        ".zenodo.json",
        "CITATION.cff",
        "README.md",
        "lexicon.csv",
        "lexicon.jsonl",
        "release.json",
    ]
    assert "load_dataset" not in files["README.md"]


def test_a_correction_is_a_new_revision_by_any_way(release, curator, slangq, pages, api):
    def state():
        release.refresh_from_db()
        return release.revision, release.licence, release.creators, release.notes, release.doi

    original = release.content_hash
    slangq("release", "correct", "--licence", "cc0 1.0", "--notes", "Relicensed.", *WITHIN)
    assert state() == (2, "CC0-1.0", "", "Relicensed.", "")
    api(curator).post("/api/v1/collections/queer/releases/1/correct/", {"doi": "https://doi.org/10.1234/a_b"})
    assert state() == (3, "CC0-1.0", "", "Relicensed.", "10.1234/a_b")
    for _ in range(2):
        pages(curator).post("/c/queer/releases/v1/correct/", {"licence": "cc0", "creators": "A Lab"})
    assert (state(), release.content_hash) == ((4, "CC0-1.0", "A Lab", "", ""), original)
    for option, typed, cause in [("--licence", "CC-BY", "SPDX"), ("--doi", "zenodo.1", "not a DOI")]:
        with pytest.raises(CommandError, match=cause):
            slangq("release", "correct", option, typed, *WITHIN)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Aa Bb, Cc Dd, and Ee Ff", "Bb, Aa|Dd, Cc|Ff, Ee"),
        ("Aa Bb, Cc Dd", "Bb, Aa|Dd, Cc"),
        ("Bb, Aa and Dd, Cc", "Bb, Aa|Dd, Cc"),
        ("Bb Xx, Aa Yy; Cc van der Dd", "Bb Xx, Aa Yy|van der Dd, Cc"),
        ("Bb, A., Dd, C. E., & Ff, É.", "Bb, A.|Dd, C. E.|Ff, É."),
        ("Aa Bb, Jr., {Words and Signs}, The Slang Lab", "Bb Jr., Aa|Words and Signs|The Slang Lab"),
        (" and ; ,", ""),
    ],
)
def test_authors_are_told_apart(typed, names):
    assert "|".join(", ".join(filter(None, each)) for each in authors_in(typed)) == names


def test_the_citation_is_valid_and_gives_only_a_public_address(release, settings):
    release.creators, release.collection.name = "Aa Bb, Cc Dd, R&D Lab", "50% }"
    assert "author = {Bb, Aa and Dd, Cc and {R\\&D Lab}}," in credit.citation(release)
    assert credit.citation(release).count("{") == credit.citation(release).count("}")
    assert "url" not in credit.citation(release)
    settings.SITE_URL = "https://slang.example.org"
    assert "url = {https://slang.example.org/data/queer/v1/}" in credit.citation(release)


def test_a_withdrawn_release_closes_and_says_why(release, collection, curator, client, pages, slangq):
    reader = User.objects.create_user("reader")
    pages(reader).get("/data/queer/v1/download/public.csv")
    build(collection, published=True)
    assert "There is a newer version" in client.get("/data/queer/v1/sentences/").text
    assert "There is a newer version" not in client.get("/data/queer/v2/").text
    with pytest.raises(CommandError, match="not deleted"):
        slangq("release", "delete", "--release", 1, "--yes", *WITHIN)

    pages(curator).post("/c/queer/releases/v1/withdraw/", {"reason": "Consent was missing."})
    page = client.get("/data/queer/v1/")
    assert (page.status_code, "Consent was missing." in page.text, "version 2" in page.text) == (
        410,
        True,
        True,
    )
    for path in ("/data/queer/v1/sentences/", "/data/queer/v1/download/public.csv", "/api/v1/data/queer/1/"):
        assert client.get(path).status_code == 404
    assert "withdrawn" in reader.notices.get().text
    assert "Plain" in pages(curator).get("/c/queer/releases/v1/").text
    with pytest.raises(CommandError, match="already withdrawn"):
        slangq("release", "publish", "--release", 1, "--licence", "MIT", *WITHIN)


def test_what_a_newer_version_restricts_is_held_until_that_draft_is_deleted(adopt, slangq, api, curator):
    older = adopt("tea,Gossip.,Some tea.", "tea,Gossip.,More tea.")
    slangq("release", "publish", "--licence", "CC0-1.0", *WITHIN)
    original = older.content_hash
    adopt("tea,Gossip.,SOME TEA", tier="restricted")
    assert (texts(older), texts(older, "restricted")) == ({"More tea."}, set())
    assert api(curator).delete("/api/v1/collections/queer/releases/2/").status_code == 204
    older.refresh_from_db()
    assert (len(texts(older)), older.revision, older.content_hash) == (2, 3, original)


def test_deleting_an_adopted_draft_forgets_no_harm(release, adopt, collection, pages, curator):
    adopt("tea,Gossip.,Plain tea.,yes", "tea,Gossip.,More tea.,no", header="term,definition,sentence,harm")
    pages(curator).post("/c/queer/releases/v2/delete/")
    assert collection.releases.count() == 1
    assert texts(release) == texts(build(collection)) == set()


def test_reordered_rows_are_no_change(adopt, curator):
    rows = ["tea,Gossip.,Some tea.,a|b", "tea,The truth.,True tea.,"]
    header = "term,definition,sentence,alternatives"
    older, newer = adopt(*rows, header=header), adopt(rows[1], rows[0].replace("a|b", "b|a"), header=header)
    assert (
        differences.item_differences(curator, older, newer)
        == differences.sense_differences(older, newer)
        == []
    )
    swapped = adopt("tea,The truth.,Some tea.,", "tea,Gossip.,True tea.,a|b", header=header)
    assert [each.kind for each in differences.item_differences(curator, older, swapped)] == ["changed"] * 2


def test_a_renamed_headword_changes_its_sense_and_no_item(release, collection, curator, pages):
    collection.terms.update(headword="T", key="t", variants=["tea", "tee"])
    newer = build(collection)
    assert differences.item_differences(curator, release, newer) == []
    page = pages(curator).get("/c/queer/releases/v2/changes/").text
    assert "<del>tea</del> → <ins>T</ins>" in page
    assert "<del>none</del> → <ins>“tea”, “tee”</ins>" in page


@pytest.mark.parametrize(("internal", "has_totals"), [(0, False), (5, True)])
def test_public_figures_do_not_give_away_a_small_restricted_count(
    collection, curator, api, client, internal, has_totals
):
    labelled(collection, "Reclaimed tea.", "1 unsure yes", "1 unsure yes")
    for number, said in enumerate(["1 no no"] * 2 + ["none"] * internal):
        labelled(collection, f"Cup {number} of tea.", said, said)
    release = build(collection, published=True)
    for facts in (
        client.get("/api/v1/data/queer/1/").json()["facts"],
        client.get("/api/v1/data/").json()["results"][0]["facts"],
    ):
        assert [(row["question"], row["prevalence"]) for row in facts["agreement"]] == [
            ("Sense", {})
        ] * has_totals
        assert bool(facts["funnel"]) == bool(facts["labellers"][0]["labels"]) == has_totals
    assert "Harm:" not in client.get("/data/queer/v1/").text
    assert api(curator).get("/api/v1/data/queer/1/").json()["facts"] == release.facts


def test_skos_links_a_synonym_to_its_own_sense(collection, slangq):
    import rdflib

    tea, goss = factories.term(collection, "tea", "The truth.", "Gossip."), factories.term(collection, "goss")
    goss.senses.get().synonyms.add(tea.senses.get(number=2))
    graph = rdflib.Graph().parse(
        data=slangq("lexicon", "export", "--format", "skos", *WITHIN), format="turtle"
    )
    concept = graph.value(None, rdflib.SKOS.prefLabel, rdflib.Literal("goss", "en"))
    assert str(graph.value(graph.value(concept, rdflib.SKOS.related), rdflib.SKOS.definition)) == "Gossip."
