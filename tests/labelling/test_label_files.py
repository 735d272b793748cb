import pytest
from django.core.management import CommandError

from annotation.labelling.consensus.decisions import decide
from annotation.labelling.files import importing
from annotation.labelling.files.staging import Staging
from annotation.labelling.queue import dealing
from annotation.models.labelling import Answer, Assignment, Item, Round
from annotation.models.people import Annotator
from slangq.jobs.control import cancel, resume
from slangq.jobs.models import Job
from slangq.jobs.runner import wait_for, work_on
from tests import factories
from tests.voting import answer, build, labelled, open_round, rule, seat, texts, usages, vote, work_through

HEADER = "term,sentence,annotator,sense,harm,in_group\n"
CLEAN = (
    HEADER + "tea,Spill the tea.,A,yes,no,yes\ntea,Spill the tea.,B,yes,unsure,no\ntea,Thé or tea?,A,no,,\n"
)


@pytest.fixture
def load(slangq, tmp_path):
    def run(content, *options, collection="queer", name="labels.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return slangq("labels", "import", tmp_path / name, "--collection", collection, "--json", *options)

    return run


def exported(slangq, collection="queer", *options):
    return slangq("labels", "export", "--collection", collection, *options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-16"),
        (
            "Pilot labels\n\n"
            + CLEAN.replace("in_group", "In-Group").replace(",yes", ", YES").replace(",no", ",N")
            + ",,,,,\n"
        ).encode("cp1252"),
        "term,sentence,A: sense,A harm,in_group_A,B_sense,B_harmful,B in-group\n"
        "tea,Spill the tea.,1,0,true,y,?,false\ntea,Thé or tea?,none,,,,,\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(load, slangq, content):
    assert load(CLEAN, collection="clean")["added"] == load(content)["added"] == 3
    assert exported(slangq) == exported(slangq, "clean")


def test_every_row_is_added_a_duplicate_or_rejected_with_its_place_and_reason(load, collection):
    factories.term(collection, "read", "To mock.", "To recognise as trans.")
    result = load(
        CLEAN + "tea,Spill the tea.,a,yes,no,yes\n"
        "tea,More tea.,A,yes,banana,yes\ntea,No such word.,A,yes,no,yes\ntea,More tea.,,yes,no,yes\n"
        "read,I was read.,A,yes,no,no\nread,I was read.,B,2,no,no\nread,I was read.,C,3,no,no\n"
    )
    assert [result[name] for name in ("read", "added", "duplicate", "rejected")] == [10, 4, 1, 5]
    problems = "\n".join(result["problems"])
    for expected in (
        "line 6, column harm: “banana”",
        "line 7: the term is not in",
        "line 8, column annotator",
        "line 9, column sense: the term has several",
        "line 11",
    ):
        assert expected in problems


def test_importing_again_changes_nothing_and_a_new_answer_replaces_the_old(load, collection):
    load(CLEAN)
    assert (load(CLEAN)["added"], Answer.objects.count()) == (0, 3)
    assert load(CLEAN.replace("unsure", "no"))["added"] == 1
    assert sorted(each.reason for each in decide(collection).values()) == ["harmless", "no-slang"]


def test_one_imported_label_is_enough_and_a_blank_is_never_harmless(load, collection):
    load(HEADER + "tea,Tea one.,A,yes,no,\ntea,Tea two.,A,yes,,yes\n")
    assert texts(build(collection)) == {"Tea one."}


def test_an_imported_harmful_label_reaches_published_releases(load, collection):
    load(HEADER + "tea,Tea one.,A,yes,no,\n")
    collection.sources.update(licence="CC0")
    release = build(collection, published=True)
    load(HEADER + "tea,TEA ONE!,B,yes,yes,\n")
    assert texts(release) == set()


def test_columns_that_bear_only_a_name_need_their_question(load):
    content = "term,sentence,A,B\ntea,Tea one.,no,yes\n"
    with pytest.raises(CommandError, match="say which question"):
        load(content)
    assert load(content, "--question", "harm", "--by", "model")["added"] == 2


@pytest.mark.parametrize(
    ("name", "options"), [("a.csv", ()), ("a.jsonl", ("--format", "jsonl")), ("a.csv", ("--wide",))]
)
def test_export_import_export_gives_the_same(load, slangq, collection, name, options):
    copy = factories.collection("copy")
    for each in (collection, copy):
        factories.term(each, "read", "To mock.", "To recognise as trans.")
    rule(
        labelled(collection, '=I was "read", twice 🏳️‍🌈', "2 no yes", "1 yes no", term="read"), "2 unsure yes"
    )
    vote(labelled(collection, "Spill the tea."), "none", kind="crowd")
    first = exported(slangq, "queer", *options)
    assert load(first, collection="copy", name=name)["rejected"] == 0
    assert exported(slangq, "copy", *options) == first
    assert load(first, name=name)["added"] == 0
    assert texts(build(copy), "restricted") == texts(build(collection), "restricted") != set()


def test_a_verdict_that_was_reopened_does_not_close_on_the_way(load, slangq, collection):
    rule(usage := labelled(collection, "Spill the tea."), "1 no yes")
    vote(usage, "1 yes no", names="z")
    load(exported(slangq), collection="copy")
    assert slangq("release", "build", "--collection", "copy", "--json")["public"] == 0


def test_more_rows_than_sqlite_takes_variables(load, slangq):
    rows = "".join(
        f"tea,Tea number {number}.,A,yes,{'yes' if number % 9 else 'no'},yes\n" for number in range(36_000)
    )
    assert load(HEADER + rows)["added"] == 36_000
    assert slangq("release", "build", "--collection", "queer", "--json")["public"] == 4000


@pytest.mark.parametrize(("column", "value"), [("role", "volunteer"), ("nature", "model")])
def test_another_kind_of_annotator_does_not_take_over_a_name(load, collection, column, value):
    load(HEADER + "tea,Tea one.,1,yes,yes,no\n")
    result = load(f"term,sentence,annotator,sense,harm,{column}\ntea,Tea one.,1,yes,no,{value}\n")
    assert (result["read"], result["rejected"], "name is taken" in result["problems"][0]) == (1, 1, True)
    assert [each.reason for each in decide(collection).values()] == ["harmful"]


def test_an_old_export_undoes_neither_a_newer_answer_nor_a_newer_verdict(load, slangq, collection):
    rule(ruled := labelled(collection, "Tea one."), "1 no yes")
    own = seat(open_round(collection, usages(collection, 1)), "a")
    (card,), _ = work_through(own)
    release, old = build(collection, published=True), exported(slangq)
    rule(ruled, "1 yes no")
    answer(own, card, "1 yes no")
    assert [load(old)[name] for name in ("added", "rejected")] == [0, 2]
    assert texts(release) == texts(build(collection)) == set()


def test_a_late_warning_survives_an_export(load, slangq, collection):
    round = open_round(collection, usages(collection, 1))
    slow = seat(round, "a")
    card = dealing.deal(slow).assignments[0]
    dealing.give_back_batch(slow)
    work_through(seat(round, "b"))
    answer(slow, card, "1 yes no")
    copy = factories.collection("copy")
    load(first := exported(slangq), collection="copy")
    assert [each.reason for each in decide(copy).values()] == ["dissent"]
    assert (exported(slangq, "copy"), load(first)["added"]) == (first, 0)


def test_labels_of_known_sentences_add_no_source(load, collection):
    labelled(collection, "Tea one.")
    load(HEADER + "tea,Tea one.,A,yes,no,\n")
    assert not collection.sources.filter(name="labels.csv").exists()


@pytest.mark.parametrize(
    "rejected",
    [
        "tea,Vile tea; truly.,B,7,yes,no",
        "tea,Vile tea; truly.,B,yes,harmful,banana",
        "shade,Vile tea; truly.,B,yes,yes,no",
        "tea,Vile tea; truly.,,yes,yes,no",
        "tea,Vile tea, truly.,B,yes,yes,no",
    ],
)
def test_harm_in_a_rejected_row_holds_the_sentence_until_a_verdict(load, collection, rejected):
    load(HEADER + "tea,Vile tea; truly.,A,yes,no,\n")
    release = build(collection)
    assert load(HEADER + rejected, "--by", "model")["rejected"] == len(texts(release)) == 1
    assert "held until you adjudicate" in load(HEADER + rejected)["problems"][-1]
    assert texts(release) == texts(build(collection)) == set()
    rule(collection.usages.get(), "1 no yes")
    assert texts(release) == {"Vile tea; truly."}


def test_further_columns_are_kept(load, slangq):
    rows = "".join(f"{n},tea,Tea {n}.,A,no,{n % 5}.0,in,said in passing {n}\n" for n in range(40))
    content = "id,term,sentence,Who,Harm (y/n),Offensiveness,annotator_group,why\n" + rows
    result = load(content, "--column", "annotator=who")
    assert result["columns_ignored"] == []
    assert result["columns_read"][3:6] == ["Who (as annotator)", "Harm (y/n) (as harm)", "Offensiveness"]
    first = exported(slangq)
    assert first.splitlines()[0].endswith(",redistributable,id,offensiveness,why")
    assert first.splitlines()[2].endswith(",yes,1,1,said in passing 1")
    assert (load(first)["added"], load(first, collection="copy")["added"]) == (0, 40)
    assert exported(slangq, "copy") == first


@pytest.fixture
def in_batches_of_two(monkeypatch):
    """Calls the function that it is given after each batch is written."""
    monkeypatch.setattr(importing, "LABELS_PER_BATCH", 2)
    write = Staging.write

    def after_each(call):
        monkeypatch.setattr(Staging, "write", lambda *given: (write(*given), call())[0])

    return after_each


MORE = CLEAN.replace("unsure", "yes") + "".join(f"tea,Tea number {n}.,C{n},yes,no,yes\n" for n in range(5))


def test_labels_count_only_once_all_are_written(load, slangq, collection, in_batches_of_two):
    load(CLEAN)
    before, meanwhile = decide(collection), []
    in_batches_of_two(lambda: meanwhile.append(decide(collection)))
    assert load(MORE)["added"] == 6
    assert meanwhile == [before] * 3
    assert (len(decide(collection)), collection.rounds.get().size) == (7, 7)


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_import_that_stops_short_changes_no_label_and_resumes(
    load, slangq, collection, in_batches_of_two, monkeypatch, is_killed
):
    def stored():
        counts = [model.objects.count() for model in (Answer, Assignment, Item, Annotator, Round)]
        return exported(slangq), counts

    def fail_in_the_third():
        calls.append(1)
        if len(calls) == 3:
            raise OSError(5, "Input/output error in batch 3")

    load(CLEAN)
    before, calls = stored(), []
    in_batches_of_two(fail_in_the_third)
    if is_killed:
        monkeypatch.setattr(importing, "clear_away", lambda job: None)
    with pytest.raises(CommandError, match="batch 3"):
        load(MORE)
    assert stored()[0] == before[0]
    assert is_killed or stored() == before
    assert slangq("jobs", "resume", Job.objects.latest("pk").pk, "--json")["added"] == 6
    load(MORE, collection="copy")
    assert sorted(stored()[0].splitlines()) == sorted(exported(slangq, "copy").splitlines())
    assert Answer.objects.filter(assignment__annotator__collection=collection).count() == 9


@pytest.mark.parametrize("ending", ["fails", "is cancelled", "is killed"])
def test_an_import_that_stops_after_taking_effect_misses_no_hold(load, collection, monkeypatch, ending):
    def stop_in_the_second(work, unannounced):
        assert texts(release) == {"Tea 2.", "Tea 3."}  # those ruled on as unsure or harmful have gone already
        announce(work, unannounced[:1])
        work.held.update(state=unannounced[1:])
        monkeypatch.setattr(importing, "announce", announce)
        if ending == "is cancelled":
            cancel(work.job)
        raise OSError(5, "Input/output error")

    found = [labelled(collection, f"Tea {number}.") for number in range(4)]
    release, announce = build(collection, published=True), importing.announce
    Item.objects.filter(usage=found[3]).update(is_flagged=True)  # which holds it once it is ruled on
    monkeypatch.setattr(importing, "USAGES_PER_BATCH", 2)
    monkeypatch.setattr(importing, "announce", stop_in_the_second)
    if ending == "is killed":
        monkeypatch.setattr(importing, "announce_the_rest", lambda job: None)
    rows = [
        f"tea,Tea {n}.,Z,adjudicator,yes,{harm},no\n" for n, harm in enumerate(["yes", "unsure", "no", "no"])
    ]
    with pytest.raises(CommandError):
        load("term,sentence,annotator,role,sense,harm,in_group\n" + "".join(rows))
    assert texts(release) == ({"Tea 2.", "Tea 3."} if ending == "is killed" else {"Tea 2."})
    resume(job := Job.objects.latest("pk"))
    assert (wait_for(job).status, job.result["added"], texts(release)) == ("done", 4, {"Tea 2."})


def test_a_takedown_between_batches_costs_only_its_own_labels(load, collection, in_batches_of_two):
    in_batches_of_two(lambda: collection.sentences.filter(text="Tea number 4.").delete())
    load(MORE)
    assert len(decide(collection)) == 6


def test_a_second_import_waits_its_turn(collection, tmp_path, in_batches_of_two):
    def start(name):
        (tmp_path / name).write_text(MORE)
        return importing.start_import(collection, tmp_path / name, importing.LabelImportOptions(), by=by)

    by = factories.member(collection, "curator")
    first, second = start("a.csv"), start("b.csv")
    in_batches_of_two(lambda: work_on(second.pk, second.queue))
    assert wait_for(first).result["added"] == 8
    second.refresh_from_db()
    assert second.message.startswith("Another import of labels is running")
