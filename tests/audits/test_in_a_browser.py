import pytest
from playwright.sync_api import expect

from slangq.jobs.models import Job
from slangq.jobs.runner import wait_for
from tests import factories
from tests.browsing import PHONE, accessibility_violations, scrolls_sideways
from tests.tiny_models import causal_model

pytestmark = [pytest.mark.browser, pytest.mark.models]


def test_from_a_new_model_through_its_training_to_its_report(
    live_server, browser, administrator, collection, tmp_path
):
    release = factories.release(collection)
    for n in range(12):
        factories.release_item(
            release, "tea", "Gossip.", f"Spill the tea {n} times.", split="train" if n % 4 else "test"
        )
    factories.profile()
    page, faults = browser(live_server, administrator, **PHONE), {}

    def inspect():
        faults[page.url] = accessibility_violations(page) + ["scrolls sideways"] * scrolls_sideways(page)

    def finish_the_job():
        expect(page.get_by_role("progressbar")).to_be_visible()
        wait_for(Job.objects.first())

    page.goto("/c/queer/models/")
    inspect()
    page.goto("/models/")
    inspect()
    page.get_by_role("link", name="Add a local model").click()
    inspect()
    page.get_by_label("Model", exact=True).fill(causal_model(tmp_path / "tiny"))
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Test").click()
    finish_the_job()
    expect(page.get_by_text("what does the slang word")).to_be_visible()
    inspect()

    page.goto("/c/queer/evaluation/new/")
    page.get_by_role("link", name="Continued pretraining").click()
    page.get_by_label("tiny").check()
    page.get_by_text("Settings of pretraining").click()
    page.get_by_label("Learning rates").fill("1e-3, 1e-2")
    page.get_by_role("button", name="Launch").click()
    finish_the_job()
    expect(page.get_by_role("rowheader", name="Test bits per byte")).to_be_visible()

    page.get_by_role("link", name="Model reports").click()
    page.get_by_role("link", name="tiny+queer-v1", exact=True).click()
    expect(page.get_by_role("heading", name="WinoQueer")).to_be_visible()
    inspect()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download PDF").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")
    assert {url: found for url, found in faults.items() if found} == {}
