"""People who keep labelling through the API, and send again whatever was not acknowledged."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import requests

from tests.processes import CHECKOUT, eventually
from tests.small_study import write_files

ANSWER = {"sense": "none"}
SET_UP = """
from slangq.accounts.credentials import issue_token
from tests import factories
from slangq.accounts.models import Collection
for name in "abc":
    print(issue_token(factories.member(Collection.objects.get(slug="queer"), "annotator", name), "test")[1])
"""


def open_round(site):
    """Returns three annotators' tokens."""
    terms, posts, _ = write_files(site.directory.parent, 1500)
    site.run("lexicon", "import", terms, "--collection", "queer")
    site.run("corpus", "mine", posts, "--collection", "queer")
    site.run("round", "open", "Main", "--collection", "queer", "--overlap", 2)
    return site.run("shell", "--no-imports", "--pythonpath", CHECKOUT, "--command", SET_UP).split()


class Crowd:
    def __init__(self, site, tokens):
        self.site, self.tokens, self.acknowledged, self.stopping = site, tokens, [], threading.Event()
        self.refusals = ""

    def __enter__(self):
        self.people = ThreadPoolExecutor(len(self.tokens))
        self.outcomes = [self.people.submit(self.label, token) for token in self.tokens]
        return self

    def __exit__(self, *_):
        self.stopping.set()
        for outcome in self.outcomes:
            outcome.result()

    def label(self, token):
        while hand := self.send(token, "deal", {}):
            for card in hand["cards"]:
                if self.send(token, "answer", {"assignment": card["assignment"], "values": ANSWER}):
                    self.acknowledged.append(card["assignment"])

    def send(self, token, action, body):
        url = f"http://127.0.0.1:{self.site.env['SLANGQ_PORT']}/api/v1/collections/queer/work/1/{action}/"
        headers = {"Authorization": f"Bearer {token}", "X-Forwarded-Proto": "https"}
        while not self.stopping.wait(0.1):
            with suppress(requests.RequestException):
                reply = requests.post(url, json=body, headers=headers, timeout=40)
                if reply.status_code not in {503, 507}:
                    assert reply.status_code == 200, reply.text
                    return reply.json()
                self.refusals += reply.json()["detail"]
        return None

    def carries_on(self):
        before = len(self.acknowledged)
        eventually(lambda: len(self.acknowledged) > before + len(self.tokens))

    def check_that_each_label_is_stored_once(self):
        answers = self.site.rows('SELECT assignment_id, CAST("values" AS text) FROM annotation_answer')
        stored = [assignment for assignment, values in answers if json.loads(values) == ANSWER]
        assert len(set(stored)) == len(answers)
        assert set(self.acknowledged) <= set(stored)
        fullest = "SELECT count(*) FROM annotation_assignment GROUP BY item_id ORDER BY 1 DESC"
        assert self.site.value(fullest) == 2
