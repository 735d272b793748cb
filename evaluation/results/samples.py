"""Finding a run's samples, and writing them out."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.http import Http404, StreamingHttpResponse

from evaluation.models.runs import Run, StoredSample
from evaluation.protocol.data import Sample
from evaluation.runs import access, store
from evaluation.runs.planning import OnNote, plan, unheard
from evaluation.runs.requests import Request
from slangq.accounts.models import User
from slangq.errors import InputError
from slangq.tables import csv_chunks, jsonl_chunks
from slangq.web.downloads import attachment

Json = dict[str, Any]


@dataclass(frozen=True)
class Filter:
    search: str = ""  # in the sentence or the answer
    status: str = ""
    term: str = ""
    group: str = ""  # "category: Slang"
    sort: str = ""  # a score's name, "-" first for the highest first, or "term"
    wrong: bool = False


def score_names(run: Run) -> list[str]:
    metrics = (run.task_class.metrics[name] for name in run.estimates)
    return list(dict.fromkeys(score for metric in metrics for score in metric.scores))


def wrong_answers(run: Run) -> Q | None:
    """By the first of these scores that the run has. None where its answers are not right or wrong."""
    names = score_names(run)
    if {"truth", "said"} <= set(names):
        return Q(scores__truth=1.0, scores__said=0.0) | Q(scores__truth=0.0, scores__said=1.0)
    name = next((name for name in ("accuracy", "judge", "sense_match") if name in names), None)
    return Q(**{f"scores__{name}": 0.0}) if name else None


def group_names(samples: QuerySet[StoredSample]) -> dict[str, list[str]]:
    """Each group, with the stored values that belong to it. There are few, as a term's samples share one."""
    found: dict[str, list[str]] = {}
    for text in samples.order_by().values_list("groups", flat=True).distinct():
        for kind, names in store.parsed_groups(text).items():
            for name in names:
                found.setdefault(f"{kind}: {name}", []).append(text)
    return dict(sorted(found.items()))


def find(user: User, run: Run, wanted: Filter) -> QuerySet[StoredSample]:
    samples = access.samples_for(user, run)
    if wanted.group:
        samples = samples.filter(groups__in=group_names(samples).get(wanted.group, []))
    if wanted.search:
        samples = samples.filter(Q(text__icontains=wanted.search) | Q(answer__icontains=wanted.search))
    if wanted.status:
        samples = samples.filter(status=wanted.status)
    if wanted.wrong:
        if (wrong := wrong_answers(run)) is None:
            raise InputError("This run’s answers are not marked right or wrong. Sort them by a score.")
        samples = samples.filter(wrong)
    if wanted.term:
        samples = samples.filter(term__iexact=wanted.term)
    if wanted.sort in ("", "term"):
        return samples.order_by(wanted.sort or "pk", "pk")
    score = wanted.sort.removeprefix("-")
    if score not in score_names(run):
        raise InputError(f"These samples can be sorted by: {', '.join(['term', *score_names(run)])}.")
    rank = F("rank").asc(nulls_last=True) if score == wanted.sort else F("rank").desc(nulls_last=True)
    return samples.alias(rank=Cast(KT(f"scores__{score}"), FloatField())).order_by(rank, "pk")


def as_json(sample: Sample) -> Json:
    prompts = {name: [message._asdict() for message in messages] for name, messages in sample.prompts.items()}
    return vars(sample) | {
        "prompts": prompts,
        "replies": {name: asdict(each) for name, each in sample.replies.items()},
    }


def view(user: User, run: Run, keys_or_ids: Iterable[Any], field: str = "pk") -> list[Json]:
    """These samples in this order, so far as the user may read them. The reading is logged."""
    wanted = list(keys_or_ids)
    rows = access.samples_for(user, run).filter(**{f"{field}__in": wanted})
    tiers = access.tiers_of(rows)
    access.log_reading(user, run, tiers.values(), "viewed")
    found = {
        pk if field == "pk" else each.key: as_json(each) | {"id": pk, "tier": tiers.get(pk)}
        for pk, each in store.whole(rows)
    }
    return [found[name] for name in wanted if name in found]


def as_cells(sample: Sample) -> Json:
    first = sample.replies.get("reply")
    prompt = "\n\n".join(f"{role}: {content}" for role, content in sample.prompts.get("reply", ()))
    more = {
        "prompt": prompt,
        "id": sample.given.get("id"),
        "raw_reply": first.raw if first else "",
        "references": sample.given.get("references"),
    }
    return vars(sample) | more | sample.scores


def export(user: User, run: Run, wanted: Filter, ending: str) -> Iterator[bytes]:
    rows = find(user, run, wanted)
    access.log_reading(user, run, access.tiers_of(rows).values(), "downloaded")
    samples = (sample for _, sample in store.whole(rows))
    if ending == "jsonl":
        return jsonl_chunks(map(as_json, samples))
    scores = dict.fromkeys(
        name for each in rows.values_list("scores", flat=True).iterator() for name in sorted(each)
    )
    header = [
        "key",
        "term",
        "text",
        "status",
        "answer",
        *scores,
        "references",
        "raw_reply",
        "prompt",
        "groups",
        "id",
    ]
    return csv_chunks(header, map(as_cells, samples))


def export_response(user: User, run: Run, wanted: Filter, ending: str) -> StreamingHttpResponse:
    if ending not in ("csv", "jsonl"):
        raise Http404("Samples come as csv or jsonl.")
    return attachment(export(user, run, wanted, ending), f"run-{run.pk}-samples.{ending}")


def prompts_for_elsewhere(request: Request, *, by: User, on_note: OnNote = unheard) -> list[Json]:
    """What a model elsewhere has to be asked. Add a `reply` to each row, and import the file."""
    planned = list(plan(replace(request, models=["elsewhere"], replies=None, is_elsewhere=True), by, on_note))
    if len(planned) != 1:
        raise InputError("Prompts come for one condition and one release or file at a time.")
    setup, draw = planned[0].setup, planned[0].draw
    if setup.run.task_class.reads == "audit":
        raise InputError(f"{setup.run.task} uses harmful sentences, which never leave slangq.")
    access.log_reading(by, setup.run, (draw.origin(sample).tier for sample in draw.samples), "downloaded")
    prompts = ((sample, setup.prompt(setup.only_question, sample)) for sample in draw.samples)
    return [
        {
            "key": sample.key,
            **({"id": sample.given["id"]} if "id" in sample.given else {}),
            "messages": [each._asdict() for each in prompt.messages],
            "max_tokens": prompt.max_tokens,
            "temperature": prompt.temperature,
        }
        for sample, prompt in prompts
    ]
