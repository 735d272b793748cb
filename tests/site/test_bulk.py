from django.db import connection

from slangq.accounts.models import Notice
from slangq.db import statistics
from slangq.db.bulk import insert_for_ids, insert_rows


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
