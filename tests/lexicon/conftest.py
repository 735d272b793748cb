import json

import pytest


@pytest.fixture
def add(slangq, collection, tmp_path):
    """add("terms.csv", content, *options) saves the file and imports it. A list is saved as JSON Lines."""

    def run(name, content, *options, into="queer"):
        if isinstance(content, list):
            content = "".join(json.dumps(each) + "\n" for each in content)
        (tmp_path / name).write_text(content)
        return slangq("lexicon", "import", tmp_path / name, "--collection", into, "--json", *options)

    return run


@pytest.fixture
def exported(slangq):
    def entries(collection="queer"):
        rows = map(json.loads, slangq("lexicon", "export", "--collection", collection).splitlines())
        return {row["term"]: row for row in rows}

    return entries


@pytest.fixture
def glossary(exported):
    """Each term's slang definitions."""
    return lambda *name: {
        term: [sense["definition"] for sense in row["senses"]] for term, row in exported(*name).items()
    }
