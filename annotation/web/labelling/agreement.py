"""The agreement page: one question's figures, and one way of breaking them down."""

from typing import TYPE_CHECKING, Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render

from annotation.labelling.adjudication import settled_among
from annotation.labelling.agreement import breakdowns
from annotation.labelling.agreement.matrix import LabelMatrix, matrix_of
from annotation.labelling.agreement.pairs import Pairs
from annotation.visibility import shown_usages
from slangq.accounts.models import Collection, Role
from slangq.web.downloads import attachment
from slangq.web.views import collection_view, paginate, signed_in

if TYPE_CHECKING:
    from matplotlib.figure import Figure

VIEWS = {
    "round": "Rounds",
    "pair": "Pairs",
    "annotator": "Annotators",
    "group": "Groups",
    "term": "Terms",
    "category": "Categories",
    "source": "Sources",
    "crowd": "Crowd",
    "disputed": "Most disputed",
    "certainty": "How sure",
}
FOR_ANY_QUESTIONNAIRE = ("round", "pair", "annotator")
ROWS = 20
MAX_FOR_A_ROUND = 200  # as their ids go in an address
MAX_IN_HEAT_MAP = 20


def chosen(request: HttpRequest, collection: Collection) -> tuple[LabelMatrix, str]:
    round = request.GET.get("round", "")
    matrix = matrix_of(collection, int(round) if round.isdecimal() else None)
    question = request.GET.get("question", "")
    return matrix, question if question in matrix.scales else next(iter(matrix.scales), "")


@collection_view(Role.CURATOR)
def agreement(request: HttpRequest, collection: Collection) -> HttpResponse:
    matrix, question = chosen(request, collection)
    context: dict[str, Any] = {"rounds": collection.rounds.all()}
    if matrix.measured.any():
        views = {
            name: label
            for name, label in VIEWS.items()
            if matrix.is_about_usages or name in FOR_ANY_QUESTIONNAIRE
        }
        by = request.GET["by"] if request.GET.get("by") in views else "round"
        context |= {
            "overall": [(name, scale.title, matrix.overall(name)) for name, scale in matrix.scales.items()],
            "natures": {
                matrix.table.annotators[pk].nature
                for pk in set(matrix.table.annotator[matrix.measured].tolist())
            },
            "question": question,
            "scale": matrix.scales[question],
            "views": views,
            "by": by,
            "unnamed_labels": by in breakdowns.ABOUT_PEOPLE and matrix.unnamed_labels,
            **breakdown(request, matrix, question, by),
        }
    return render(request, "labelling/agreement.html", context)


def breakdown(request: HttpRequest, matrix: LabelMatrix, question: str, by: str) -> dict[str, Any]:
    if by == "annotator":
        return {"page": paginate(request, breakdowns.people(matrix, question), 100)}
    if by == "crowd":
        crowd = matrix.crowd(question)
        return {"crowd": crowd, "scale": crowd.scale, "page": paginate(request, crowd.volunteers)}
    if by == "pair":
        return {"page": paginate(request, Pairs(matrix.named_ratings(question), matrix.names()), ROWS)}
    if by == "group":
        report = breakdowns.group_report(matrix, question)
        usages = shown_usages(
            signed_in(request), [int(each.name) for each in report.differing_items], "agreement"
        )
        return {
            "report": report,
            "items": [(usages[int(each.name)], each) for each in report.differing_items],
        }
    if by == "certainty":
        certainties = breakdowns.certainties(matrix, question)
        page, in_need = paginate(request, certainties, ROWS), certainties.in_need()
        usages = shown_usages(signed_in(request), [int(each.item) for each in page], "agreement")
        return {
            "page": page,
            "items": [(usages[int(each.item)], each) for each in page],
            "in_need": len(in_need),
            "to_label": in_need[:MAX_FOR_A_ROUND],
        }
    if by != "disputed":
        return {"page": paginate(request, breakdowns.Groups(matrix, question, by), ROWS)}
    ratings = matrix.ratings(question)
    page = paginate(request, ratings.most_disputed().tolist(), ROWS)
    usages = shown_usages(signed_in(request), list(page), "agreement")
    answers = {pk: sorted(ratings.answer[ratings.item == pk].tolist()) for pk in page}
    return {
        "page": page,
        "settled": settled_among(matrix.collection, list(page)),
        "disputed": [(usages[pk], [ratings.categories[each] for each in answers[pk]]) for pk in page],
    }


@collection_view(Role.CURATOR)
def download(request: HttpRequest, collection: Collection, name: str, ending: str) -> HttpResponseBase:
    matrix, question = chosen(request, collection)
    if (name, ending) == ("matrix", "csv"):
        return attachment(
            breakdowns.matrix_csv(matrix, question), f"{collection.slug}-{question}-ratings.csv"
        )
    if name not in ("trend", "pairs"):
        raise Http404("No such chart.")
    from slangq.web.charts import chart_response

    return chart_response((trend if name == "trend" else pairwise)(matrix, question), ending)


def trend(matrix: LabelMatrix, question: str) -> Figure:
    from slangq.web import charts

    rounds = [
        (name, found) for name, found in breakdowns.Groups(matrix, question, "round") if not found.undefined
    ]
    series = {
        "Krippendorff’s alpha": [found.alpha for _, found in rounds],
        "Gwet’s AC1": [found.ac1 for _, found in rounds],
    }
    values = {name: [each.value for each in estimates] for name, estimates in series.items()}
    intervals = {name: [(each.low, each.high) for each in estimates] for name, estimates in series.items()}
    draw = charts.lines if len(rounds) > 1 else charts.bars
    return draw([name for name, _ in rounds], values, axis="Agreement", intervals=intervals)


def pairwise(matrix: LabelMatrix, question: str) -> Figure:
    from slangq.web import charts

    names, kappas = Pairs(matrix.named_ratings(question), matrix.names()).kappas(MAX_IN_HEAT_MAP)
    return charts.heat_map(names, names, kappas, limits=(0, 1))
