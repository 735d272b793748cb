"""Parquet, data set folders, ZIP archives and further kinds of transcript."""

import io
import json
import zipfile
from datetime import UTC, datetime

import pyarrow
import pytest
from django.core.management import CommandError
from pyarrow import parquet

from annotation.corpus.options import MiningOptions
from annotation.corpus.preview import preview_corpus
from slangq.jobs.uploads import incoming
from tests.languages.test_not_english import SPANISH

ONE, TWO = "Come on, spill the tea at the café.", "You slay in that jacket!"
OTHERS = "This tea is for nobody else."
MARCH = datetime(2024, 3, 31, tzinfo=UTC)


def as_parquet(rows):
    parquet.write_table(pyarrow.Table.from_pylist(rows), buffer := io.BytesIO())
    return buffer.getvalue()


def as_zip(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_parquet_with_nested_columns_and_times(mine, collection):
    rows = [{"post": {"said": text}, "created_at": MARCH, "id": 7} for text in (ONE, None, TWO)]
    result = mine("part-0", as_parquet(rows), "--column", "text=post.said", "--keep", "id")
    assert list(collection.sentences.order_by("pk").values_list("text", "month", "columns")) == [
        (text, "2024-03", {"id": "7"}) for text in (ONE, TWO)
    ]
    assert (result["documents"], result["left_out"]) == (3, 1)


def test_a_reddit_dump_as_parquet_is_filtered_alike(mine, collection):
    rows = [
        {"subreddit": "lgbt", "body": text, "author": author, "created_utc": int(MARCH.timestamp())}
        for text, author in [(TWO, "zq"), (OTHERS, "AutoModerator")]
    ]
    mine("RC.parquet", as_parquet(rows))
    assert list(collection.sentences.values_list("text", "month", "community")) == [(TWO, "2024-03", "lgbt")]


def test_a_folder_that_the_datasets_library_saved(slangq, lexicon, texts, tmp_path):
    from datasets import Dataset, DatasetDict

    splits = {
        name: Dataset.from_dict({"text": [text], "label": [1]}) for name, text in [("a", ONE), ("b", TWO)]
    }
    DatasetDict(splits).save_to_disk(tmp_path / "set")
    (tmp_path / "set/README.md").write_text(OTHERS)
    result = slangq("corpus", "mine", tmp_path / "set", "--collection", "queer", "--json")
    assert (texts(), result["rejected"], result["columns_ignored"]) == ([ONE, TWO], 0, ["label"])
    assert result["columns_read"] == ["text"]
    assert "README.md" in result["files_ignored"]


def script(name, entries):
    return f"window.YTD.{name}.part0 = {json.dumps(entries)}"


EPISODE = {"mp3_url": "a", "transcript": f"[MUSIC] {ONE} {TWO}", "episode_date_localized": "2024-03-31 10:00"}
LAYOUTS = {
    "SPoRC": {
        "README.md": OTHERS,
        "manifest.json": "{}",
        "episodes/part-0.parquet": as_parquet([EPISODE]),
        "turns/text/part-0.parquet": as_parquet([{"podcast_id": "a", "turn_text": ONE}]),
        "metadata/shard_map.parquet": as_parquet([{"part": "a"}]),
    },
    "X": {
        "Your archive.html": OTHERS,
        "data/direct-messages.js": script("direct_messages", [{"text": OTHERS}]),
        "data/like.js": script("like", [{"like": {"fullText": OTHERS}}]),
        "data/note-tweet.js": script(
            "note_tweet", [{"noteTweet": {"core": {"text": ONE}, "createdAt": "2024-03"}}]
        ),
        "data/tweets.js": script("tweets", [{"tweet": {"full_text": TWO, "created_at": "Mar 31 2024"}}]),
    },
    "given": {
        "corpus/speakers.json": json.dumps({"zq": {"text": OTHERS}}),
        "corpus/utterances.jsonl": "\n".join(
            json.dumps(
                {"conversation_id": "1", "speaker": "zq", "text": text, "timestamp": MARCH.timestamp()}
            )
            for text in (ONE, TWO)
        ),
        "__MACOSX/corpus/._utterances.jsonl": "\0\0\0\0",
    },
}


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("source", LAYOUTS)
def test_only_the_text_of_a_known_layout_is_read(slangq, lexicon, collection, tmp_path, source, is_zipped):
    path = tmp_path / "given.zip"
    path.write_bytes(as_zip(LAYOUTS[source]))
    if not is_zipped:
        zipfile.ZipFile(path).extractall(path := tmp_path / "given")
    result = slangq("corpus", "mine", path, "--collection", "queer", "--json")
    assert list(collection.sentences.order_by("pk").values_list("text", "month", "source__name")) == [
        (text, "2024-03", source) for text in (ONE, TWO)
    ]
    assert (result["found"], result["rejected"]) == (2, 0)
    assert result["files_ignored"]


def test_an_archive_is_previewed_and_unpacks_nowhere_else(mine, texts, collection, curator, tmp_path):
    result = mine("posts.zip", as_zip({"/abs/a.txt": ONE, "b/a.txt": TWO, "c/empty.txt": ""}))
    assert (texts(), result["problems"]) == ([ONE, TWO], ["empty.txt: it is empty."])
    assert not list(incoming().glob("**/a.txt"))
    preview = preview_corpus(collection, [tmp_path / "posts.zip"], MiningOptions(), by=curator)
    assert (preview.source, preview.rows[0]["sentence"]) == ("posts", ONE)


ASS = r"""[Script Info]
Title: The tea is in the title

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:09.00,0:00:10.00,Default,Sam,0,0,0,,You {\i1}slay{\i0} in that jacket!
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,The tea is a translator's note.
Dialogue: 0,0:00:01.00,0:00:02.00,Default,Alex,0,0,0,,{\an8}Come on,\Nspill the tea
Dialogue: 0,0:00:02.00,0:00:03.00,Default,Alex,0,0,0,,at the café.
"""


def opus(sentence):
    said = "".join(
        f'<s id="1"><time id="T1S" value="00:00:01,000"/>{sentence(each)}</s>\n' for each in (ONE, TWO)
    )
    meta = "<meta><source><year>1990</year></source></meta>"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<document id="1">\n{said}{meta}</document>'


def tokenised(text):
    return "".join(
        f"<w>{word}</w>" for word in text.replace(",", " ,").replace(".", " .").replace("!", " !").split()
    )


PARTS = [" Come on, spill the tea", " at the café.", f" {TWO}"]
TIMES = {"from": "00:00:01,000", "to": "00:00:02,000"}
SPEECH = {
    "film.ass": ASS,
    "raw.xml": opus(str),
    "tokenised.xml": opus(tokenised),
    "whisper.json": json.dumps(
        {
            "text": "".join(PARTS),
            "segments": [{"start": n, "end": n + 1, "text": each} for n, each in enumerate(PARTS)],
        }
    ),
    "whisper-cpp.json": json.dumps(
        {"transcription": [{"timestamps": TIMES, "text": each} for each in PARTS]}
    ),
}


@pytest.mark.parametrize("name", SPEECH)
def test_further_kinds_of_speech(mine, texts, collection, name):
    result = mine(name, SPEECH[name], "--date", "1990")
    assert (texts(), result["documents"], result["found"]) == ([ONE, TWO], 1, 2)
    assert set(collection.sentences.values_list("month", flat=True)) == {"1990"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.parquet", as_parquet([{"text": ONE}])[:-20], "damaged"),
        ("cut.zip", as_zip({"a.txt": ONE})[:-30], "damaged"),
        ("empty.zip", as_zip({}), "no files"),
        ("cut.xml", opus(str)[:-5], "broken"),
        ("film.ass", "[Script Info]\n", "no cues"),
        ("cut.json", SPEECH["whisper.json"][:-20], "broken"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused_by_name(mine, name, content, cause):
    with pytest.raises(CommandError, match=f"{name}.*{cause}"):
        mine(name, content)


def test_a_preview_says_that_a_file_seems_to_be_in_another_language(lexicon, collection, curator, tmp_path):
    (path := tmp_path / "posts.txt").write_text("\n".join(SPANISH))
    [problem] = preview_corpus(collection, [path], MiningOptions(), by=curator).problems
    assert "seems to be in Spanish" in problem
