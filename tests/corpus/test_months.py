"""Months, communities and kept columns, and the counts behind a term's rate."""

import calendar
import json

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.corpus import reading, regrouping
from annotation.corpus.readers.records import kept_value
from annotation.corpus.trends import rates
from annotation.labelling.meanings.comparison import ChangeOptions, compare, one_a_document
from annotation.labelling.meanings.shares import TrendOptions, trend
from annotation.lexicon.editing import edit_term
from annotation.models.corpus import MonthCount
from annotation.releases.export.records import item_batches
from annotation.rules.dates import month_of
from tests import factories
from tests.voting import labelled

POSTS = """id,date,forum,note,text
1,2024-01-05 10:30,drag,2024-01-05T10:30:00Z,The tea is tea to me.
2,2024-01-31,drag,ask @robin,Tea!
3,2024-02-01,ballroom,,Nothing here.
4,2023,ballroom,,More tea for all of us.
5,,ballroom,,You slay in that jacket!
"""


def counted(term, by="month"):
    return [(each.period, each.count, each.words) for each in rates(term, by)]


def test_every_occurrence_and_word_counts_once_whatever_the_cap_and_lengths(mine, lexicon):
    for _ in range(2):
        result = mine("posts.csv", POSTS, "--cap", "1")
        assert (result["words"], result["undated"], result["columns_ignored"]) == (20, 1, ["id", "note"])
        assert counted(lexicon["tea"]) == [("2024-01", 3, 7), ("2024-02", 0, 2)]
        assert counted(lexicon["tea"], "year") == [("2023", 1, 6), ("2024", 3, 9)]
    assert rates(lexicon["tea"], "month")[0].per_million == pytest.approx(3e6 / 7)


def test_a_term_has_no_rate_in_files_that_were_mined_before_it_was_added(mine, collection):
    mine("posts.csv", POSTS)
    late = factories.term(collection, "nothing")
    assert counted(late) == []
    mine("posts.csv", POSTS)
    assert counted(late) == [("2024-01", 0, 7), ("2024-02", 1, 2)]


def test_a_rate_never_includes_a_form_that_has_been_ruled_out(mine, slangq, lexicon):
    posts = [{"created_utc": 1711929540, "body": "Two teas and some tea", "subreddit": "a"}]
    mine("RC.jsonl", posts)
    assert counted(lexicon["tea"]) == [("2024-03", 2, 5)]
    slangq("lexicon", "forms", "tea", "--collection", "queer", "--rule-out", "teas")
    assert counted(lexicon["tea"]) == []
    mine("RC.jsonl", posts)
    assert counted(lexicon["tea"]) == [("2024-03", 1, 5)]


def test_subreddits_add_up_to_their_file_and_go_with_their_source(mine, slangq, lexicon):
    dump = [{"subreddit": name, "created_utc": 1711929540, "body": "> Your tea\n\nMy tea"} for name in "AAb"]
    for options, count in [
        (["--subreddit", "a"], 2),
        (["--subreddit", "a,b"], 3),
        ([], 3),
        (["--subreddit", "b"], 3),
    ]:
        mine("RC.jsonl", dump, *options)
        assert counted(lexicon["tea"]) == [("2024-03", count, 2 * count)]
    slangq("source", "delete", "Reddit", "--collection", "queer", "--yes")
    assert not MonthCount.objects.exists()


def test_the_export_has_the_month_and_kept_columns_but_no_finer_time(mine, slangq):
    mine("posts.csv", POSTS)
    mine("posts.csv", POSTS, "--keep", "id", "--keep", "note")
    rows = map(json.loads, slangq("corpus", "export", "--collection", "queer").splitlines())
    assert [(row["date"], row["community"], row["columns"]) for row in rows] == [
        ("2024-01", "drag", {"id": "1", "note": "2024-01"}),
        ("2023", "ballroom", {"id": "4"}),
        (None, "ballroom", {"id": "5"}),
    ]


@pytest.mark.parametrize(
    "name",
    [
        "author",
        "user.screen_name",
        "AuthorID",
        "autor_id",
        "作者",
        "permalink",
        "created_utc",
        "edited",
        "text",
    ],
)
def test_an_author_a_time_or_the_whole_text_cannot_be_kept(mine, name):
    with pytest.raises(CommandError, match=f"“{name}” (may lead to a text’s author|is a time|is the text)"):
        mine("posts.jsonl", [{name: "zq", "text": "The tea is hot today."}] * 2, "--keep", name)


@pytest.mark.parametrize(
    ("value", "kept"),
    [
        ("31.03.2024 10:20:33", "2024-03"),
        ("01/02/2024", "2024"),
        ("Sun Mar 31 23:59:00 +0000 2024", "2024-03"),
        ("2024年3月31日", "2024-03"),
        ("u_someone", "[user]"),
        ("Market report 2019", "Market report 2019"),
        ("John 3:16", "John 3:16"),
    ],
)
def test_a_kept_value_has_no_day_and_no_users_page(value, kept):
    assert kept_value(value) == kept


def test_a_users_page_is_no_community_even_if_asked_for(mine, collection):
    mine("dump.jsonl", [{"subreddit": "u_sam", "body": "The tea is hot today."}] * 2, "--subreddit", "u_sam")
    assert collection.sentences.get().community == ""


def test_only_english_names_are_read_as_months():
    for number, name in enumerate(calendar.month_name[1:], 1):
        assert month_of(f"5 {name} 2024") == month_of(f"{name[:3]}. 5, 2024") == f"2024-{number:02}"
    assert month_of("martes, 16 de enero de 2024") == month_of("mardi 16 janvier 2024") == ""


def test_a_date_that_is_unclear_is_reported(mine, collection):
    content = "date,text\n01/02/2024,The tea is hot today.\nsoon,You slay in that jacket!\n"
    problems = mine("posts.csv", content)["problems"]
    assert ["--date-order" in problems[0], "cannot be read" in problems[1]] == [True, True]
    assert list(collection.sentences.order_by("pk").values_list("month", flat=True)) == ["2024", ""]
    mine("posts.csv", content, "--date-order", "day-first")
    assert collection.sentences.earliest("pk").month == "2024-02"


def test_usages_are_filtered_and_broken_down(mine, slangq, client, curator):
    mine("posts.csv", POSTS, "--keep", "id")
    client.force_login(curator)
    page = reverse("corpus:usages", args=["queer"])
    for query, count in [({"date": "2024"}, 1), ({"community": "Ballroom"}, 2), ({"column": "id=4"}, 1)]:
        assert len(client.get(page, query).context["page"]) == count
    shown = client.get(page, {"by": "year", "community": "ballroom"}).context["groups"]
    assert [(each.value, each.usages) for each in shown] == [("2023", 1), (None, 1)]
    groups = client.get(reverse("api:usage-breakdown", args=["queer"]), {"by": "id"}).json()["groups"]
    assert [each["value"] for each in groups] == ["1", "4", "5"]
    assert "2  ballroom" in slangq("corpus", "breakdown", "--by", "community", "--collection", "queer")
    with pytest.raises(CommandError, match="No usage has a column “ids”"):
        slangq("corpus", "breakdown", "--by", "ids", "--collection", "queer")


def test_a_release_gives_the_year_only_if_asked_and_never_the_month(collection, slangq, curator):
    labelled(collection, "Plain tea.")
    collection.sentences.update(month="2019-07", community="ballroom", columns={"id": "row-one"})
    for options, year in [([], None), (["--with-years"], "2019")]:
        slangq("release", "build", "--collection", "queer", *options)
        [[record]] = item_batches(curator, collection.releases.first(), "public")
        assert record.get("year") == year
        assert not any(each in str(record) for each in ("2019-07", "ballroom", "row-one"))


TEA_POSTS = [{"created_utc": 1711929540, "body": "Some goss and some tea", "subreddit": "a"}]


@pytest.mark.parametrize("way", ["edit", "import"])
def test_a_rate_never_lacks_a_variant(mine, slangq, lexicon, collection, curator, pages, tmp_path, way):
    tea = lexicon["tea"]
    mine("RC.jsonl", TEA_POSTS)
    edit_term(tea, headword="Tea", by=curator)
    assert counted(tea) == [("2024-03", 1, 5)]
    if way == "edit":
        edit_term(tea, variants=["goss"], by=curator)
    else:
        (path := tmp_path / "more.csv").write_text("term,variants\ntea,goss\n")
        slangq("lexicon", "import", path, "--collection", "queer")
    assert counted(tea) == []
    mine("later.jsonl", [{"created_utc": 1721929540, "body": "No goss at all", "subreddit": "a"}])
    assert counted(tea) == [("2024-07", 1, 4)]
    assert (
        "1 mined file is left out" in pages(curator).get(reverse("corpus:trend", args=["queer", tea.pk])).text
    )
    assert trend(collection, TrendOptions(term="tea"), by=curator).outdated_files == 1
    assert compare(collection, ChangeOptions(split="2024-06"), by=curator).outdated == 1
    mine("RC.jsonl", TEA_POSTS)
    assert compare(collection, ChangeOptions(split="2024-06"), by=curator).outdated == 0
    assert counted(tea) == [("2024-03", 2, 5), ("2024-07", 1, 4)]
    assert trend(collection, TrendOptions(term="tea"), by=curator).outdated_files == 0


def test_a_variant_added_while_a_file_is_read_outdates_it(mine, lexicon, curator, monkeypatch):
    def overtaken(*arguments, read_files=reading.read_files):
        edit_term(lexicon["tea"], variants=["goss"], by=curator)
        return read_files(*arguments)

    monkeypatch.setattr(reading, "read_files", overtaken)
    mine("RC.jsonl", TEA_POSTS)
    assert counted(lexicon["tea"]) == []


def test_a_rate_never_mixes_counts_from_before_and_after_a_longer_term(mine, lexicon, collection, curator):
    tea = lexicon["tea"]
    march, july = (
        [{"created_utc": time, "body": "Spill the tea, slay, more tea", "subreddit": "a"}]
        for time in (1711929540, 1721929540)
    )
    mine("march.jsonl", march)
    longer = factories.term(collection, "spill the tea")
    assert counted(tea) == [("2024-03", 2, 6)]
    mine("july.jsonl", july)
    assert counted(tea) == [("2024-07", 1, 6)]
    assert trend(collection, TrendOptions(term="tea"), by=curator).outdated_files == 1
    assert counted(lexicon["slay"]) == [("2024-03", 1, 6), ("2024-07", 1, 6)]
    mine("march.jsonl", march)
    assert counted(tea) == [("2024-03", 1, 6), ("2024-07", 1, 6)]
    longer.delete()
    mine("march.jsonl", march)
    assert counted(tea) == [("2024-03", 2, 6)]


@pytest.mark.parametrize("finds_per_group", [10**6, 5])
def test_a_document_is_one_observation_however_it_was_stored(mine, collection, monkeypatch, finds_per_group):
    monkeypatch.setattr(regrouping, "FINDS_PER_GROUP", finds_per_group)
    posts = [
        {"body": " ".join(f"Post {post} has tea in line {line}." for line in range(4)), "subreddit": "a"}
        for post in range(30)
    ]
    mine("RC.jsonl", [post | {"created_utc": 1711929540} for post in posts])
    kept = collection.usages.filter(pk__in=one_a_document(collection.usages.all()))
    assert {each.sentence.text for each in kept} == {f"Post {post} has tea in line 0." for post in range(30)}


def test_a_copy_corrected_after_its_first_megabyte_adds_sentences_and_counts_once(mine, lexicon, collection):
    filler = {"created_utc": 1711929540, "body": "Nothing", "subreddit": "a", "flair": "x" * 2**20}
    for word in ("old", "new"):
        mine("RC.jsonl", [filler, TEA_POSTS[0] | {"body": f"Here is some {word} tea"}])
    assert collection.sentences.count() == 2
    assert counted(lexicon["tea"]) == [("2024-03", 1, 6)]
