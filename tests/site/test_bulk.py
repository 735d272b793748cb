import pytest
from django.db import connection

from annotation.lexicon.sources import import_into
from annotation.models.corpus import Sentence, Usage
from annotation.models.lexicon import Term
from annotation.models.sources import Source
from slangq.accounts.models import Notice
from slangq.db import statistics
from slangq.db.bulk import insert_for_ids, insert_rows
from tests import factories


def test_rows_arrive_whole_and_postgresql_s_planner_knows_of_them_at_once(curator):
    texts = [f"tab\t, backslash \\N and 🌈 {number}" for number in range(2500)]
    insert_rows(Notice, ["text"], zip(texts), user=curator, path="/")
    assert list(curator.notices.order_by("pk").values_list("text", flat=True)) == texts
    if connection.vendor == "postgresql":
        assert "rows=2500 " in curator.notices.order_by().explain().splitlines()[0]


def test_new_rows_ids_are_theirs_even_after_deletions(curator):
    for texts in (["gone", "too"], [f"new {number}" for number in range(1500)]):
        curator.notices.all().delete()
        ids = insert_for_ids(Notice, ["text"], list(zip(texts)), user=curator, path="/")
        assert dict(curator.notices.values_list("pk", "text")) == dict(zip(ids, texts, strict=True))
    assert curator.notices.create(text="later", path="/").pk > max(ids)


def test_sqlite_analyses_a_large_table_only_once_it_has_grown(curator, monkeypatch):
    analyse, sizes = statistics.analyse, []

    def noting(model, using):
        sizes.append(model.objects.count())
        analyse(model, using)

    monkeypatch.setattr(statistics, "analyse", noting)
    monkeypatch.setattr(statistics, "WORTH_ANALYSING", 10)
    for count in [150, 10, 40, 10, *[100] * 7]:
        insert_rows(Notice, ["text"], [("some",)] * count, user=curator, path="/")
    assert sizes == [150, 610] if connection.vendor == "sqlite" else len(sizes) == 11


@pytest.mark.sqlite
def test_a_collection_added_after_the_count_is_not_taken_for_empty(collection):
    def add_usages(collection):
        source = Source.objects.create(collection=collection, name="Posts")
        rows = [("some", number, number) for number in range(2500)]
        insert_rows(Sentence, ["text", "digest", "fingerprint"], rows, collection=collection, source=source)
        term = Term.objects.create(collection=collection, headword="some", key="some")
        shared = {
            "term": term,
            "source": source,
            "given_by": import_into(source, "corpus", "posts"),
            "spans": [],
        }
        insert_rows(
            Usage, ["sentence"], list(collection.sentences.values_list("pk")), collection=collection, **shared
        )

    add_usages(collection)
    add_usages(later := factories.collection("later"))
    assert "(sentence_id=?)" in later.usages.filter(sentence__in=range(200)).explain()
