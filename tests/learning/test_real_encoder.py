import json

import pytest

from annotation.models.lexicon import Sense
from tests import factories

pytestmark = pytest.mark.models

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CASES = {
    "en": (
        "sentence-transformers/all-MiniLM-L6-v2",
        ("salty", "Bitter, resentful or annoyed.", "Tasting of salt."),
        ["He is still salty about losing the argument.", "The soup was too salty to eat."],
    ),
    "zh": (
        MULTILINGUAL,
        ("吃瓜", "围观别人的八卦和争吵。", "吃西瓜等水果。"),
        ["明星吵架了\uff0c网友都在吃瓜看热闹。", "夏天在果园里吃瓜\uff0c西瓜又甜又多汁。"],
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_with_no_labels_the_definitions_order_the_usages(collection, slangq, language):
    encoder, (headword, slang, ordinary), sentences = CASES[language]
    collection.language = language
    collection.save()
    term = factories.term(collection, headword, slang)
    Sense.objects.create(term=term, number=1, is_ordinary=True, definition=ordinary)
    for text in sentences:
        factories.usage(collection, headword, text)
    first = slangq("corpus", "prefilter", "--collection", "queer", "--encoder", encoder, "--json")
    assert (first["embedded"], first["predicted"], first["rejected"]) == (2, 2, 0)
    rows = [json.loads(line) for line in slangq("corpus", "export", "--collection", "queer").splitlines()]
    assert rows[0]["probability"] > rows[1]["probability"]
    again = slangq("corpus", "prefilter", "--collection", "queer", "--json")
    assert (again["embedded"], again["encoder"]) == (0, encoder)


def test_a_round_on_the_likeliest_has_the_model_read_what_it_has_not(
    collection, slangq, annotator, curator, pages
):
    encoder, (headword, slang, ordinary), (meant, literal) = CASES["en"]
    term = factories.term(collection, headword, slang)
    Sense.objects.create(term=term, number=1, is_ordinary=True, definition=ordinary)
    factories.usage(collection, headword, literal)
    slangq("corpus", "prefilter", "--collection", "queer", "--encoder", encoder)
    factories.usage(collection, headword, meant)
    options = ["--pool", "likely", "--size", 1, "--overlap", 1, "--person", annotator.username, "--json"]
    opened = slangq("round", "open", "Likely", "--collection", "queer", *options)
    assert (opened["status"], opened["items"]) == ("open", 1)
    round = collection.rounds.get()
    assert list(round.items.values_list("usage__sentence__text", "drawn")) == [(meant, "likely")]
    assert (round.participants.get().annotator.user, round.is_open_to_all) == (annotator, False)
    assert round.get_absolute_url() in pages(curator).get(round.job.get_absolute_url()).text
