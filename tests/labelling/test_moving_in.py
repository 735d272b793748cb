"""Labels in files that other tools wrote, and label files with a collection's own questions."""

import csv
import io
import json
import random
from pathlib import Path

import pytest
from django.core.management import CommandError
from playwright.sync_api import expect

from annotation.labelling.consensus.decisions import decide
from annotation.labelling.consensus.labels import LabelTable
from annotation.labelling.files.reading import COLUMNS
from annotation.labelling.questionnaires.editing import question_from
from annotation.labelling.questionnaires.own import current_questions
from annotation.models.labelling import Assignment, LabelDetails
from slangq.accounts.models import Collection
from slangq.errors import InputError
from slangq.jobs.models import Job
from slangq.jobs.runner import wait_for
from tests.browsing import accessibility_violations
from tests.labelling.asking import ask, rated
from tests.voting import build, open_round, seat, usages, work_through

EXPORTS = Path(__file__).parent / "exports"
NEW = ["--new-question", "offence", "--new-question", "topics", "--new-question", "note"]
STUDY = [
    ["I made a pot of tea.", "none", "no", "1", "", ""],
    ["I made a pot of tea.", "none", "no", "1", "", ""],
    ["Spill the tea, sis.", "slang", "no", "1", "gossip|humour", "Friendly, I think"],
    ["Spill the tea, sis.", "slang", "no", "2", "gossip", ""],
    ["You slay in that coat 💅", "slang", "no", "2", "looks", ""],
    ["You slay in that coat 💅", "slang", "yes", "4", "humour|looks", "Reads as mocking"],
]


@pytest.fixture
def load(slangq, tmp_path):
    """Of exports by name, or of a table's text."""

    def run(files, *options, collection="queer", command="import"):
        if "\n" in files:
            (tmp_path / "labels.csv").write_text(files)
        paths = [tmp_path / "labels.csv"] if "\n" in files else [EXPORTS / each for each in files.split()]
        return slangq("labels", command, *paths, "--collection", collection, "--json", *options)

    return run


def further_cells(exported, *names):
    return [[row[name] for name in names] for row in csv.DictReader(io.StringIO(exported))]


def stored(*names):
    labels = Assignment.objects.values_list("item__usage__sentence__text", "values")
    return sorted(
        [
            text,
            "slang" if said["sense"].isdecimal() else said["sense"],
            *(said.get(name, "") for name in names),
        ]
        for text, said in labels
    )


@pytest.mark.parametrize(
    ("tool", "files"),
    [
        ("Label Studio", "label_studio.json"),
        ("Label Studio", "label_studio_min.json"),
        ("Label Studio", "label_studio.csv"),
        ("Potato", "potato/annotations.jsonl potato/data.jsonl"),
        ("Potato", "potato/data.jsonl potato/annotations.csv"),
        ("Potato", "potato/a potato/b potato/data.jsonl"),
        ("Argilla", "argilla.json"),
        ("Argilla", "argilla_flat.json"),
    ],
)
def test_each_tool_s_file_gives_the_same_study(load, collection, tool, files):
    options = ["--column", "sense=slang", *NEW, *["--all-submitted"] * (files == "argilla.json")]
    result = load(files, *options)
    assert (result["format"], result["added"], result["problems"]) == (tool, 6, [])
    assert stored("harm", "offence", "topics", "note") == STUDY
    assert collection.annotators.count() == 2
    assert [(each.kind, each.values) for each in current_questions(collection)] == [
        ("scale", ["1", "2", "3", "4"]),
        ("several", ["gossip", "humour", "looks"]),
        ("text", []),
    ]
    assert load(files, *options)["duplicate"] == 6
    assert collection.question_sets.count() == 1


@pytest.mark.parametrize("name", ["doccano_jsonl.zip", "doccano_csv.zip"])
def test_doccano_s_one_list_of_labels_answers_several_questions(load, collection, name):
    result = load(name, "--answer", "in_group:gossip=yes")
    assert (result["added"], result["questions_offered"]) == (6, ["label=several"])
    assert stored("harm") == [row[:3] for row in STUDY]
    assert [row[2:] for row in stored("in_group", "label")][2:4] == [["yes", ""], ["yes", "humour"]]
    assert sorted(collection.annotators.values_list("name", flat=True)) == ["a", "b"]
    assert Assignment.objects.filter(comment="Friendly, I think").count() == 1


def test_a_contradiction_in_doccano_s_shared_labels_keeps_the_warning(load):
    load("doccano_shared.zip")
    assert stored("harm")[-1] == ["You slay in that coat 💅", "slang", "yes"]


def test_what_matches_no_question_is_kept_offered_and_not_released(load, collection):
    result = load("label_studio.json", "--column", "sense=slang")
    assert result["questions_offered"] == ["offence=scale", "topics=several", "note=text", "span=text"]
    assert stored("harm", "offence", "topics", "note")[:5] == STUDY[:5]
    assert "Friendly" not in str(list(build(collection).items.values()))
    scale = {"name": "offence", "text": "How bad?", "kind": "scale"}
    with pytest.raises(InputError, match="Some labels answer “offence” with “4”"):
        ask(collection, scale | {"options": [1, 2, 3]})
    ask(collection, scale | {"options": [1, 2, 3, 4, 5]})
    assert build(collection).items.get(tier="public").further == {"offence": "2"}


def test_an_item_s_own_field_is_nobody_s_answer(load, tmp_path):
    records = json.loads((EXPORTS / "argilla.json").read_text())
    for record in records:
        record["metadata"]["harm"] = "no"
        record["responses"].pop("harmful", None)
    (tmp_path / "records.json").write_text(json.dumps(records))
    load(str(tmp_path / "records.json"), "--column", "sense=slang", "--all-submitted")
    assert {row[2] for row in stored("harm")} == {""}


@pytest.mark.parametrize(
    ("files", "options", "complaint"),
    [
        ("potato/annotations.jsonl", [], "Give the study’s data file as well"),
        ("argilla.json label_studio.json", [], "Argilla and Label Studio separately"),
        ("argilla.json", ["--new-question", "tone"], "not among the columns that could be new questions"),
        ("argilla.json", ["--column", "sense=slang"], "does not mark drafts"),
        ("argilla_flat.json", ["--answer", "Slang=yes"], "QUESTION:THEIRS=OURS"),
        ("label_studio.json", ["--new-question", "note=one"], "holds free text"),
        ('{"data": {}, "annotations": [3]}\n' * 2, [], "line 1 is not as Label Studio writes it"),
    ],
)
def test_what_cannot_be_read_is_refused_whole(load, collection, files, options, complaint):
    with pytest.raises(CommandError, match=complaint):
        load(files, *options)
    assert not Assignment.objects.exists()
    assert not collection.question_sets.exists()


def test_a_draft_in_argilla_releases_nothing(load, collection, tmp_path):
    assert "--all-submitted" in load("argilla.json", command="preview")["error"]
    records = json.loads((EXPORTS / "argilla_flat.json").read_text())
    records[0]["harmful.responses.status"] = ["draft", "discarded"]
    (tmp_path / "flat.json").write_text(json.dumps(records))
    load(str(tmp_path / "flat.json"), "--column", "sense=slang")
    assert {each.tier for each in decide(collection).values()} == {"internal"}


def test_the_command_previews_in_the_words_of_its_options(slangq, collection):
    given = ["labels", "preview", EXPORTS / "label_studio.json", "--collection", "queer"]
    shown = slangq(*given, "--column", "sense=slang")
    for words in ("Label Studio", "sense=slang", "harm=harmful", "offence=scale (1, 2, 3, 4)", "note=text"):
        assert words in shown
    mapped = slangq(*given, "--column", "sense=slang", "--column", "in_group=offence", "--json")
    assert ("offence", "4") in {(each["column"], each["theirs"]) for each in mapped["answers"]}
    assert (Assignment.objects.count(), collection.terms.count(), Job.objects.count()) == (0, 0, 0)


def test_every_column_is_offered_and_none_is_lost(load, slangq):
    table = (
        "term,sentence,annotator,sense,harm,aimed at,Notes,post id,parent\n"
        f"tea,Tea one.,A,yes,no,self,Said fondly,p1,{'words ' * 20}\n"
        "tea,Tea two.,A,yes,no,others,,p2,\n"
    )
    result = load(table)
    assert result["questions_offered"] == ["aimed at=one", "Notes=text", "post id=one", "parent=text"]
    assert not result.get("columns_ignored")
    exported = slangq("labels", "export", "--collection", "queer")
    assert further_cells(exported, "post_id", "parent") == [["p1", " ".join(["words"] * 20)], ["p2", ""]]
    Collection.objects.create(slug="copy", name="Copy")
    assert (load(table)["duplicate"], load(exported)["duplicate"], LabelDetails.objects.count()) == (2, 2, 2)
    load(exported, collection="copy")
    assert slangq("labels", "export", "--collection", "copy") == exported
    Assignment.objects.filter(annotator__collection__slug="copy").delete()
    assert stored("aimed_at", "notes", "parent")[0][2:] == ["self", "Said fondly", ""]
    load(table, "--new-question", "parent")
    assert stored("notes", "parent")[0][2:] == ["Said fondly", " ".join(["words"] * 20)]


@pytest.mark.parametrize(
    "table",
    [
        "term,sentence,A: sense,B: sense,post id,date\ntea,Tea one.,yes,no,p1,2024-05-01\n",
        "term,sentence,annotator,sense,post id,date\ntea,Tea one.,A,yes,p0,\n"
        "tea,Tea one.,B,no,p1,2024-05-01\ntea,Tea one.,A,yes,p1,2024-05-01\n",
        "".join(
            json.dumps(
                {
                    "data": {"term": "tea", "text": "Tea one.", "post_id": "p1", "date": "2024-05-01"},
                    "annotations": [each],
                }
            )
            + "\n"
            for who in (1, 2)
            if (
                each := {
                    "completed_by": who,
                    "result": [{"from_name": "sense", "type": "choices", "value": {"choices": ["no"]}}],
                }
            )
        ),
    ],
)
def test_ids_and_dates_are_kept_in_every_layout(load, slangq, table):
    assert load(table)["rejected"] == 0
    exported = slangq("labels", "export", "--collection", "queer")
    assert further_cells(exported, "post_id", "date") == [["p1", "2024-05-01"]] * 2


def test_a_flat_export_s_column_that_may_be_the_task_s_is_refused(load, collection, tmp_path):
    records = [
        each | {"harmful": "No"} for each in json.loads((EXPORTS / "label_studio_min.json").read_text())
    ]
    (file := tmp_path / "min.json").write_text(json.dumps(records))
    given = [str(file), "--column", "sense=slang"]
    with pytest.raises(CommandError, match="“harmful” may be a field of the task"):
        load(*given)
    assert not Assignment.objects.exists()
    load(*given, "--column", "harm=")
    assert {row[2] for row in stored("harm")} == {""}
    assert {each.tier for each in decide(collection).values()} == {"internal"}
    assert not load(*given, "--column", "harm=harmful", command="preview")["error"]
    load(*given, "--all-answers")
    assert {row[2] for row in stored("harm")} == {"no"}


def test_each_annotator_s_column_of_notes_is_kept(load):
    result = load("term,sentence,A: sense,A: harm,A: note\ntea,Tea one.,yes,no,Said fondly\n")
    assert (result["questions_offered"], stored("note")[0][2]) == (["note=text"], "Said fondly")


def test_the_api_previews_and_imports_several_files(api, curator):
    def send(route, **options):
        with (
            (EXPORTS / "potato/annotations.csv").open("rb") as one,
            (EXPORTS / "potato/data.jsonl").open("rb") as other,
        ):
            sent = {"files": [one, other], **options}
            return (
                api(curator)
                .post(f"/api/v1/collections/queer/labels/{route}/", sent, format="multipart")
                .json()
            )

    shown = send("preview")
    assert (shown["format"], shown["labels"], shown["columns"]["harm"]) == ("Potato", 6, "harmful")
    assert {each["heading"] for each in shown["offered"]} == {"slang", "offence", "topics", "note"}
    job = wait_for(
        Job.objects.get(pk=send("import-files", columns=["sense=slang"], new_questions=["topics"])["id"])
    )
    assert (job.result["added"], job.result["questions_added"]) == (6, ["topics"])


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_a_curator_maps_questions_and_answers_in_the_preview(browser, live_server, curator, collection):
    ask(collection, {"name": "strength", "text": "How strong?", "options": ["mild", "strong"]})
    page = browser(live_server.url, curator)
    page.goto("/c/queer/labelling/labels/")
    page.locator("[type=file]").set_input_files(EXPORTS / "label_studio.json")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Read as: Label Studio")).to_be_visible()
    page.get_by_label("Sense", exact=True).select_option(label="slang")
    page.get_by_label("Strength", exact=True).select_option(label="offence")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_text("is not one of: mild, strong")).to_be_visible()
    for theirs, ours in [("1", "mild"), ("2", "mild"), ("4", "strong")]:
        page.get_by_label(f"offence: {theirs}").select_option(label=f"Strength: {ours}")
    page.get_by_label("topics").select_option(label="New question: several choices")
    page.get_by_role("button", name="Update the preview").click()
    expect(page.get_by_text("6 labels")).to_be_visible()
    assert accessibility_violations(page) == []
    page.get_by_role("button", name="Import").click()
    page.wait_for_url("**/jobs/**")
    assert wait_for(Job.objects.get()).result["questions_added"] == ["topics"]
    assert [row[2] for row in stored("strength")] == ["mild"] * 5 + ["strong"]


def test_no_question_can_take_a_column_that_the_import_reads():
    for name in (each.replace(" ", "_") for column in COLUMNS for each in (column.name, *column.aliases)):
        with pytest.raises(InputError, match="for something else"):
            question_from({"name": name, "text": "Why?", "kind": "text"})


def test_own_answers_are_read_as_people_write_them(load, collection):
    ask(collection)
    result = load(
        "term,sentence,annotator,sense,harm,How offensive is the sentence?,Topics\n"
        "tea,Tea one.,A,yes,no,4.0,Looks; chisme\ntea,Tea two.,A,yes,no,not at all,None\n"
        "tea,Tea three.,A,yes,no,NA,\ntea,Tea four.,A,yes,no,7,looks\n"
    )
    assert [row[2:] for row in stored("offensiveness", "topics")] == [
        ["4", "gossip|looks"],
        ["", ""],
        ["1", "none"],
    ]
    assert "“7” is not one of: 1, 2, 3, 4, 5" in result["problems"][0]


@pytest.mark.parametrize("shape", [[], ["--wide"]])
def test_own_answers_come_back_from_an_export(load, slangq, collection, shape):
    ask(collection)
    rated(usages(collection, 1)[0], ("5", "gossip|looks", '=1+1, "so" | rude'), ("1", "none"))
    ask(copy := Collection.objects.create(slug="copy", name="Copy"))
    exported = slangq("labels", "export", "--collection", "queer", *shape)
    assert (load(exported)["duplicate"], load(exported, collection="copy")["added"]) == (2, 2)
    assert [
        sorted(vote.others for vote in LabelTable.of_usages(each).votes) for each in (collection, copy)
    ] == [
        [
            (("note", '=1+1, "so" | rude'), ("offensiveness", "5"), ("topics", "gossip|looks")),
            (("offensiveness", "1"), ("topics", "none")),
        ]
    ] * 2


def test_a_rating_alone_does_not_make_up_the_overlap(load, collection):
    ask(collection)
    [usage] = usages(collection, 1)
    collection.question_sets.create(version=2, questions=[])
    work_through(seat(open_round(collection, [usage], overlap=2), "a"))
    assert load(f"term,sentence,annotator,offensiveness\ntea,{usage.sentence.text},B,2\n")["added"] == 1
    assert decide(collection)[usage.pk].reason == "too-few"


@pytest.mark.parametrize("seed", range(4))
def test_files_with_a_few_questions_each_add_up_to_the_newest_answers(load, collection, seed):
    ask(collection)
    chance, expected = random.Random(seed), {}
    answers = {
        "harm": ["yes", "no"],
        "in_group": ["yes", "no"],
        "offensiveness": "123",
        "topics": ["looks", "none"],
    }
    for _ in range(5):
        names = chance.sample(sorted(answers), chance.randint(1, 3))
        lines = [f"term,sentence,annotator,{','.join(names)}"]
        for who in chance.sample("ABC", 2):
            said = {name: chance.choice(answers[name]) for name in names}
            expected[who] = expected.get(who, {}) | said
            lines.append(f"tea,Some tea.,{who},{','.join(said.values())}")
        load("\n".join(lines))
        assert load("\n".join(lines))["added"] == 0
        assert dict(Assignment.objects.values_list("annotator__name", "values")) == expected
