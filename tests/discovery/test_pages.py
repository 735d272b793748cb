import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from slangq.jobs.terminal import follow
from tests.browsing import accessibility_violations, scrolls_sideways
from tests.discovery.posts import dump, posts

ROWS = posts(*["hunty"] * 9, *["huntee"] * 6, *["zorpix"] * 4, *["blargo"] * 3)


def upload(folder, rows, name="posts.jsonl"):
    return SimpleUploadedFile(name, dump(folder, rows, name).read_bytes())


def test_from_an_empty_collection_to_candidates_behind_the_warning(collection, curator, pages, tmp_path):
    client, slug = pages(curator), collection.slug
    assert "I have text and no lexicon" in client.get(reverse("collection", args=[slug])).text
    address = client.get(reverse("discovery:index", args=[slug])).url
    files = {"uploads": upload(tmp_path, ROWS), "reference": upload(tmp_path, posts(seed=1), "other.jsonl")}
    address = client.post(address, files).url
    assert "Authors are counted" in client.get(address).text
    columns = {"column_text": "body", "column_author": "author", "column_date": "created_utc"}
    client.post(
        address, columns | {"column_community": "subreddit", "limit": 9, "ordinary_words": 0, "start": ""}
    )
    assert follow(collection.jobs.get()).result["reference_words"] == 540
    listed = reverse("discovery:candidates", args=[slug])
    assert "hunty" not in client.get(listed).text
    page = client.post(listed, {"blurs": "on"}, follow=True).text
    assert "<mark>hunty</mark>" in page
    assert "veils" in page


def test_the_api(collection, curator, api, tmp_path):
    client = api(curator)
    root = reverse("api:candidate-list", args=[collection.slug]).removesuffix("/candidates/")
    sent = {
        "files": upload(tmp_path, ROWS),
        "reference": upload(tmp_path, posts(seed=1), "b.jsonl"),
        "ordinary_words": 0,
        "informality": False,
    }
    assert client.post(f"{root}/lexicon/discover/", sent, format="multipart").status_code == 202
    follow(collection.jobs.get())
    best = client.get(f"{root}/candidates/", {"kind": "word"}).json()["results"][0]
    assert (best["term"], best["documents"], best["reference_per_million"], len(best["sentences"])) == (
        "hunty",
        9,
        0,
        5,
    )
    decide = f"{root}/candidates/{best['id']}/decide/"
    assert client.post(decide, {"decision": "variant"}).status_code == 400
    assert client.post(decide, {"decision": "accepted"}).json()["entry"] == "hunty"
    assert client.post(f"{root}/lexicon/mine-kept/", {}).status_code == 202
    assert follow(collection.jobs.first()).result["usages"] == 9
    assert client.delete(f"{root}/lexicon/kept-text/").status_code == 204
    assert client.get(f"{root}/candidates/").json()["count"] == 0


@pytest.mark.browser
def test_sorting_by_keyboard(collection, curator, found_in, browser, live_server):
    found_in(ROWS)
    page = browser(live_server, curator)
    page.goto(reverse("discovery:sort", args=[collection.slug]))

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)
        return page.locator("#term .veil").inner_text()

    page.get_by_label("Blur each sentence").check()
    page.get_by_role("button", name="I understand").click()
    sentence = page.locator(".sentence").last
    assert "blur" in sentence.evaluate("each => getComputedStyle(each).filter")
    page.keyboard.press(" ")
    assert sentence.evaluate("each => getComputedStyle(each).filter") == "none"
    assert not accessibility_violations(page)
    assert press("a") == "huntee"
    page.keyboard.type("vhunty")
    assert [press("Enter"), press("r"), press("u"), press("s")] == ["zorpix", "blargo", "zorpix", "blargo"]
    assert dict(collection.terms.values_list("headword", "variants")) == {"hunty": ["huntee"]}
    page.set_viewport_size({"width": 360, "height": 700})
    assert not scrolls_sideways(page)
