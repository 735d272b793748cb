import re

import pytest
import requests

from tests.processes import Site

pytestmark = pytest.mark.models


def test_with_no_network_the_evaluation_fails_with_the_cause_and_every_link_works_once(tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "no-models"), "DATABASE_URL": ""}
    with Site(tmp_path / "site", **offline) as site:
        site.start("demo")
        site.printed("Press Ctrl-C", seconds=120)
        printed = site.log.read_text()
        assert "118 terms" in printed
        assert re.search(r"Failed: .*bert-base-uncased", printed)
        assert "simulated labels" in requests.get(f"{site.url}/data/example/v1/").text

        links = dict(re.findall(r"^  (\S.*?) +(http://\S+/sign-in/\S+)$", printed, re.MULTILINE))
        assert {"Administrator", "Curator", "Annotator", "Volunteer", "Researcher"} < set(links)
        for role, link in links.items():
            visitor = requests.Session()
            visitor.get(link)
            visitor.post(link, {"csrfmiddlewaretoken": visitor.cookies["csrftoken"]})
            has_a_role = role != "Outside researcher"
            assert visitor.get(f"{site.url}/c/example/").status_code == (200 if has_a_role else 404), role
            assert requests.get(link).status_code == 400
