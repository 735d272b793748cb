from annotation.discovery.documents import CleanDocument, packed
from tests import factories
from tests.leaks.world import UNLABELLED, at


def plant(world):
    text = f"That {UNLABELLED} look was pure hunty."
    given_by = factories.imported(factories.source(world.collection, "posts"))
    kept = given_by.kept_files.create(summary={})
    kept.parts.create(is_whole=False, content=packed([CleanDocument(text, "", "", None)]))
    figures = {"documents": 3, "uses": 3, "per_million": 9, "signs": {"keyness": 5}, "kind": "word"}
    waiting = world.collection.candidates.create(
        term=UNLABELLED, key=UNLABELLED, forms=[UNLABELLED], **figures
    )
    accepted = world.collection.candidates.create(
        term="tea", key="tea", forms=["tea"], decision="accepted", entry=world.term, **figures
    )
    sentence = waiting.sentences.create(given_by=given_by, text=text, spans=[[5, 17]])
    accepted.sentences.create(given_by=given_by, text=text, spans=[[0, 4]])
    without_arguments = """
        discovery:index discovery:upload discovery:sort discovery:define discovery:mine discovery:discard
        discovery:write
        api:discovery-discover api:discovery-define api:discovery-mine-kept api:discovery-kept-text
    """
    lists, decision = [at(), at({"decision": "accepted"})], [at({"decision": "rejected"}, pk=waiting.pk)]
    return {name: [at()] for name in without_arguments.split()} | {
        "discovery:preview": [at(key="another-session")],
        "discovery:candidates": lists,
        "api:candidate-list": lists,
        "discovery:candidate": [at(pk=waiting.pk), at(pk=accepted.pk)],
        "api:candidate-detail": [at(pk=waiting.pk), at(pk=accepted.pk)],
        "discovery:decide": decision,
        "api:candidate-decide": decision,
        "discovery:take-down": [at(pk=sentence.pk)],
        "discovery:take-down-kept": [at({"quote": "Not a sentence of theirs."})],
    }
