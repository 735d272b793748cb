import json
import random
import re
from collections import Counter
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotation.discovery import listing, own_senses, pieces, survey
from annotation.discovery.documents import unpacked
from annotation.models.discovery import KeptPart
from slangq.errors import InputError
from slangq.inference import backends
from slangq.jobs.uploads import incoming
from tests.discovery.posts import discover, dump, posts


def test_words_phrases_abbreviations_and_emoji_come_first(found_in):
    found = found_in(posts(*["hunty", "sashay away", "LSFYL", "💅", "💅🏽"] * 4))
    kinds = {term: found[term].kind for term in list(found)[:6]}
    assert (
        kinds.items()
        >= {"hunty": "word", "sashay away": "phrase", "LSFYL": "abbreviation", "💅": "emoji"}.items()
    )
    assert (found["hunty"].documents, found["hunty"].authors, found["💅"].documents) == (4, 4, 8)


def test_spellings_and_inflections_are_one_candidate(found_in):
    found = found_in(posts("werk", "werks", "werking", "WERRRK", "werk werk", *["new", "news"] * 3))
    assert sorted(found["werk"].forms) == ["werk", "werking", "werks", "werrrk"]
    assert (found["werk"].documents, found["werk"].uses) == (5, 6)
    assert found["news"].forms == ["news"]


def test_nothing_is_listed_from_fewer_than_three_documents_or_authors(found_in):
    two_people = [("zorp", "ann"), ("zorp", "bo")] * 10
    found = found_in(posts(*two_people, "blarg blarg blarg", "blarg", *["hunty"] * 3))
    assert "hunty" in found
    assert not [term for term in found if "zorp" in term or "blarg" in term]


def test_copies_count_once_where_authors_are_unknown(collection, curator, tmp_path):
    lines = [row["body"] for row in posts(*["hunty"] * 3)] + ["This zorp is all mine."] * 9
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    _, found = discover(curator, collection, tmp_path / "lines.txt")
    assert found["hunty"].authors is None
    assert "zorp" not in found


def test_a_table_names_its_authors_by_any_column(collection, curator, tmp_path):
    rows = posts(*[("zorp", "ann")] * 5, *["hunty"] * 3)
    (tmp_path / "t.csv").write_text(
        "who,text\n" + "".join(f"{row['author']},{row['body']}\n" for row in rows)
    )
    _, found = discover(curator, collection, tmp_path / "t.csv", columns={"author": "who"})
    assert ("hunty" in found, "zorp" in found) == (True, False)


def test_names_slips_topics_bots_and_habits_move_down(found_in, collection, curator):
    habit = [*[("zorp", "ann")] * 30, "zorp", "zorp"]
    rows = posts(*["hunty", "Jinkxie", "peopel", "seamstress"] * 6, *habit)
    notice = "Beep, post {} was snorfed by the helper for today."
    found = found_in(rows + [rows[0] | {"author": f"bot{n}", "body": notice.format(n)} for n in range(6)])
    against = {term: " ".join(listing.described(each).moved_down_by) for term, each in found.items()}
    reasons = {
        "Jinkxie": "name",
        "peopel": "one letter",
        "seamstress": "topic",
        "zorp": "habit",
        "snorfed": "bot",
    }
    for term, reason in reasons.items():
        assert reason in against[term]
        assert list(found).index(term) > list(found).index("hunty")


def test_an_institution_ranks_below_jargon_and_old_slang(found_in):
    found = found_in(posts(*["NSW", "OTP", "OTP", "otp", "bloke"] * 4))
    assert [term.lower() for term in found if " " not in term][:3] == ["otp", "bloke", "nsw"]
    assert "institution" in " ".join(listing.described(found["NSW"]).moved_down_by)


def test_other_communities_are_the_reference_and_are_not_kept(collection, curator, tmp_path):
    rows = posts(*["yeet", "hunty"] * 6) + posts(*["yeet"] * 6, "elsewhere", subreddit="cars", seed=1)
    job, found = discover(curator, collection, dump(tmp_path, rows), subreddits=["r/Drag"])
    assert found["yeet"].signs["elsewhere"] > 2
    assert (found["hunty"].reference_per_million, found["yeet"].documents) == (0, 6)
    assert job.result["left_out_because"] == ["67 from other subreddits"]
    assert {each.community for part in KeptPart.objects.all() for each in unpacked(part.content)} == {"drag"}
    with pytest.raises(InputError, match="no text from boats"):
        discover(curator, collection, tmp_path / "posts.jsonl", subreddits=["boats"])


def test_no_author_is_stored(collection, curator, tmp_path):
    job, found = discover(curator, collection, dump(tmp_path, posts(*["hunty u/writer7x"] * 4)))
    kept = [repr(unpacked(part.content)) for part in KeptPart.objects.all()]
    assert "writer" not in repr([kept, job.result, list(map(listing.described, found.values()))])
    assert not list(incoming().glob(f"mining-{job.pk}"))


def test_a_bare_user_name_is_never_a_candidate(collection, curator, tmp_path):
    known = [("and", "Tokoz"), ("and", "tea"), "[this](https://reddit.com/user/simdude)", "@heychrisk"]
    rows = posts(*known, *["tokoz", "simdude", "Heychrisk", "tea", "hunty"] * 4)
    rows += [rows[0] | {"author": f"host{n}", "body": f"Week {n}:\n* qtjingle\n* lol"} for n in range(4)]
    rows += [rows[0] | {"author": f"fan{n}", "body": "zorp"} for n in range(4)]
    job, found = discover(curator, collection, dump(tmp_path, rows))
    assert {"tea", "hunty", "zorp", "lol"} <= found.keys()
    assert not [term for term in found if re.search("(?i)tokoz|simdude|heychrisk|qtjingle", term)]
    assert job.result["notes"] == ["Words left out because they seem to be user names: 4."]


@pytest.mark.models
def test_informal_words_come_up_from_beyond_the_limit(found_in, collection):
    rows = posts(*["tariff", "levy", "ballot"] * 9, *["bastard"] * 5)
    assert "bastard" not in found_in(rows, limit=2)
    found = found_in(rows, limit=2, informality=True)
    assert len(found) == collection.jobs.first().result["candidates"] == 2
    assert "sounds informal" in listing.described(found["bastard"]).moved_up_by


def test_a_word_that_owes_its_sense_to_a_phrase_is_not_examined(collection, curator, tmp_path, monkeypatch):
    examined = []
    monkeypatch.setattr(backends, "open_backend", lambda *arguments: None)
    monkeypatch.setattr(own_senses, "shifted", lambda words, encoder: examined.extend(words) or [])
    own = dump(tmp_path, posts(*["lip sync", "the shade"] * 6))
    other = dump(tmp_path, posts(*["sync", "shade"] * 3, seed=1), "other.jsonl")
    discover(curator, collection, own, [other], ordinary_words=10)
    assert [word.finding.term for word in examined] == ["shade"]


def test_the_candidates_stand_where_there_is_no_model(collection, curator, tmp_path, monkeypatch):
    def refuse(*arguments):
        raise InputError("The hub cannot be reached.")

    monkeypatch.setattr(backends, "open_backend", refuse)
    job, found = discover(curator, collection, dump(tmp_path, posts(*["hunty"] * 3)), informality=True)
    assert next(iter(found)) == "hunty"
    assert job.result["notes"] == ["Informal words were not moved up. The hub cannot be reached."]


@pytest.mark.parametrize(
    ("language", "word", "openings", "endings"),
    [
        (
            "zh",
            "绝绝子",
            "这家店 今天的晚饭 我觉得电影 他唱歌 新买衣服 那个地方",
            "啊 我很喜欢 推荐给大家 下次再去 你也试试 真好",
        ),
        (
            "ja",
            "ぴえん",
            "雨で 試験に落ちて 財布を忘れて 今日も 電車が遅れて 犬に逃げられ",
            "だよ です な気分 すぎる しかない 本当に",
        ),
        ("th", "จึ้งมาก", "เพลงนี้ วันนี้อาหาร ชุดของเธอ หนังเรื่องใหม่ เขาร้อง ร้านกาแฟ", "เลย จริง นะ ครับ ที่สุด ค่ะ"),
    ],
)
def test_words_that_the_segmenter_splits(collection, curator, tmp_path, language, word, openings, endings):
    collection.language = language
    collection.save()
    collection = type(collection).objects.get(pk=collection.pk)
    pairs = list(zip(openings.split(), endings.split(), strict=True))
    lines = [f"{one}{word}{other}" for one, other in pairs] + [
        one + other for one, _ in pairs for _, other in pairs
    ]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    _, found = discover(curator, collection, tmp_path / "lines.txt")
    assert len(collection.sentences_in.words(word)) > 1
    assert (found[word].kind, found[word].documents) == ("word", 6)


def test_counts_are_exact_when_the_corpus_outgrows_the_sample(found_in, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLE_CHARACTERS", 30_000)
    monkeypatch.setattr(survey, "SURVEYED_CHARACTERS", 300_000)
    monkeypatch.setattr(pieces, "MAX_PIECES", 400)
    planted = random.Random(0).choices(["hunty", "sashay away", "zorp", "and"], [30, 30, 0.1, 40], k=12_000)
    found = found_in(posts(*planted, *(f"noise{n}" for n in range(1000))))
    assert KeptPart.objects.count() > 1
    assert {term: found[term].documents for term in ("hunty", "sashay away", "zorp")}.items() <= Counter(
        planted
    ).items()
    assert found["hunty"].sentences.count() == 5


def test_too_little_text_says_so(collection, curator, tmp_path):
    (tmp_path / "one.txt").write_text("!!!")
    job, found = discover(curator, collection, tmp_path / "one.txt")
    assert not found
    assert "Give more text" in job.result["notes"][0]


def test_the_command_creates_the_collection_and_lists_the_best_first(slangq, tmp_path):

    path, out = dump(tmp_path, posts(*["hunty"] * 9, *["zorp"] * 3)), StringIO()
    call_command(
        "lexicon",
        "discover",
        str(path),
        "--collection",
        "new",
        "--limit",
        "2",
        "--json",
        "--no-informality",
        stdout=out,
    )
    rows = list(map(json.loads, out.getvalue().splitlines()))
    assert [(row["term"], row["documents"]) for row in rows] == [("hunty", 9), ("zorp", 3)]
    assert (
        slangq("lexicon", "decide", "Hunty", "accepted", "--collection", "new", "--json")["decision"]
        == "accepted"
    )
    assert slangq("lexicon", "mine-kept", "--collection", "new", "--json")["usages"] == 9
    with pytest.raises(CommandError, match="no candidate"):
        slangq("lexicon", "decide", "nothing", "rejected", "--collection", "new")


@pytest.mark.models
def test_an_ordinary_word_in_the_communitys_own_sense(collection, curator, tmp_path):
    gossip = """Spill the tea about their breakup | She has all the tea on the judges
        | What is the tea with those two | I heard some tea about his boyfriend
        | No tea but that rumour is true | Give us the tea from backstage"""
    drink = """I poured a cup of tea with milk | Green tea should steep for two minutes
        | The kettle is on for tea | He drinks his tea without sugar
        | We had hot tea and biscuits | This herbal tea tastes of mint"""
    dog = """I walked the dog in the park | Our dog barks at the postman
        | The dog needs a bath | She fed the dog early
        | My dog chewed a shoe | That dog loves to fetch
        | A dog slept by the fire | His dog ran off again
        | We took the dog to the vet | The old dog wagged its tail
        | Your dog wants a bone | Her dog dug a hole"""
    dogs = dog.split("|")
    for name, texts in {"own": gossip.split("|") + dogs[::2], "other": drink.split("|") + dogs[1::2]}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(f"{each.strip()}." for each in texts))
    job, found = discover(
        curator, collection, tmp_path / "own.txt", [tmp_path / "other.txt"], ordinary_words=10
    )
    assert job.result["notes"] == []
    assert (next(iter(found)), found["tea"].kind, found["dog"].kind) == ("tea", "sense", "word")
    assert job.result["own_senses"] == 1
