import json
import re

import pytest
import requests

from tests.accounts.visiting import new_account
from tests.jobs.watching import finishes_like_a_clean_run
from tests.processes import CHECKOUT, eventually
from tests.site.composed import OURS, SETTINGS, Composed, compose_config


@pytest.fixture(scope="module")
def services():
    checked = compose_config(**SETTINGS)
    assert (checked.returncode, checked.stderr) == (0, "")
    return json.loads(checked.stdout)["services"]


@pytest.mark.parametrize("missing", SETTINGS)
def test_nothing_starts_on_a_default_secret_or_name(missing):
    refused = compose_config(**{name: value for name, value in SETTINGS.items() if name != missing})
    assert refused.returncode != 0
    assert missing in refused.stderr


def test_only_the_proxy_opens_a_port_and_it_cannot_reach_the_database(services):
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    for store in ("database", "broker"):
        assert services[store]["networks"].keys().isdisjoint(services["proxy"]["networks"])


def test_our_services_share_their_settings_and_files_and_none_is_root(services):
    dockerfile = (CHECKOUT / "Dockerfile").read_text()
    stages = dict(re.findall(r"^FROM base AS (\w+)(.*?)^CMD", dockerfile, re.M | re.S))
    for name in [*OURS, "gpu-worker"]:
        stage = stages[services[name]["build"]["target"]]
        assert "USER slangq" in stage
        assert ("[models]" in stage) == (services[name]["command"] == ["worker", "models"])
        assert services[name]["environment"] == services["web"]["environment"]
        assert services[name]["volumes"][0] == services["web"]["volumes"][0]
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["beat"]


def test_the_same_commands_serve_the_site_over_tls(tmp_path, postgres, redis):
    with Composed(tmp_path / "site", postgres, redis) as site, requests.Session() as visitor:
        assert not site.is_healthy("worker")
        for name in OURS:
            site.up(name)
        site.up_proxy()
        assert "no issues" in site.run("check", "--deploy", "--fail-level=WARNING")
        for name in ("web", "worker", "models-worker"):
            eventually(lambda name=name: site.is_healthy(name))

        visitor.trust_env, visitor.verify = False, str(site.authority)
        link = site.run("account", "administrator").strip()
        form = visitor.get(link)
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', form.text)[1]
        visitor.post(
            link, new_account("first") | {"csrfmiddlewaretoken": token}, headers={"Origin": site.url}
        )
        assert visitor.get(f"{site.url}/api/v1/account/").json()["is_administrator"]
        assert link.startswith("https://localhost:")
        assert "Strict-Transport-Security" in form.headers
        assert all(cookie.secure for cookie in visitor.cookies)

        site.run("write", 0, 3, "default", "models")
        finishes_like_a_clean_run(site, 3, "default", "models")
        assert site.log.read_text() == ""
