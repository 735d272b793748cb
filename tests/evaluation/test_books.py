"""What a run costs, and what its figures say about themselves."""

import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.urls import reverse

from evaluation.models.runs import Run
from evaluation.reports.gathering import report_on
from evaluation.results import leaderboards
from evaluation.results.latex import as_latex
from evaluation.results.overviews import run_tables, study_tables
from evaluation.runs import launching
from evaluation.runs.forecasts import forecast
from evaluation.runs.spending import bill_of
from evaluation.workflows.deleting import delete_study
from slangq.errors import InputError
from slangq.inference import dispatch, profiles
from slangq.inference.models import Call
from slangq.jobs import control
from slangq.jobs.work import Pause
from tests.endpoint import MockEndpoint, Response, completion, failure
from tests.evaluation.glossary import knowing, last, without_scoring_models
from tests.servers import program

TOO_LONG = failure(400, message="context_length_exceeded")


def failing_on(word, response=TOO_LONG, model="mock"):
    return lambda body: response if body["model"] == model and word in last(body) else knowing(body)


def after(endpoint, count, response):
    return lambda body: response if len(endpoint.requests) > count else knowing(body)


@pytest.fixture
def priced(model, administrator):
    """A reply of the mock costs 5."""
    return profiles.change_profile(model.pk, by=administrator, reply_price=1e6, concurrency=1)


def test_a_pause_shows_what_was_paid_for_and_a_new_address_buys_none_of_it_again(
    start, finish, endpoint, priced, administrator, monkeypatch
):
    monkeypatch.setattr("slangq.inference.models.WAVES_PER_CHUNK", 100)
    endpoint.answer = after(endpoint, 10, failure(404))
    study = finish(start("definition"))
    assert (study.state, study.spent, study.runs.get().statuses) == ("paused", 50, {"ok": 10, "waiting": 2})
    with MockEndpoint() as moved:
        moved.answer = knowing
        profiles.change_profile(priced.pk, by=administrator, base_url=moved.url)
        control.resume(study.job)
        assert (finish(study).state, study.spent, len(moved.requests)) == ("done", 60, 2)


def test_a_cap_holds_when_the_endpoint_sends_no_usage(start, finish, endpoint, priced):
    endpoint.answer = lambda body: Response(200, completion("Gossip.").body | {"usage": None})
    study = finish(start("definition", cap=35, settings={"max_tokens": 10}))
    assert (study.state, study.spent, len(endpoint.requests)) == ("paused", 30, 3)
    assert bill_of(study.runs.all()).estimated == 3


def test_a_run_that_is_wholly_cached_fits_any_cap(run, priced):
    run("definition")
    again = run("definition", cap=0)
    assert (again.state, again.study.spent) == ("done", 0)


def test_a_forecast_names_the_models_that_its_cost_leaves_out(release, curator, priced, weaker):
    settings = without_scoring_models("definition")
    request = launching.Request("definition", models=["mock", "weak"], releases=[release], settings=settings)
    assert forecast(request, by=curator).unpriced == ["weak"]


def test_nothing_is_bought_if_a_scorer_cannot_be_had(start, finish, endpoint, monkeypatch):
    monkeypatch.setattr("slangq.inference.backends.LOCAL_LIBRARIES", ("not_installed",))
    study = finish(start("definition", settings={"embedder": "sentence-transformers/all-MiniLM-L6-v2"}))
    assert (study.state, endpoint.requests) == ("failed", [])
    assert "“models” extra" in study.job.message


def test_reasoning_that_runs_out_stops_the_run_until_it_has_room(
    start, finish, endpoint, model, administrator
):
    thinking = completion(None, "length", reasoning="Let me see.")
    endpoint.answer = lambda body: thinking if body["max_tokens"] < 500 else knowing(body)
    study = finish(start("definition"))
    assert (study.state, study.runs.get().metrics) == ("paused", {})
    profiles.change_profile(model.pk, by=administrator, reasoning_tokens=500)
    control.resume(study.job)
    assert finish(study).runs.get().statuses == {"ok": 12}


def test_a_study_never_mixes_two_models(run, start, finish, endpoint, model, administrator):
    endpoint.answer = failing_on("Term: tea")
    incomplete = run("definition")
    endpoint.answer = lambda body: failure(401) if "Sentence" in last(body) else knowing(body)
    paused = finish(start("definition", conditions=["term", "context"], settings={"max_tokens": 99}))
    endpoint.answer, endpoint.requests[:] = knowing, []
    profiles.change_profile(model.pk, by=administrator, model="another")
    with pytest.raises(InputError, match="its model was “mock” and is now “another”"):
        launching.retry(incomplete.study, by=administrator)
    control.resume(paused.job)
    assert ([each.state for each in finish(paused).runs.all()], endpoint.requests) == (["done", "failed"], [])


def test_a_profile_that_has_not_answered_may_be_mended(start, finish, endpoint, model, administrator):
    refusal = failure(400, message="`temperature` is deprecated for this model.")
    endpoint.answer = lambda body: refusal if "temperature" in body else knowing(body)
    study = finish(start("definition"))
    assert "Switch off “send a temperature”" in study.job.message
    profiles.change_profile(model.pk, by=administrator, sends_temperature=False)
    control.resume(study.job)
    assert finish(study).state == "done"
    assert "No temperature was sent, so the provider sampled at its own." in study.runs.get().cautions


def test_scoring_again_leaves_the_old_scores_until_the_new_are_whole(run, finish, endpoint, curator, pages):
    endpoint.profile("judge"), endpoint.profile("broken")
    endpoint.answer = lambda body: (
        {"judge": "partial", "broken": failure(401)}.get(body["model"]) or knowing(body)
    )
    done = run("definition", settings={"judge": "judge"})

    def stored():
        row = Run.objects.values("params", "metrics", "provenance", "finished_at").get()
        return row, list(done.samples.order_by("pk").values_list("record", "scores"))

    before = stored()
    study = finish(launching.rescore(done.study, {"judge": "broken"}, by=curator))
    assert (study.job.status, stored()) == ("paused", before)
    assert "the earlier scores stand" in pages(curator).get(done.get_absolute_url()).text
    stale = study.job
    study = finish(launching.rescore(study, {"judge": ""}, by=curator))
    assert (study.state, "judge" in study.runs.get().metrics) == ("done", False)
    control.resume(stale)
    study.job = stale
    assert finish(study).runs.get().params["judge"] == ""


def test_a_papers_tables_leave_out_an_incomplete_run_and_say_so(start, finish, endpoint, weaker):
    endpoint.answer = failing_on("tea")
    study = finish(start(preset="far-out", models=["mock", "weak"]))
    by_model = next(table for table in study_tables(study) if table.title == "Select: accuracy by model")
    assert list(by_model.rows) == ["weak"]
    assert "Left out as incomplete: mock." in as_latex(by_model).decode()
    own = as_latex(run_tables(study.runs.first())[0]).decode()
    assert "All figures (incomplete)" in own
    assert "samples met an error, and are left out." in own


@pytest.mark.skipif(not program("pdflatex"), reason="needs pdflatex")
@pytest.mark.slow
def test_every_table_compiles_with_a_label_of_its_own(start, finish, endpoint, release, curator, tmp_path):
    name = r"*[a_b] 100% & $#{x}\^~ <é>"
    endpoint.profile(name)
    studies = [finish(start(preset=preset, models=["mock", name])) for preset in ("slang-q", "far-out")]
    runs = [studies[0].runs.first(), *studies[1].runs.all()[:2]]
    tables = [
        *(table for study in studies for table in study_tables(study)),
        *(table for each in runs for table in run_tables(each)),
        *leaderboards.leaderboard(curator, release),
    ]
    sources = [as_latex(table).decode() for table in tables]
    assert all(str(release) in source and r"\label{tab:" in source for source in sources)
    body = "\\clearpage\n".join(sources)
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper)
    for _ in range(2):  # labels are compared on the second pass
        command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", check=False)
        assert result.returncode == 0, result.stdout[-2000:]
    assert "multiply" not in result.stdout


def test_neither_errors_nor_imported_replies_displace_a_good_result(
    run, endpoint, model, release, curator, tmp_path
):
    good = run("definition")
    endpoint.answer = lambda body: TOO_LONG if "Term:" in last(body) else "OK"
    assert run("definition", settings={"max_tokens": 99}).statuses == {"error": 12}
    file = tmp_path / "replies.csv"
    terms = set(good.samples.values_list("term", flat=True))
    file.write_text("term,reply\n" + "".join(f"{term},I cannot help with that.\n" for term in terms))
    assert run("definition", replies=file).statuses == {"refused": 12}
    assert [finding.run for finding in report_on(model, curator).findings] == [good.pk]
    [board] = leaderboards.leaderboard(curator, release)
    assert list(board.rows) == ["mock", "mock (imported)"]


def test_only_a_curator_changes_the_public_leaderboard(run, finish, release, curator, researcher):
    done = run("definition", by=researcher)
    study = launching.rescore(done.study, {}, by=researcher)
    leaderboards.publish(release, True, by=curator)
    published = leaderboards.public_leaderboard(release)
    assert "only a curator" in finish(study).job.message
    with pytest.raises(InputError, match="only a curator"):
        launching.rescore(study, {}, by=researcher)
    with pytest.raises(InputError, match="only a curator"):
        delete_study(study, by=researcher)
    assert leaderboards.public_leaderboard(release) == published != []
    delete_study(study, by=curator)


def test_the_pages_show_cost_cause_and_wrong_answers(run, start, finish, endpoint, priced, curator, pages):
    replies = {"Spill": TOO_LONG, "jacket": "Dunno"}
    endpoint.answer = lambda body: next((r for w, r in replies.items() if w in last(body)), knowing(body))
    done, client = run("cloze-predict"), pages(curator)
    page = client.get(done.get_absolute_url()).text
    assert ("which cost 55" in page, "too long for the model" in page) == (True, True)
    wrong = client.get(reverse("evaluation:samples", args=[done.pk]), {"wrong": "on"}).context["samples"]
    assert [sample["answer"] for sample in wrong] == ["Dunno"]
    paused = finish(start("definition", conditions=["all"], cap=1))
    assert client.post(reverse("jobs:resume", args=[paused.job_id])).url == paused.get_absolute_url()


@pytest.mark.models
def test_text_that_a_scorer_cannot_read_whole_is_marked(run, tmp_path):
    file, long = tmp_path / "rows.csv", "so much tea " * 200
    file.write_text(f"candidate,references\n{long}today,{long}never\nhot tea,tea\n")
    settings = {"bertscore_model": "google-bert/bert-base-uncased"}
    for _ in range(2):  # the second time, the embeddings are remembered
        done = run("score", models=[], releases=[], file=file, settings=settings)
        assert done.cautions[0].startswith("1 of these 2 samples have text that is longer than")
        assert done.samples.get(record__contains="text cut short").text.endswith("today")


def test_an_interrupt_just_after_a_commit_settles_no_call_twice(start, finish, priced, monkeypatch):
    interrupts = [Pause("Interrupted.")]

    @contextmanager
    def atomic():
        with transaction.atomic():
            yield
        if interrupts and Call.objects.filter(is_estimate=False).exists():
            raise interrupts.pop()

    monkeypatch.setattr(dispatch, "transaction", SimpleNamespace(atomic=atomic))
    study = finish(start("definition"))
    assert study.state == "paused"
    assert study.spent == pytest.approx(bill_of(study.runs.all()).cost)
