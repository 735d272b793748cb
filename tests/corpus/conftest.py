import json

import pytest

from tests import factories


@pytest.fixture
def lexicon(collection):
    return {headword: factories.term(collection, headword) for headword in ("tea", "slay", "glow up")}


@pytest.fixture
def mine(slangq, lexicon, tmp_path):
    """mine("posts.txt", content, *options) saves the file and mines it. A list is saved as JSON Lines."""

    def run(name, content, *options):
        if isinstance(content, list):
            content = "".join(json.dumps(each) + "\n" for each in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return slangq("corpus", "mine", tmp_path / name, "--collection", "queer", "--json", *options)

    return run


@pytest.fixture
def texts(collection):
    return lambda: list(collection.sentences.order_by("pk").values_list("text", flat=True))
