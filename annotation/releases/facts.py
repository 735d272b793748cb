"""How a release came about, as its data card tells it. Frozen at the build."""

from dataclasses import asdict
from typing import Any

from django.db.models import Count

from annotation.corpus import funnel
from annotation.models.labelling import Verdict
from slangq.accounts.models import Collection


def facts_about(collection: Collection) -> dict[str, Any]:
    from annotation.labelling.agreement import Study  # brings numpy, which commands start without

    study, counts = Study(collection), vars(funnel.total(funnel.by_source(collection)))
    labellers = study.votes.values_list("annotator__nature", "annotator__is_volunteer").annotate(
        Count("annotator", distinct=True), Count("pk")
    )
    return {
        "funnel": [
            [label, counts[name]]
            for name, (label, _) in funnel.STAGES.items()
            if name != "released" and counts[name]
        ],
        "labellers": [
            {
                "nature": nature,
                "role": "volunteer" if is_volunteer else "expert",
                "count": count,
                "labels": given,
            }
            for nature, is_volunteer, count, given in sorted(labellers)
        ],
        "adjudicated": Verdict.objects.filter(usage__collection=collection)
        .values("usage")
        .distinct()
        .count(),
        "agreement": [
            {"question": scale.title, **asdict(study.overall(question))}
            for question, scale in study.scales.items()
        ],
    }
