import pytest

from annotation.labelling import adjudication
from annotation.labelling.consensus.decisions import decide, decided_senses
from annotation.labelling.queue import answers, dealing
from annotation.labelling.rounds import opening, plans
from annotation.labelling.rounds.sampling import Sampling
from annotation.labelling.wordings import as_html, reword
from annotation.models.corpus import Usage
from annotation.models.labelling import Round
from annotation.models.people import Annotator
from slangq.errors import InputError
from tests import factories
from tests.voting import (
    build,
    draw,
    labelled,
    open_round,
    person,
    rule,
    seat,
    usages,
    values,
    vote,
    work_through,
)


def ids(rows):
    return {row.pk for row in rows}


def test_a_sample_follows_its_seed_and_filters(collection):
    tea, shade = usages(collection, 20), usages(collection, 5, "shade")
    podcast = factories.usage(
        collection, "tea", "Tea on air.", source=factories.source(collection, "podcast")
    )
    Usage.objects.filter(pk__in=ids(tea[:2])).update(rating=5)
    Usage.objects.filter(pk=tea[2].pk).update(is_rejected=True)
    assert (
        draw(collection, Sampling(size=9))
        == draw(collection, Sampling(size=9))
        != draw(collection, Sampling(size=9, seed=1))
    )
    assert set(draw(collection, Sampling(terms=["Shade"]))) == ids(shade)
    assert draw(collection, Sampling(sources=["podcast"])) == [podcast.pk]
    assert set(draw(collection, Sampling(least_rating=4))) == ids(tea[:2])
    assert draw(collection, Sampling(pool="rejected")) == [tea[2].pk]
    assert len(draw(collection, Sampling(per_term=3))) == 6
    with pytest.raises(InputError, match="no term “kiki”"):
        draw(collection, Sampling(terms=["kiki"]))


def test_new_means_neither_labelled_nor_waiting(collection):
    agreed, disputed, waiting, fresh = usages(collection, 4)
    vote(agreed, "1 no yes", "1 no yes")
    vote(disputed, "1 no yes", "none")
    open_round(collection, [waiting])
    assert (draw(collection, Sampling()), draw(collection, Sampling(pool="disputed"))) == (
        [fresh.pk],
        [disputed.pk],
    )
    assert decided_senses(collection) == {agreed.pk: agreed.term.senses.get().pk}


def test_the_papers_plan_from_one_form(collection, curator, annotator, pages):
    usages(collection, 30)
    form = {"primary": annotator.username, "checkers": [curator.username], "pool": "new", "seed": 0}
    pages(curator).post(
        "/c/queer/labelling/rounds/new/plan/", form | {"pilot_size": 4, "batches": 2, "check_size": 6}
    )
    assert list(collection.rounds.values_list("name", "size", "overlap", "status")) == [
        ("Pilot", 4, 2, "open"),
        ("Batch 1", 10, 1, "paused"),
        ("Check 1", 6, 2, "paused"),
        ("Batch 2", 10, 1, "paused"),
    ]
    assert len(set(collection.rounds.values_list("items__usage"))) == 30


def test_the_crowd_sample_is_12_percent_with_70_percent_of_the_restricted(collection):
    every = usages(collection, 105)
    said = dict.fromkeys(every[:10], "1 unsure yes") | dict.fromkeys(every[100:], "1 yes no")
    work_through(seat(open_round(collection, every), "a"), lambda usage: said.get(usage, "1 no yes"))
    round = plans.open_crowd_round(Round(collection=collection, name="Crowd", overlap=2))
    sensitive = set(round.items.filter(is_sensitive=True).values_list("usage", flat=True))
    plain = set(round.items.filter(is_sensitive=False).values_list("usage", flat=True))
    assert (len(sensitive), len(plain)) == (7, 6)
    assert sensitive <= ids(every[:10])
    assert plain <= ids(every[10:100])


def test_labelling_again_uses_new_guidelines_and_replaces_each_vote(collection):
    usage = labelled(collection, "Spill the tea.", "1 unsure yes")
    reword(
        collection, "guidelines", "Think again. <script>alert(1)</script> ![](http://elsewhere.example/a.png)"
    )
    again = opening.relabel(first := collection.rounds.get())
    work_through(seat(again, "main-a-queer"))
    assert (first.status, first.guidelines.version, again.guidelines.version) == ("closed", 1, 2)
    assert decide(collection)[usage.pk].tier == "public"
    assert not {"<script", "<img"} & set(as_html(again.guidelines.text).replace(">", " ").split())


def test_the_adjudication_queue_puts_harm_first(collection):
    tie = labelled(collection, "Tea one.", "1 no yes", "none")
    looser = labelled(collection, "Tea two.", "1 unsure yes")
    sensitive = open_round(collection, [looser], 2, kind="crowd")
    for name in "yz":
        Annotator.objects.filter(pk=seat(sensitive, name).annotator_id).update(sees_sensitive=True)
        work_through(seat(sensitive, name), "1 no yes")
    stricter = vote(labelled(collection, "Tea three."), "1 unsure yes", "1 unsure yes", kind="crowd")
    dissent = labelled(collection, "Tea four.", "1 no yes", "1 no yes", "1 yes no")
    labelled(collection, "Tea five.")
    expected = [
        (dissent.pk, "dissent"),
        (stricter.pk, "crowd-stricter"),
        (tie.pk, "tie"),
        (looser.pk, "crowd-looser"),
    ]
    assert list(adjudication.waiting(collection).items()) == expected


def test_a_verdict_overrides_what_it_saw_and_a_newer_harmful_vote_reopens_it(collection, curator):
    usage = labelled(collection, "Spill the tea.", "1 no yes", "1 yes no")
    with pytest.raises(InputError, match="answers have changed"):
        adjudication.adjudicate(usage, values(usage), "Fine.", [], by=curator)
    with pytest.raises(InputError, match="harm question too"):
        rule(usage, "none")
    rule(usage, "1 no yes")
    assert decide(collection)[usage.pk].tier == "public"
    vote(usage, "1 yes no", names="z")
    assert adjudication.waiting(collection) == {usage.pk: "dissent"}


def test_a_lexicon_is_validated_on_the_same_queue(collection, curator, api):
    for term in ("tea", "shade", "kiki"):
        factories.term(collection, term)
    round = opening.open_entry_round(Round(collection=collection, name="Entries", overlap=2))
    said = {"tea": ("keep", ""), "shade": ("fix", "A sly insult."), "kiki": ("reject", "")}
    terms = dict(collection.terms.values_list("senses", "headword"))
    for own in (seat(round, "a"), seat(round, "b")):
        for card in dealing.deal(own).assignments:
            with pytest.raises(InputError, match="needs a comment"):
                answers.submit(own, answers.Submission(card.pk, values={"entry": "fix"}))
            entry, comment = said[terms[card.item.subject]]
            answers.submit(own, answers.Submission(card.pk, values={"entry": entry}, comment=comment))
    url = f"/api/v1/collections/queer/rounds/{round.pk}/"
    results = api(curator).get(f"{url}entries/").json()["results"]
    assert [(row["term"], row["outcome"]) for row in results] == [
        ("kiki", "reject"),
        ("shade", "fix"),
        ("tea", "keep"),
    ]
    api(curator).post(f"{url}adopt-fix/", {"id": results[1]["comments"][0]["id"]})
    assert collection.terms.get(key="shade").senses.get().definition == "A sly insult."
    assert (
        api(curator)
        .get(f"/api/v1/collections/queer/agreement/?round={round.pk}")
        .json()["entry"]["alpha"]["value"]
        == 1
    )


def test_a_suggestion_reaches_the_lexicon_through_a_curator(collection, curator, annotator, api):
    url = "/api/v1/collections/queer/suggestions/"
    made = api(annotator).post(url, {"term": "kiki", "definition": "a party"}).json()
    decision = {"status": "accepted", "definition": "A get-together."}
    assert api(annotator).post(f"{url}{made['id']}/decide/", decision).status_code == 403
    assert [api(curator).post(f"{url}{made['id']}/decide/", decision).status_code for _ in range(2)] == [
        200,
        400,
    ]
    assert collection.terms.get(key="kiki").senses.get().definition == "A get-together."
    assert curator.notices.count() == 1


def test_a_round_through_the_api_and_the_command(collection, curator, annotator, api, slangq):
    usages(collection, 5)
    home = "/api/v1/collections/queer"
    opened = (
        api(curator)
        .post(
            f"{home}/rounds/", {"name": "API", "overlap": 1, "people": ["annotator"], "sample": {"size": 2}}
        )
        .json()
    )
    own, work = api(annotator), f"{home}/work/{opened['id']}"
    for card in own.post(f"{work}/deal/").json()["cards"]:
        chosen = {question["name"]: question["options"][1]["value"] for question in card["questions"]}
        assert (
            own.post(f"{work}/answer/", {"assignment": card["assignment"], "values": chosen}).json()["state"]
            == "answered"
        )
    assert (
        own.get(f"{work}/history/").json()["count"]
        == api(curator).get(f"{home}/rounds/{opened['id']}/progress/").json()["labels"]
        == 2
    )
    assert slangq("round", "open", "Rest", "--collection", "queer", "--json")["items"] == 3
    with pytest.raises(InputError, match="overlap of 2 needs at least 2"):
        open_round(collection, usages(collection, 1), overlap=2, people=[person(collection, "a")])


def test_a_practice_example_is_never_released(collection, curator, pages):
    factories.term(collection, "tea")
    made = pages(curator).post(
        "/c/queer/labelling/examples/", {"term": "tea", "sentence": "Here is the tea."}
    )
    usage = collection.usages.get()
    pages(curator).post(made.url, values(usage) | {"reason": "Gossip.", "is_example": "on"})
    assert decide(collection)[usage.pk].reason == "not-redistributable"
    assert (
        open_round(collection, usages(collection, 1), practice_size=1).items.get(purpose="practice").feedback
        == "Gossip."
    )


def test_labelling_again_keeps_the_qualifying_score(collection):
    labelled(collection, "Known tea.", "1 no yes", "1 no yes")
    round = open_round(collection, usages(collection, 2), practice_size=1, qualifying_percent=100)
    again = opening.relabel(round)
    assert (again.size, work_through(seat(again, "careless"), "none")[1]) == (2, "not-qualified")


def test_showing_an_annotator_a_restricted_sentence_is_logged(collection, pages):
    usage = labelled(collection, "Reclaimed tea.", "1 unsure yes")
    build(collection)
    build(collection)
    own = seat(open_round(collection, [usage]), "checker")
    client = pages(own.annotator.user)
    client.get(f"/c/queer/labelling/rounds/{own.round_id}/work/")
    work_through(own)
    client.get(f"/c/queer/labelling/rounds/{own.round_id}/history/")
    logged = collection.audit_entries.filter(action="restricted.dealt")
    assert list(logged.values_list("actor", "detail")) == [("checker", "items: 1")] * 2


def test_a_plan_on_the_negatives_asks_about_harm(collection, curator, annotator):
    for number in range(3):
        labelled(collection, f"Green tea {number}.", "none", "none")
    opened = plans.open_plan(
        collection, Sampling(pool="negatives"), curator, [annotator], pilot_size=1, batches=1, check_size=1
    )
    assert [each.always_asks_harm for each in opened] == [True] * 3
