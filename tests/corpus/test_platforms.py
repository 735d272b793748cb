"""Each platform's files give the author's own public words, with their month."""

import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from annotation.corpus.readers.speech import Cue, speech
from annotation.rules.cleaning import tidy
from annotation.rules.dates import month_of
from annotation.rules.markup import without_quotations

SAID, OTHERS = "You slay in that jacket!", "This tea is for nobody else."
WHEN, EPOCH, TWEETED = "2024-03-31T23:59:00.000Z", 1711929540, "Sun Mar 31 23:59:00 +0000 2024"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


@pytest.fixture
def stored(collection):
    return lambda: list(collection.sentences.order_by("pk").values_list("text", "month", "source__name"))


CASES = {
    "bluesky.jsonl": [("[user] spill the tea right now", "2024-01", "Bluesky")],
    "discord.json": [("[user] spill the tea right now it was Sam", "2023-01", "Discord")],
    "mastodon.jsonl": [("[user] spill the tea right now", "2023-01", "Mastodon")],
    "phone-number.txt": [
        ("call me on [phone] for the tea", "", "phone-number.txt"),
        ("the tea is at [link] or [link] ok", "", "phone-number.txt"),
    ],
    "tweets.jsonl": [
        ("Okay so I have been holding this in for a while and here is the tea & more", "2018-10", "X")
    ],
    "youtube.json": [("she really spilled the tea here", "2023-01", "YouTube")],
}


@pytest.mark.parametrize("name", CASES)
def test_markup_handles_retweets_and_private_posts_are_gone(mine, stored, name):
    mine(name, (Path(__file__).parent / "platforms" / name).read_bytes())
    assert stored() == CASES[name]


def skeet(text, **more):
    return {"uri": "at://did:plc:zq/1", "record": {"text": text, "createdAt": WHEN}, **more}


def event(collection, operation="create", rkey="a", **record):
    kind = f"app.bsky.feed.{collection}"
    commit = {"operation": operation, "collection": kind, "rkey": rkey, "record": record}
    return {"did": "did:plc:zq", "time_us": 1, "kind": "commit", "commit": commit}


def toot(html, **more):
    return {"created_at": WHEN, "visibility": "public", "content": html, "account": {"acct": "zq"}, **more}


def activity(html, to):
    return {"type": "Create", "actor": "zq", "published": WHEN, "to": [to], "object": {"content": html}}


def tweet(text, **more):
    return {"id_str": "1", "created_at": TWEETED, "full_text": text, **more}


def message(text, **more):
    return {"type": "Default", "timestamp": WHEN, "content": text, "author": {"name": "zq"}, **more}


def channel(kind, *messages):
    return {
        "guild": {"id": "1", "name": "Ballroom"},
        "channel": {"id": "2", "type": kind},
        "messages": messages,
    }


def comment(text, field="textOriginal"):
    return {"snippet": {field: text, "publishedAt": WHEN, "authorDisplayName": "zq"}}


def utterance(text, speaker="zq", **meta):
    return {"conversation_id": "1", "speaker": speaker, "text": text, "timestamp": EPOCH, "meta": meta}


def redditor(body, author="zq"):
    return {"subreddit": "lgbt", "author": author, "body": body, "created_utc": str(EPOCH)}


HIDDEN = {"labels": [{"val": "!no-unauthenticated"}]}
CUT_OFF = f"{OTHERS * 5} And… https://t.co/zq"
# Each has SAID, and then the reasons why the rest is left out. A list is saved as JSON Lines.
FILES = {
    "feed.json": (
        {
            "feed": [
                {"post": skeet(SAID)},
                {"post": skeet(OTHERS), "reason": {"$type": "app.bsky.feed.defs#reasonRepost"}},
                {"post": skeet(OTHERS, author=HIDDEN)},
            ],
            "cursor": "a",
        },
        ["1 not public", "1 reposts"],
    ),
    "search.json": ({"posts": [skeet(SAID, embed={"record": {"value": {"text": OTHERS}}})]}, []),
    "jetstream.jsonl": (
        [
            event("like", "delete"),
            event("post", text=SAID, createdAt=WHEN),
            event("post", rkey="b", text=OTHERS, createdAt=WHEN),
            event("post", "delete", "b"),
            event("repost"),
        ],
        ["1 deleted or removed", "2 not posts", "1 reposts"],
    ),
    "statuses.json": (
        json.dumps(
            [
                toot(f"<blockquote>{OTHERS}</blockquote><p>You <b>slay</b> in that jacket! :blob_cat:</p>"),
                toot("", reblog=toot(OTHERS)),
                *(toot(OTHERS, visibility=each) for each in ("unlisted", "private", "direct")),
                toot(OTHERS, account={"bot": True}),
            ]
        ),
        ["1 by bots", "3 not public", "1 reposts"],
    ),
    "outbox.json": (
        {"orderedItems": [activity(f"<p>{SAID}</p>", PUBLIC), activity(OTHERS, "https://example.org/zq")]},
        ["1 not public"],
    ),
    "v1.jsonl": (
        [
            tweet(f"{SAID} RT @zq: {OTHERS}", quoted_status=tweet(OTHERS)),
            tweet(OTHERS, user={"protected": True}),
            tweet(f"RT @zq: {OTHERS}"),
            tweet(CUT_OFF),
        ],
        ["1 cut short", "1 not public", "1 reposts"],
    ),
    "v2.json": (
        {
            "data": [
                {
                    "edit_history_tweet_ids": ["1"],
                    "text": "You…",
                    "note_tweet": {"text": SAID},
                    "created_at": WHEN,
                },
                {"text": OTHERS, "referenced_tweets": [{"type": "retweeted", "id": "1"}]},
            ],
            "includes": {"tweets": [{"text": OTHERS}]},
        },
        ["1 reposts"],
    ),
    "tweets.js": (f"window.YTD.tweets.part0 = {json.dumps([{'tweet': tweet(SAID)}], indent=2)}", []),
    "tweets.csv": (f"date,tweet\n2024-03-31,{SAID}\n2024-03-31,RT @zq: {OTHERS}\n", ["1 reposts"]),
    "channel.json": (
        channel(
            "GuildTextChat",
            message(
                f"> {OTHERS}\nYou **slay** in ||that|| jacket! <a:party:12><t:{EPOCH}:R>\n>>> So\n{OTHERS}"
            ),
            message(OTHERS, author={"isBot": True}),
            message(OTHERS, type="ChannelPinnedMessage"),
        ),
        ["1 by bots", "1 not posts"],
    ),
    "toots.csv": (f"created_at,content\n{WHEN},<p>You <b>slay</b> in that jacket!</p>\n", []),
    "channel.csv": (f"AuthorID,Author,Date,Content\n1,zq,{WHEN},You ||slay|| in that jacket!\n", []),
    "threads.json": (
        {
            "items": [
                {"snippet": {"topLevelComment": comment("First")}, "replies": {"comments": [comment(SAID)]}}
            ]
        },
        [],
    ),
    "replies.json": ({"items": [comment("You <b>slay</b> in that jacket&#33;", "textDisplay")]}, []),
    "video.info.json": (
        {
            "formats": [{"format_id": "18"}],
            "description": OTHERS,
            "timestamp": 10**9,
            "comments": [{"text": SAID, "timestamp": EPOCH, "author": "@zq", "_time_text": "2 weeks ago"}],
        },
        [],
    ),
    "utterances.jsonl": ([utterance(SAID), utterance("")], ["1 with no text of their own"]),
    "subreddit.jsonl": (
        [
            utterance(f"&gt; {OTHERS}\n\n{SAID}", subreddit="lgbt"),
            utterance(OTHERS, "AutoModerator", subreddit="lgbt"),
        ],
        ["1 by bots"],
    ),
    "RC_2024-03": (
        [
            redditor(f"&gt; {OTHERS}\n{OTHERS}\n\n{SAID}"),
            redditor(f"> {OTHERS}"),
            redditor(OTHERS, "AutoModerator"),
            redditor(f"{OTHERS}\n\n*I am a bot, and this action was performed automatically.*"),
        ],
        ["2 by bots", "1 with no text of their own"],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_authors_own_public_words_are_kept(mine, stored, collection, name):
    content, reasons = FILES[name]
    result = mine(name, json.dumps(content, indent=1) if isinstance(content, dict) else content)
    assert [each[:2] for each in stored()] == [(SAID, "2024-03")]
    assert (result["left_out_because"], result["rejected"]) == (reasons, 0)
    kept = str(list(collection.sentences.values()))
    assert "zq" not in kept
    assert "nobody" not in kept


def test_discords_direct_messages_are_known_by_their_files_name(mine):
    with pytest.raises(CommandError, match="direct messages, which are private"):
        mine("Direct Messages - Private - zq [1].csv", FILES["channel.csv"][0])


def test_direct_messages_are_never_read(mine, texts):
    result = mine("dm.json", json.dumps(channel("DirectTextChat", message(OTHERS))))
    assert result["left_out_because"] == ["1 not public"]
    backwards = dict(reversed(channel("DirectTextChat", message(OTHERS)).items()))
    assert mine("backwards.json", json.dumps(backwards))["left_out_because"] == ["1 not public"]
    assert (
        mine("all.jsonl", [toot(OTHERS, visibility="direct")] * 2, "--column", "text=content")["left_out"]
        == 2
    )
    with pytest.raises(CommandError, match="not the author’s public posts"):
        mine("direct-messages.js", f"window.YTD.direct_messages.part0 = {json.dumps([{'text': OTHERS}])}")
    assert texts() == []


def test_a_table_of_one_subreddits_posts_is_read_with_its_titles(mine, stored):
    mine("lgbt.csv", f"created_utc,title,selftext\n{EPOCH}.0,{SAID},&gt; {OTHERS}\n")
    assert stored() == [(SAID, "2024-03", "lgbt.csv")]


@pytest.mark.parametrize(("subreddit", "community"), [("reddit.com", "reddit.com"), ("u_zq", "")])
def test_a_subreddit_is_the_community_unless_it_names_its_user(mine, collection, subreddit, community):
    mine("RC.jsonl", [redditor(SAID) | {"subreddit": subreddit}] * 2)
    assert collection.sentences.get().community == community


def test_a_time_that_yt_dlp_worked_out_from_years_gives_no_month(mine, stored):
    said = {
        "text": SAID,
        "parent": "root",
        "author_id": "zq",
        "timestamp": EPOCH,
        "_time_text": "2 years ago",
    }
    mine("video.info.json", json.dumps({"comments": [said]}))
    assert stored() == [(SAID, "2024", "YouTube")]


@pytest.mark.parametrize("as_lines", [False, True])
def test_a_path_reaches_any_field_through_lists(mine, collection, as_lines):
    posts = [{"no": 7, "said": {"words": SAID}, "on": WHEN}, {"no": 8}]
    thread = {"place": {"title": "Ballroom"}, "pages": [{"posts": posts}]}
    columns = ["text=pages.posts.said.words", "date=pages.posts.on", "community=place.title"]
    options = [word for each in columns for word in ("--column", each)]
    mine(
        "forum.json",
        [thread, thread] if as_lines else json.dumps(thread),
        *options,
        "--keep",
        "pages.posts.no",
    )
    assert list(collection.sentences.values_list("text", "month", "community", "columns")) == [
        (SAID, "2024-03", "Ballroom", {"pages.posts.no": "7"})
    ]
    with pytest.raises(CommandError, match=r"no column is called “pages\.words”.*pages\.posts\.said\.words"):
        mine("forum.json", [thread, thread], "--column", "text=pages.words")


@pytest.mark.parametrize(
    ("records", "options"),
    [
        ([{"tweet_id": 1, "text": f"RT @sam: {OTHERS}"}, {"tweet_id": 2, "text": SAID}], []),
        (
            [
                {"id_str": "1", "created_at": TWEETED, "text": OTHERS, "recipient_id": 3},
                {"id_str": "2", "created_at": TWEETED, "text": SAID},
            ],
            [],
        ),
        (
            [
                {"data": [{"text": OTHERS, "event_type": "MessageCreate"}], "meta": {"result_count": 1}},
                {"data": [{"text": SAID}], "meta": {"result_count": 1}},
            ],
            [],
        ),
        (
            [
                {"last_status": {"content": OTHERS, "visibility": "direct"}},
                {"last_status": {"content": f"<p>{SAID}</p>", "visibility": "public"}},
            ],
            ["--column", "text=last_status.content"],
        ),
        (
            [
                {"subreddit": "a", "title": OTHERS, "selftext": "", "over_18": True},
                {"subreddit": "a", "title": OTHERS, "selftext": "", "author": "AutoModerator"},
                {"subreddit": "a", "title": SAID, "selftext": ""},
            ],
            ["--column", "text=title"],
        ),
    ],
    ids=["table of tweets", "X v1 messages", "X v2 messages", "Mastodon conversations", "Reddit titles"],
)
def test_the_rules_hold_in_a_platforms_other_files(mine, texts, records, options):
    mine("posts.jsonl", records, *options)
    assert texts() == [SAID]


def test_a_mention_is_masked_whole_though_the_name_has_spaces(mine, texts):
    message = {"content": f"@Sam de Wit {SAID}", "mentions": [{"name": "sam", "nickname": "Sam de Wit"}]}
    mine("chat.json", [{"guild": {"id": 1}, "channel": {"id": 2}, "messages": [message]}])
    assert texts() == [f"[user] {SAID}"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("ИВАН: Это кринж (ну правда) (СМЕХ)", "Это кринж (ну правда)"),
        ("小明：我破防了", "我破防了"),
        ("破防：就是这样", "破防：就是这样"),
    ],
)
def test_speakers_and_sounds_are_known_in_other_scripts(line, said):
    assert speech([Cue(0, 1, "", [line])], holds_term=lambda text: "破防" in text) == said


@pytest.mark.parametrize(
    "number",
    [
        *[
            "+44 7700 900123",
            "(202) 555-0143",
            "202.555.0143",
            "07700 900123",
            "06 39 98 12 34",
            "13800138425",
        ],
        *["8 (912) 345-67-89", "89123456789", "11 91234-5678", "612 345 678", "612 34 56 78", "912345678"],
        *["٠١٠١٢٣٤٥٦٧٨", "९८७६५४३२१०", "１３８００１３８４２５"],
    ],
)
def test_phone_numbers_are_masked(number):
    assert tidy(f"Ring {number}, or 打{number}吧") == "Ring [phone], or 打[phone]吧"
    assert tidy(f"тел.{number}, 번호는{number}") == "тел.[phone], 번호는[phone]"


def test_an_address_is_masked_without_the_words_around_it():
    assert tidy("破防了邮箱是a.b-c@mail.example.org请联系") == "破防了邮箱是[email]请联系"


@pytest.mark.parametrize(
    "text",
    [
        "1 000 000 000",
        "01/02/2024 10:30",
        "2019-2024",
        "675 250 000",
        "٢٠٢٤",
        "6666666666",
        "2333333333",
        "$2500012345",
        "3.14159265358",
    ],
)
def test_other_numbers_stay(text):
    assert tidy(f"It is {text} now") == f"It is {text} now"


@pytest.mark.parametrize("text", [">!the tea!<", ">_< the tea", ">:( the tea", "tea > coffee", ">.> tea"])
def test_what_only_looks_like_a_quotation_stays(text):
    assert without_quotations(text) == text


@pytest.mark.parametrize(
    "written",
    [
        *(WHEN, EPOCH, TWEETED, EPOCH * 1000, f"{EPOCH}.0", EPOCH * 10**9, 20240331, "2024/3/31", "2024-03"),
        *(45382, "31.03.2024", "03/2024", "March 31, 2024", "31 Mar 2024", "2024年3月31日"),
    ],
)
def test_a_date_gives_its_month(written):
    assert month_of(written) == "2024-03"


def test_no_month_is_guessed():
    assert [month_of(each) for each in (2024, "01/02/2024", "31/01/2024")] == ["2024"] * 3
    assert [month_of("01/02/2024", each) for each in ("day-first", "month-first")] == ["2024-02", "2024-01"]
    assert {month_of(each) for each in (None, "", 12.5, 0, "soon", "2024-13-01", True)} == {""}
