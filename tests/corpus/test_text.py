import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.rules.cleaning import tidy, without_entities, without_markdown
from annotation.rules.matching import Matcher
from annotation.rules.sentences import CUE, passages
from annotation.rules.text import fingerprint

TEA = Matcher({"tea": ["tea"], "dr": ["dr. no. one"]})


def sentences(text, longest=30):
    return [sentence for sentence, *_ in passages(text, TEA.matches(text), longest)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello. Spill the tea! now go", ["Spill the tea!"]),
        ("tea first\nthen more tea", ["tea first", "then more tea"]),
        (
            "Mx. Lee and Dr. Roe, e.g. at 3.5 U.S. cafés, had tea. Yes.",
            ["Mx. Lee and Dr. Roe, e.g. at 3.5 U.S. cafés, had tea."],
        ),
        ("well... that is tea… isn't it?! No", ["well... that is tea… isn't it?!"]),
        ('"Is it tea?" she asked. "It is tea." Then more.', ['"Is it tea?" she asked.', '"It is tea."']),
        ("Such tea! 💅✨ Next one.", ["Such tea! 💅✨"]),
        ("Hi. Ask dr. no. one about it. Bye.", ["Ask dr. no. one about it."]),
    ],
)
def test_sentences(text, expected):
    assert sentences(text) == expected


def test_spans_count_from_the_sentence_and_its_neighbours_are_the_context():
    text = "First. 🏳️‍🌈 Second. More tea, hot tea. Fourth. Fifth."
    assert list(passages(text, TEA.matches(text), 30)) == [
        ("More tea, hot tea.", {"tea": [(5, 8), (14, 17)]}, "Second.", "Fourth.")
    ]


def test_only_an_overlong_run_is_cut_at_its_cues_and_evenly():
    text = CUE.join(["one tea three", "four five six", "seven eight nine", "ten tea"])
    assert sentences(text, 11) == ["one tea three four five six seven eight nine ten tea"]
    assert sentences(text, 10) == ["one tea three four five six", "seven eight nine ten tea"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://a.org/x_(y)?z=1, or www.b.net.", "see [link], or [link]."),
        ("on youtu.be/abc and my-blog.com now", "on [link] and [link] now"),
        ("(HTTP://A.ORG/x)", "([link])"),
        ("hi @some_one, @a.b@mastodon.social and me@mail.example.org.", "hi [user], [user] and [email]."),
        ("ask u/Some-one or /u/other in r/lgbt", "ask [user] or [user] in r/lgbt"),
        ("he/him, and/or w/e, meet @ 5, so.then", "he/him, and/or w/e, meet @ 5, so.then"),
        ("  a\u00a0 b\t\0c\u200b \r\n\r\n cafe\u0301 👩🏽‍🎤", "a b c\ncafé 👩🏽‍🎤"),
    ],
)
def test_links_and_handles_are_masked_and_nothing_else(text, expected):
    assert tidy(text) == expected == tidy(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("&gt; quoted **bold** and *it* &amp;amp; ~~gone~~", "quoted bold and it & gone"),
        ("# Title\n\n* one\n2. two\n\n---\n&amp;#x200B;", "Title\none\ntwo"),
        (
            "[this](https://a.org/b_(c)) is &gt;!secret!&lt; `code` ^(small) _so_",
            "this is secret code small so",
        ),
        (
            r"f*ck sh*t, 2 * 3 * 4, a_b_c, \*stars\*, x^2, ^_^ &lt;3",
            "f*ck sh*t, 2 * 3 * 4, a_b_c, *stars*, x^2, ^_^ <3",
        ),
    ],
)
def test_markdown_and_entities(text, expected):
    assert tidy(without_markdown(without_entities(text))) == expected


@pytest.mark.parametrize(
    "piece", ["*a ", "[", "](", "a.", "@a", "_a ", ">!", "^(", "`", ". ", "!", "a-", "\n> ", "~~"]
)
def test_no_run_of_marks_takes_long(piece):
    """A pattern that backtracked would take minutes over this."""
    text = tidy(without_markdown(piece * 30_000 + " a.com/x @b [a](b) tea"))
    assert sentences(text)[-1].endswith("tea")


@settings(derandomize=True)
@given(st.text(st.characters(max_codepoint=127)))
def test_a_fingerprint_is_the_same_by_the_quick_way_for_ascii(text):
    assert fingerprint(text) == fingerprint(text + "\u200b")
