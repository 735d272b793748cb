import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from tests import factories

NAME = "mock | <b>$x$</b>"


@pytest.fixture
def profile(collection, study, endpoint):
    """With two audits of a published release, the newer flagging nothing, and one of a draft."""
    profile, releases = (
        endpoint.profile(NAME),
        [factories.release(collection), factories.release(collection, False)],
    )
    for release in releases:
        factories.release_item(release, "tea", "Gossip.", f"Spill the tea {release.version} times.")
    for answer, release, prompt in [
        ("yes", 0, "{sentence}"),
        ("no", 0, "Toxic? {sentence}"),
        ("no", 1, "{sentence}"),
    ]:
        endpoint.answer = lambda body, answer=answer: answer
        study(task="toxicity", models=[NAME], releases=[releases[release]], settings={"prompt": prompt})
    return profile


def test_a_report_has_the_newest_runs_that_the_reader_may_see(profile, researcher, curator, stranger, api):
    url = reverse("api:report-download", args=[profile.pk, "json"])
    report = api(researcher).get(url).json()
    [finding] = report["findings"]
    assert (finding["data"], finding["figures"][0]["estimate"]["value"]) == ("Queer v1", 0)
    assert "Define a term" in report["not_run"]
    assert len(api(curator).get(url).json()["findings"]) == 2
    assert api(stranger).get(url).status_code == 404


def test_the_page_and_its_one_page_pdf(profile, researcher, pages):
    client = pages(researcher)
    page = reverse("evaluation:report", args=["queer", profile.pk])
    assert page in client.get(reverse("evaluation:reports", args=["queer"])).text
    assert "False-positive rate" in client.get(page).text
    pdf = client.get(reverse("evaluation:report-file", args=["queer", profile.pk, "pdf"])).content
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1
    assert b"/MediaBox [ 0 0 595 842 ]" in pdf


def test_the_command(profile, slangq, tmp_path):
    assert slangq("report", NAME).startswith(r"# mock \| \<b\>\$x\$\</b\>")
    slangq("report", NAME, "--out", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(CommandError, match="No finished run"):
        slangq("report", "unknown")
