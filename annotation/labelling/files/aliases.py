"""An export's unnamed annotators, when it comes back to the collection that it came from."""

from collections.abc import Iterator

from annotation.labelling.consensus.ballots import SecretBallot, is_alias
from annotation.labelling.files.cells import folded
from annotation.labelling.files.reading import Refusals
from annotation.labelling.files.storing import ResolvedLabel
from slangq.accounts.models import Collection

IS_SECRET = (
    "a round asks for groups on this sentence, so a file cannot name a site’s account as its labeller."
)
HAS_GONE = "this unnamed annotator’s label has since been deleted, or was never in this collection."


def under_own_names(
    collection: Collection, labels: list[ResolvedLabel], refusals: Refusals
) -> Iterator[ResolvedLabel]:
    """Otherwise each vote would count twice: once as its author's, and once as an alias's."""
    ballot = SecretBallot(collection)
    annotators = collection.annotators.in_bulk()
    authors = {(usage, folded(alias)): annotators[pk].name for (usage, pk), alias in ballot.aliases.items()}
    on_site = {folded(each.name) for each in annotators.values() if each.user_id}
    for label in labels:
        if label.usage not in ballot.usages:
            yield label
        elif author := authors.get((label.usage, folded(label.given.annotator))):
            yield label._replace(given=label.given._replace(annotator=author, group=""))
        elif is_alias(label.given.annotator):
            # When someone leaves, the others are numbered afresh, so this may repeat the vote of one of them.
            refusals.add(label.given, HAS_GONE, "annotator")
        elif folded(label.given.annotator) in on_site:
            # Whether the row was new would tell whether this person had labelled the sentence.
            refusals.add(label.given, IS_SECRET, "annotator")
        else:
            yield label
