import zipfile

import pytest
from playwright.sync_api import expect

from tests.browsing import PHONE
from tests.voting import build, labelled

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]


def test_from_request_through_approval_and_download_to_revocation(browser, live_server, collection, curator):
    labelled(collection, "Plain tea.")
    labelled(collection, "Reclaimed tea.", "1 unsure yes")
    release = build(collection, published=True)
    outsider, theirs = browser(live_server.url, **PHONE), browser(live_server.url, curator)

    outsider.goto(release.public_path)
    outsider.get_by_role("link", name="on request").click()
    outsider.get_by_role("link", name="Create an account").click()
    for name, value in [
        ("username", "outsider"),
        ("password1", "a long passphrase"),
        ("password2", "a long passphrase"),
    ]:
        outsider.locator(f"[name={name}]").fill(value)
    outsider.keyboard.press("Enter")
    for label, value in [
        ("Affiliation", "A lab"),
        ("Purpose", "An audit."),
        ("Ethics approval", "Board 7"),
        ("Signature", "An applicant"),
    ]:
        outsider.get_by_label(label).fill(value)
    outsider.get_by_role("button", name="Sign and send").click()
    expect(outsider.locator("#standing")).to_contain_text("pending")

    theirs.goto("/c/queer/")
    theirs.get_by_role("link", name="1 request for restricted access").click()
    theirs.get_by_role("link", name="outsider").click()
    theirs.get_by_role("button", name="Approve").click()
    expect(theirs.get_by_text("outsider has been told")).to_be_visible()

    outsider.reload()
    expect(outsider.get_by_role("link", name="News 1")).to_be_visible()
    with outsider.expect_download() as download:
        outsider.get_by_role("link", name="Download the restricted part").click()
    assert b"Reclaimed tea." in zipfile.ZipFile(download.value.path()).read("tasks/definition.jsonl")
    outsider.get_by_role("link", name="Read the restricted sentences").click()
    expect(outsider.get_by_text("Reclaimed tea.")).to_be_visible()

    theirs.get_by_role("link", name="outsider").click()
    theirs.get_by_label("Note to the applicant").fill("The study has ended.")
    theirs.get_by_role("button", name="Revoke").click()
    expect(theirs.get_by_text("revoked")).to_be_visible()
    assert outsider.reload().status == outsider.request.get(download.value.url).status == 404
    outsider.goto(f"{release.public_path}access/")
    expect(outsider.locator("#standing")).to_contain_text("The study has ended.")
