"""A sentence is planted in all that can hold text, and after its takedown no byte of it is on the disk."""

import csv
import gzip
import io
import json
from compression import zstd
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from annotation.discovery.forgetting import holds_sentence
from annotation.labelling import adjudication
from annotation.labelling.wordings import reword
from annotation.lexicon import editing
from annotation.models.lexicon import Sense
from annotation.releases.takedowns import take_down
from annotation.releases.waiting_files import FileSearch
from annotation.rules.excising import cutting, without_fingerprinted
from annotation.rules.text import fingerprint
from evaluation.models.runs import Run, StoredSample
from slangq.accounts.models import Notice
from slangq.errors import InputError
from slangq.jobs.control import cancel, launch, resume
from slangq.jobs.models import Job
from slangq.jobs.runner import wait_for
from slangq.jobs.uploads import keep_upload, reference, spool_folder
from slangq.tables.files import BLOCK
from tests.discovery import posts
from tests.jobs.kinds import COUNTING
from tests.releases.test_withdrawals import everything_stored
from tests.voting import build, labelled, values

SECRET = "Zqonly’s café spills the tea, whenever she is in town."
QUOTING = f"Gossip, as in “{SECRET}” or the like."
CUT = "Gossip, as in “….” or the like."
WITHIN = ("--collection", "queer")


def files_with_it():
    files = [path for path in settings.DATA_DIR.rglob("*") if path.is_file()]
    contents = {path: path.read_bytes() for path in files}
    contents |= {path: gzip.decompress(contents[path]) for path in files if path.name.endswith("posts.gz")}
    return {path.name for path, content in contents.items() if b"zqonly" in content.lower()}


@pytest.fixture
def table(tmp_path):
    def write(name, *rows):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write


@pytest.mark.django_db(transaction=True)
def test_no_byte_of_it_is_left(collection, curator, slangq, table, tmp_path, client, api, pages, endpoint):
    def import_files():
        slangq("lexicon", "import", lexicon, *WITHIN)
        slangq("labels", "import", labels, *WITHIN)
        slangq("release", "import", adopted, "--tier", "public", *WITHIN)

    lexicon = table(
        "terms.csv", ["term", "definition", "alternatives"], ["shade", QUOTING, f"Like {QUOTING}"]
    )
    labels = table(
        "labels.csv",
        ["term", "sentence", "annotator", "sense", "harm", "comment", "notes", "parent"],
        ["shade", "Such shade.", "A", "yes", "no", QUOTING, QUOTING, QUOTING * 2],
    )
    adopted = table(
        "set.csv", ["term", "definition", "sentence", "reply_to"], ["read", QUOTING, "A read.", SECRET]
    )
    usage, other = labelled(collection, SECRET), labelled(collection, "More tea.", before=SECRET)
    import_files()
    editing.edit_sense(Sense.objects.get(term__key="shade"), definition=f"Now: {QUOTING}", by=curator)
    import_files()  # which gives the rewritten sense's first wording a sense again
    reword(collection, "guidelines", f"# Examples\n\n- {SECRET.upper()}\n- Another.")
    seen = [each.newest for each in adjudication.responses_to(other)]
    adjudication.adjudicate(other, values(other), QUOTING, seen, by=curator)
    rows = [*posts.posts(*["zibble"] * 8), {"subreddit": "drag", "author": "one", "body": SECRET}]
    posts.discover(curator, collection, posts.dump(tmp_path, rows))
    collection.sources.update(licence="CC0-1.0")
    release = build(collection, published=True)
    for ending in ("csv", "html", "zip"):
        client.get(f"/data/queer/v{release.version}/download/public.{ending}").getvalue()
    endpoint.answer = lambda body: QUOTING
    plain = ["--set", "condition=context", "--set", "bertscore_model=", "--set", "embedder="]
    slangq("eval", "run", "definition", "--model", endpoint.profile(is_own=True).name, *WITHIN, *plain)

    upload = SimpleUploadedFile("previewed.csv", f"term,sentence\ntea,{SECRET}".encode())
    pages(curator).post("/c/queer/labelling/labels/", {"file": upload, "preview": "", "nature": "person"})
    upload = SimpleUploadedFile("failed-posts.gz", gzip.compress(SECRET.encode()))
    sent = api(curator).post("/api/v1/collections/queer/labels/import/", {"file": upload}, format="multipart")
    failed = wait_for(Job.objects.get(pk=sent.json()["id"]))
    Job.objects.filter(pk=failed.pk).update(result={"problems": [f"line 1: “{SECRET[:40]}…”"]})
    assert files_with_it() >= {"previewed.csv", "failed-posts.gz"}
    assert holds_sentence(collection, SECRET)
    assert StoredSample.objects.filter(sentence=other.sentence).exists()

    take_down(usage.sentence, by=curator)
    assert ("zqonly" in everything_stored(), files_with_it(), holds_sentence(collection, SECRET)) == (
        False,
        set(),
        False,
    )
    assert release.senses.get(term="shade", number=1).definition == f"Now: {CUT}"
    assert collection.wordings.filter(kind="guidelines").first().text == "# Examples\n\n- ….\n- Another."
    assert Run.objects.get().withdrawn > 1
    assert (
        "Gossip, as in"
        in client.get(f"/data/queer/v{release.version}/download/public.csv").getvalue().decode()
    )

    senses = Sense.objects.count()
    import_files()
    assert ("zqonly" in everything_stored(), files_with_it(), Sense.objects.count()) == (False, set(), senses)


def test_a_job_loses_its_files_only_if_they_hold_it_and_its_owner_is_told(
    collection, curator, stranger, django_capture_on_commit_callbacks
):
    def launched(text):
        upload = keep_upload(SimpleUploadedFile("posts.txt", text.encode()))
        job = launch(COUNTING, "Counting", None, by=stranger, chunks=1, files=[{"file": reference(upload)}])
        spool_folder(job).mkdir(exist_ok=True)
        (spool_folder(job) / "finds").write_bytes(bytes(range(256)))
        return job, lambda: [upload.exists(), spool_folder(job).exists()]

    (stopped, stopped_has), (running, running_has) = launched(SECRET), launched(SECRET)
    spared = [launched("She spills the tea in town.") for _ in range(2)]
    previewed = keep_upload(SimpleUploadedFile("terms.csv", b"term\ntea"))
    cancel(stopped)
    cancel(spared[0][0])
    cancel(without_files := launch(COUNTING, "Counting", None, by=curator, chunks=2))
    with django_capture_on_commit_callbacks(execute=True):
        take_down(labelled(collection, SECRET).sentence, by=curator)
    assert (stopped_has(), running_has(), previewed.exists()) == ([False, False], [True, True], True)
    cancel(running)
    assert running_has() == [False, False]
    assert "Start it again" in running.message
    told = Notice.objects.filter(user=stranger).values_list("path", flat=True)
    assert set(told) == {stopped.get_absolute_url(), running.get_absolute_url()}
    with pytest.raises(InputError, match="files have been deleted"):
        resume(stopped)
    resume(without_files)
    cancel(spared[1][0])
    for job, has in spared:
        assert has() == [True, True]
        resume(job)


def as_workbook(text):
    book, content = Workbook(), io.BytesIO()
    book.active.append(["tea", text])
    book.save(content)
    return content.getvalue()


def as_archive(text):
    with ZipFile(content := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("media/avatar.png", bytes(range(256)))
        archive.writestr("data/posts.gz", gzip.compress(text.encode()))
    return content.getvalue()


@pytest.mark.parametrize("sentence", [SECRET, "真的太内卷了，大家都很累。", "Это такой кринж😭, я не могу."])
@pytest.mark.parametrize(
    "stored",
    [
        lambda text: text.upper().encode("utf-16"),
        lambda text: zstd.compress(json.dumps({"body": text}).encode()),
        lambda text: text.encode("ascii", "xmlcharrefreplace"),
        lambda text: text.replace(" ", "</i>\n\n2\n00:00:01,000 --> 00:00:02,000\n<i>", 1).encode(),
        lambda text: ("." * (BLOCK - 5) + text).encode(),
        as_workbook,
        as_archive,
    ],
)
def test_a_waiting_file_is_searched_however_it_is_stored(tmp_path, sentence, stored):
    for text in (sentence, "In Zqonly’s town, whenever the tea is cold, she spills it. Café!"):
        (file := tmp_path / "upload").write_bytes(stored(text))
        assert FileSearch([sentence]).may_be_in(file) == (text == sentence)


@pytest.mark.parametrize("content", [b"PAR1\0\x15", gzip.compress(b"tea" * 99)[:-9], "thé".encode("cp1252")])
def test_a_file_that_cannot_be_searched_is_taken_to_hold_it(tmp_path, content):
    (file := tmp_path / "upload").write_bytes(content)
    assert FileSearch([SECRET]).may_be_in(file)


def test_another_collection_whose_definition_quotes_it_is_asked(collection, curator, stranger, pages):
    other = stranger.memberships.get().collection
    editing.add_term(other, "tea", definition=QUOTING, by=stranger)
    take_down(labelled(collection, SECRET).sentence, by=curator)
    route = f"/c/other/releases/takedowns/requests/{other.takedown_requests.get().pk}/grant/"
    assert "These definitions quote it" in pages(stranger).get(route).text
    pages(stranger).post(route)
    assert "zqonly" not in everything_stored()


@pytest.mark.parametrize(
    ("sentence", "text", "left"),
    [
        (SECRET, QUOTING, CUT),
        ("Это такой кринж, я не могу.", "Стыд: «ЭТО такой кринж я не могу»", "Стыд: «…»"),
        ("真的太内卷了，大家都很累。", "竞争，例如：真的太内卷了，大家都很累。", "竞争，例如：…。"),
        ("Good morning!", "A greeting: “good morning”.", "A greeting: “…”."),
        ("Good morning!", "Short for good morning.", None),
        ("Good morning!", "Good morning.", None),
        ("Good morning!", "Good morning; a greeting.", None),
        ("Good morning!", '"Hello", good morning, or hi.', None),
        ("Good morning!", 'A greeting ("Good morning!").', 'A greeting ("…!").'),
        ("Good morning!", "For example: good morning!", "For example: …!"),
        ("Questions?", "questions_added", None),
        ("Tea!", "Gossip; tea.", None),
    ],
)
def test_its_words_and_its_fingerprint_cut_alike(sentence, text, left):
    assert cutting([sentence])(text) == without_fingerprinted(text, {fingerprint(sentence)}) == (left or text)


def test_a_long_one_is_cut_however_it_is_retyped():
    cut = cutting(["She’d spill the tea on [user] at the café."])
    assert cut("As when shed spill the tea on @bo at the CAFE and so on") == "As when … and so on"
