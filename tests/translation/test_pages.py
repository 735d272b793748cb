"""Which language each page is in, and how it looks and answers to keys."""

import re
from datetime import date, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from annotation.access import requests
from annotation.labelling import volunteers, wordings
from annotation.labelling.questionnaires.ready_made import READY_MADE
from annotation.lexicon import editing
from annotation.models.labelling import Assignment
from slangq.accounts.models import User
from slangq.accounts.notices import notify, warn_owner
from slangq.languages.language import language_for
from slangq.translation.catalogues import speaking
from tests import factories
from tests.browsing import PHONE, accessibility_violations, scrolls_sideways
from tests.labelling.asking import NOTE, TOPICS, ask
from tests.voting import open_round, seat, usages

RELEASE = "/data/queer/v1"


def speak(collection, tags):
    collection.language = tags
    collection.save()


def language_of(response):
    return re.search(r'<html lang="([^"]+)"', response.text)[1]


@pytest.mark.parametrize(
    ("tags", "shown"),
    [
        ("ar", "ar"),
        ("arz", "ar"),
        ("pt", "pt-BR"),
        ("zh", "zh-Hans"),
        ("hi,en", "hi"),
        ("ru,de", "de"),
        ("zh-Hant", "en"),
        ("hi-Latn", "en"),
        ("ru", "en"),
        ("en-AU", "en"),
    ],
)
def test_a_public_page_is_in_its_collection_s_language(collection, client, tags, shown):
    speak(collection, tags)
    factories.release(collection)
    assert language_of(client.get(f"{RELEASE}/", headers={"Accept-Language": "fr"})) == shown


def test_a_choice_comes_first_and_can_be_taken_back(collection, client):
    speak(collection, "ar")
    factories.release(collection)
    assert language_of(client.get("/sign-in/", headers={"Accept-Language": "*, x-1, de-AT;q=0.5"})) == "de"
    assert language_of(client.get("/sign-in/?language=hi")) == "hi"
    assert language_of(client.get(f"{RELEASE}/")) == "hi"
    assert language_of(client.get("/no-such-page/")) == "hi"
    client.get("/sign-in/?language=")
    assert language_of(client.get(f"{RELEASE}/")) == "ar"


@pytest.mark.parametrize("tag", ["ar", "de", "es", "fr", "hi", "pt-BR", "zh-Hans"])
def test_annotators_pages_are_translated(collection, annotator, pages, tag):
    speak(collection, tag)
    round = open_round(collection, subjects := usages(collection, 2))
    factories.release_item(factories.release(collection), "tea", "Gossip.", "Spill the tea.")
    client, labelling, lexicon = pages(annotator), "/c/queer/labelling", "/c/queer/lexicon"
    for path in [
        *("/", "/account/", "/account/password/", "/account/delete/", "/account/notices/", "/data/"),
        *(
            f"{labelling}/",
            f"{labelling}/care/",
            f"{labelling}/rounds/{round.pk}/work/",
            f"{labelling}/rounds/{round.pk}/history/",
        ),
        *(f"{lexicon}/", f"{lexicon}/terms/{subjects[0].term_id}/"),
        *(f"{RELEASE}/{part}" for part in ("", "lexicon/", "sentences/", "takedown/")),
    ]:
        response = client.get(path)
        assert (response.status_code, language_of(response)) == (200, tag), path
    dictionary = b"".join(client.get(f"{RELEASE}/download/public.html").streaming_content).decode()
    assert f'<html lang="{tag}"' in dictionary
    assert "This copy does not change" not in dictionary


def test_curators_pages_and_the_api_stay_in_english(collection, curator, pages):
    speak(collection, "es")
    round = open_round(collection, usages(collection, 2))
    client = pages(curator)
    assert language_of(client.get("/account/?language=es")) == "es"
    for path in ("/", "/c/queer/", "/c/queer/lexicon/", "/c/queer/labelling/", "/c/queer/corpus/usages/"):
        assert language_of(client.get(path)) == "en", path
    assert 'class="sentence" lang="es" dir="ltr"' in client.get("/c/queer/corpus/usages/").text
    assert "Read the whole sentence" in client.get(f"/api/v1/collections/queer/work/{round.pk}/").text


def test_shipped_wording_is_translated_and_curators_own_is_not(collection, curator, client, pages):
    speak(collection, "es")
    round = open_round(collection, usages(collection, 2), kind="crowd")
    call = volunteers.open_recruitment(
        round, by=curator, places=5, ends_at=timezone.now() + timedelta(days=1)
    )
    path = f"/volunteer/{call.invitation.token}/"
    assert "<strong>Tú decides.</strong>" in client.get(path).text
    assert "**Tú decides.**" in pages(curator).get("/c/queer/labelling/texts/consent/").text
    wordings.reword(collection, "consent", "Yes")
    page = client.get(path).text
    assert "<p>Yes</p>" in page
    assert "escritas por desconocidos" in page


def test_an_applicant_reads_and_hears_in_their_language(
    collection, curator, pages, mailoutbox, django_capture_on_commit_callbacks
):
    speak(collection, "es")
    release = factories.release(collection)
    factories.release_item(release, "tea", "Gossip.", "Spill the tea.", tier="restricted")
    client = pages(User.objects.create_user("outsider", "outsider@example.org"))
    page = client.get(path := reverse("public:access", args=["queer", 1])).text
    assert "no buscar, identificar ni contactar" in page
    assert "not to search for, identify or contact" in page
    details = dict.fromkeys(["affiliation", "purpose", "ethics_reference", "signature"], "x")
    assert "aún no ha decidido" in client.post(path, details | {"agreement_version": 1}, follow=True).text
    with django_capture_on_commit_callbacks(execute=True):
        requests.decide(release.access_requests.get(), "approve", by=curator, until=date(2999, 1, 31))
    assert mailoutbox[-1].body.startswith(
        f"Puedes usar la parte restringida de {release} hasta el 2999-01-31.\n\n"
        f"You may use the restricted part of {release} until 2999-01-31.\n\n"
    )
    assert "Frases restringidas" in client.get(reverse("public:restricted", args=["queer", 1])).text
    assert "Du darfst den beschränkten Teil" in client.get("/account/notices/?language=de").text
    assert client.get("/api/v1/notices/").json()["results"][0]["text"].startswith("You may use")


def test_a_warning_is_mailed_in_english_too(
    collection, annotator, mailoutbox, django_capture_on_commit_callbacks
):
    speak(collection, "es")
    annotator.email = "a@example.org"
    with django_capture_on_commit_callbacks(execute=True), speaking(language_for("hi")):
        warn_owner(annotator, "The password of your account has been changed.")
    spanish, english, _link = mailoutbox[0].body.split("\n\n")
    assert "contraseña" in spanish
    assert mailoutbox[0].subject == "Avisos de slangq / News from slangq"
    assert english.startswith("The password of your account has been changed. If you did not")


def test_a_body_with_no_translation_has_an_english_subject(
    collection, annotator, mailoutbox, django_capture_on_commit_callbacks
):
    speak(collection, "es")
    annotator.email = "a@example.org"
    with django_capture_on_commit_callbacks(execute=True):
        notify([annotator], "No catalogue has this.", "/")
    assert mailoutbox[0].subject == "News from slangq"


def test_the_lexicon_s_history_is_translated(collection, curator, annotator, pages):
    speak(collection, "es")
    sense = factories.term(collection, "tea", "Gossip.").senses.get()
    editing.edit_sense(sense, definition="Juicy gossip.", by=curator)
    path = reverse("lexicon:history", args=["queer"])
    assert "Se cambió: definición (sentido 1)" in pages(annotator).get(path).text
    assert "Changed the definition of sense 1" in pages(curator).get(path).text


def test_a_public_chart_is_translated(collection, client):
    speak(collection, "es")
    factories.release_item(factories.release(collection), "tea", "Gossip.", "Spill the tea.")
    assert ">Frases<" in client.get(reverse("public:chart", args=["queer", 1, "term", "svg"])).text


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
class TestInABrowser:
    @pytest.fixture
    def start(self, browser, live_server, collection):
        def open_page(subjects, **options):
            own = seat(round := open_round(collection, subjects), "a")
            page = browser(live_server.url, own.annotator.user, **options)
            page.goto(f"/c/queer/labelling/rounds/{round.pk}/work/")
            expect(page.locator("#item")).to_be_visible()
            return page

        return open_page

    def test_arabic_runs_from_the_right_with_its_letters_joined(self, start, collection):
        speak(collection, "ar")
        factories.term(collection, "كوسة", "المحسوبية والواسطة.")
        page = start([factories.usage(collection, "كوسة", "اتعيّن في الوظيفة دي بالكوسة طبعًا!")], **PHONE)
        expect(page.locator("legend").first).to_have_text("ما المعنى العامي للمصطلح هنا؟")
        expect(page.locator("#count")).to_contain_text("أُنجز 0")
        assert accessibility_violations(page) == []
        assert not scrolls_sideways(page)
        # Letters that do not join take other shapes, so the line would have another length.
        marked, plain = page.evaluate(
            """() => {
              const text = document.getElementById("text");
              const width = () => {
                const range = document.createRange();
                range.selectNodeContents(text);
                return range.getBoundingClientRect().width;
              };
              text.style.whiteSpace = "nowrap";
              const marked = width();
              text.textContent = text.textContent;
              return [marked, width()];
            }"""
        )
        assert marked == pytest.approx(plain, abs=0.5)

    def test_own_questions_in_arabic_on_a_phone(self, start, collection):
        speak(collection, "ar")
        labels = {"gossip": "نميمة", "humour": "فكاهة", "looks": "مظهر"}
        topics = TOPICS | {"translations": {"ar": {"text": "ما موضوع الجملة؟", "labels": labels}}}
        ask(collection, READY_MADE["offensiveness"], NOTE | {"text": "ما الذي يجعلها مسيئة؟"}, topics)
        factories.term(collection, "كوسة", "المحسوبية والواسطة.")
        page = start([factories.usage(collection, "كوسة", "اتعيّن في الوظيفة دي بالكوسة طبعًا!")], **PHONE)
        expect(page.locator(".bench:not(.settling)")).to_be_visible()
        for place, option in enumerate([0, 1, 0, 3]):
            page.locator("#item fieldset").nth(place).locator(".option").nth(option).tap()
        page.get_by_label("ما الذي يجعلها مسيئة؟").fill("فيها سخرية")
        page.get_by_role("button", name="نميمة").tap()
        assert accessibility_violations(page) == []
        assert not scrolls_sideways(page)
        page.get_by_role("button", name="التالي").tap()
        expect(page.locator("#saving")).to_have_text("تم الحفظ")
        said = Assignment.objects.get().values
        assert (said["offensiveness"], said["note"], said["topics"]) == ("4", "فيها سخرية", "gossip")

    def test_shortcuts_on_other_keyboards(self, start, collection):
        page = start(usages(collection, 5))
        keyboard = page.context.new_cdp_session(page)

        def press(*keys, shift=False):
            expect(page.locator(".bench:not(.settling)")).to_be_visible()
            for key, code in keys:
                event = {"type": "rawKeyDown", "key": key, "code": code, "modifiers": 8 * shift}
                keyboard.send("Input.dispatchKeyEvent", event)

        press(("1", "Digit1"), ("т", "KeyN"), ("н", "KeyY"))  # Russian
        press(("١", "Digit1"), ("غ", "KeyY"), ("ع", "KeyU"))  # Arabic
        press(("&", "Digit1"), ("u", "KeyU"), ("n", "KeyN"))  # AZERTY
        expect(page.locator("#count")).to_contain_text("3 done")
        expect(page.locator("#saving")).to_have_text("Saved")
        stored = Assignment.objects.exclude(newest=None).order_by("item").values_list("values", flat=True)
        assert [(each["harm"], each["in_group"]) for each in stored] == [
            ("no", "yes"),
            ("yes", "unsure"),
            ("unsure", "no"),
        ]
        for key, code, dialog in [
            ("a", "KeyQ", "#suggest"),
            ("؟", "Slash", "#help"),
            ("?", "Digit7", "#help"),
        ]:
            press((key, code), shift=key != "a")
            expect(page.locator(dialog)).to_be_visible()
            page.keyboard.press("Escape")
