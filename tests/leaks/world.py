"""One collection with a marked string in each tier, and everyone who might come looking for them.

Each area of the site has a module beside this one with `plant(world)`, which adds what its pages show
and returns how to visit each of its routes: `{route name: [Visit, ...]}`.
"""

from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone

from annotation.access.requests import decide
from slangq.accounts.models import Role, User
from tests import factories

PUBLIC = "zqpublic"
RESTRICTED = "zqrestricted"
HARMFUL = "zqharmful"
UNLABELLED = "zqunlabelled"
DRAFT = "zqdraft"
CONTEXT = "zqcontext"
DEALT = "zqdealt"  # a sentence that the annotator and the volunteer are asked about
COMMENT = "zqcomment"  # in another annotator's answer
MARKS = {PUBLIC, RESTRICTED, HARMFUL, UNLABELLED, DRAFT, CONTEXT, DEALT, COMMENT}

MAY_SEE = {
    "anonymous": {PUBLIC},
    "plain": {PUBLIC},
    "stranger": {PUBLIC},
    "pending": {PUBLIC},
    "expired": {PUBLIC},
    "revoked": {PUBLIC},
    "other-grantee": {PUBLIC},
    "researcher": {PUBLIC},
    "grantee": {PUBLIC, RESTRICTED},
    "annotator": {PUBLIC, DEALT},
    "volunteer": {PUBLIC, DEALT},
    "curator": MARKS,
    "administrator": MARKS,
}


@dataclass
class Visit:
    """A route's arguments, less the collection's slug, and what to send as the query and as a POST."""

    arguments: dict = field(default_factory=dict)
    data: dict = field(default_factory=dict)


def at(data=None, **arguments):
    return Visit(arguments, data or {})


class World:
    def __init__(self):
        self.collection = collection = factories.collection("queer")
        self.users = {role.value: factories.member(collection, role) for role in Role}
        self.users["administrator"] = User.objects.create_superuser("administrator")
        self.users["stranger"] = factories.member(factories.collection("other"), Role.CURATOR, "stranger")
        self.users["plain"] = User.objects.create_user("plain")
        self.curator = self.users["curator"]

        self.release = factories.release(collection)
        self.items = {
            mark: factories.release_item(self.release, "tea", "Gossip.", f"The tea is {mark} today.", tier)
            for mark, tier in [(PUBLIC, "public"), (RESTRICTED, "restricted"), (HARMFUL, "internal")]
        }
        self.other_release = factories.release(collection)
        self.draft = factories.release(collection, published=False)
        self.items[DRAFT] = factories.release_item(self.draft, "tea", "Gossip.", f"The tea is {DRAFT} today.")
        self.unlabelled = factories.usage(collection, "tea", f"The tea is {UNLABELLED} today.")
        collection.sentences.update(before=f"Earlier, {CONTEXT}.", after=f"Later, {CONTEXT}.")
        self.term = self.unlabelled.term

        # Researchers of the team, so that they get as far as the evaluation pages.
        today = timezone.localdate()
        self.requests = {}
        for name, release, until in [
            ("grantee", self.release, today),
            ("other-grantee", self.other_release, today),
            ("expired", self.release, today - timedelta(days=1)),
            ("pending", self.release, None),
            ("revoked", self.release, today),
        ]:
            self.users[name] = factories.member(collection, Role.RESEARCHER, name)
            self.requests[name] = factories.access_request(release, self.users[name], until)
        decide(self.requests["revoked"], "revoke", by=self.curator, note="The study has ended.")
