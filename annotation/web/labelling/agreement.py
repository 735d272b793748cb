"""The agreement page: one question's figures, and one way of breaking them down."""

from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotation.labelling import breakdowns
from annotation.labelling.agreement import Study, pair_of, study_of
from annotation.rules.agreement import cohen_values
from annotation.visibility import log_shown, usages_for
from slangq.accounts.models import Collection, Role
from slangq.web.downloads import attachment
from slangq.web.views import collection_view, paginate, signed_in

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VIEWS = {
    "round": "Rounds",
    "pair": "Pairs",
    "annotator": "Annotators",
    "term": "Terms",
    "category": "Categories",
    "source": "Sources",
    "crowd": "Crowd",
    "disputed": "Most disputed",
}
FOR_ANY_QUESTIONNAIRE = ("round", "pair", "annotator")
ROWS = 20
MOST_IN_HEAT_MAP = 20


def chosen(request: HttpRequest, collection: Collection) -> tuple[Study, str]:
    round = request.GET.get("round", "")
    study = study_of(collection, int(round) if round.isdecimal() else None)
    question = request.GET.get("question", "")
    return study, question if question in study.scales else next(iter(study.scales), "")


@collection_view(Role.CURATOR)
def agreement(request: HttpRequest, collection: Collection) -> HttpResponse:
    study, question = chosen(request, collection)
    context: dict[str, Any] = {"rounds": collection.rounds.all(), "study": study}
    if len(study.subject):
        views = {
            name: label
            for name, label in VIEWS.items()
            if study.is_about_usages or name in FOR_ANY_QUESTIONNAIRE
        }
        by = request.GET["by"] if request.GET.get("by") in views else "round"
        context |= {
            "overall": [(name, scale.title, study.overall(name)) for name, scale in study.scales.items()],
            "natures": {each.nature for each in study.annotators.values()},
            "question": question,
            "scale": study.scales[question],
            "views": views,
            "by": by,
            **breakdown(request, study, question, by),
        }
    return render(request, "labelling/agreement.html", context)


def breakdown(request: HttpRequest, study: Study, question: str, by: str) -> dict[str, Any]:
    if by == "annotator":
        return {"page": paginate(request, breakdowns.people(study, question), 100)}
    if by == "crowd":
        crowd = study.crowd(question)
        return {"crowd": crowd, "page": paginate(request, crowd.volunteers)}
    if by == "pair":
        page = paginate(request, study.confusions(question), ROWS)
        return {"page": page, "pairs": [pair_of(*each) for each in page]}
    if by != "disputed":
        return {"page": paginate(request, breakdowns.Groups(study, question, by), ROWS)}
    ratings, user = study.ratings(question), signed_in(request)
    page = paginate(request, ratings.most_disputed().tolist(), ROWS)
    usages = usages_for(user).select_related("sentence").in_bulk(list(page))
    log_shown(user, [usage.sentence_id for usage in usages.values()], "agreement")
    answers = {pk: sorted(ratings.answer[ratings.item == pk].tolist()) for pk in page}
    return {
        "page": page,
        "disputed": [(usages[pk], [ratings.categories[each] for each in answers[pk]]) for pk in page],
    }


@collection_view(Role.CURATOR)
def download(request: HttpRequest, collection: Collection, name: str, ending: str) -> HttpResponseBase:
    study, question = chosen(request, collection)
    if (name, ending) == ("matrix", "csv"):
        return attachment(breakdowns.matrix_csv(study, question), f"{collection.slug}-{question}-ratings.csv")
    if name not in ("trend", "pairs"):
        raise Http404("No such chart.")
    from slangq.charts import chart_response

    return chart_response((trend if name == "trend" else pairwise)(study, question), ending)


def trend(study: Study, question: str) -> "Figure":
    from slangq import charts

    rounds = [
        (name, found) for name, found in breakdowns.Groups(study, question, "round") if not found.undefined
    ]
    series = {
        "Krippendorff’s alpha": [found.alpha for _, found in rounds],
        "Gwet’s AC1": [found.ac1 for _, found in rounds],
    }
    values = {name: [each.value for each in estimates] for name, estimates in series.items()}
    intervals = {name: [(each.low, each.high) for each in estimates] for name, estimates in series.items()}
    draw = charts.lines if len(rounds) > 1 else charts.bars
    return draw([name for name, _ in rounds], values, axis="Agreement", intervals=intervals)


def pairwise(study: Study, question: str) -> "Figure":
    from slangq import charts

    kappa = {}
    for one, other, table in study.confusions(question):
        kappa[one, other] = kappa[other, one] = float(cohen_values(table[None].astype(float))[0])
    names = sorted({one for one, _ in kappa})[:MOST_IN_HEAT_MAP]
    return charts.heat_map(
        names, names, [[kappa.get((one, other)) for other in names] for one in names], limits=(0, 1)
    )
