"""What someone is in each of their collections, and what waits for them there."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.contrib.humanize.templatetags.humanize import intcomma
from django.db.models import Count, Exists, Max, OuterRef, QuerySet
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.translation import gettext, ngettext

from annotation.labelling.queue import dealing
from annotation.labelling.queue.participants import admits
from annotation.models.access import AccessRequest
from annotation.models.labelling import Item, Participant, Round, Suggestion
from annotation.models.releases import Release, ReleaseItem, TakedownRequest
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import collections_for
from slangq.jobs.models import ACTIVE, Job, JobStatus


@dataclass(frozen=True)
class Todo:
    text: str
    url: str
    is_urgent: bool = False


@dataclass
class Agenda:
    collection: Collection
    roles: list[str] = field(default_factory=list)  # without the one that an administrator has everywhere
    todos: list[Todo] = field(default_factory=list)


def agendas_of(user: User) -> list[Agenda]:
    """Those with something urgent come first."""
    agendas = {collection.pk: Agenda(collection) for collection in collections_for(user)}
    for collection, role in user.memberships.order_by("role").values_list("collection", "role"):
        agendas[collection].roles.append(role)
    for find in (decisions, labelling, releases_to_test, own_jobs):
        for collection, todo in find(user, agendas):
            agendas[collection].todos.append(todo)
    return sorted(agendas.values(), key=lambda agenda: not any(todo.is_urgent for todo in agenda.todos))


def holding(role: Role, agendas: dict[int, Agenda]) -> list[int]:
    return [pk for pk, agenda in agendas.items() if role in agenda.roles]


def decisions(user: User, agendas: dict[int, Agenda]) -> Iterator[tuple[int, Todo]]:
    curated = list(agendas) if user.is_superuser else holding(Role.CURATOR, agendas)

    def counted(
        rows: QuerySet[Any], path: str, text: str, route: str, *, each: str = "pk", is_urgent: bool = False
    ) -> Iterator[tuple[int, Todo]]:
        counts = rows.filter(**{f"{path}__in": curated}).order_by().values_list(path)
        for pk, count in counts.annotate(count=Count(each, distinct=True)):
            url = reverse(route, args=[agendas[pk].collection.slug])
            yield pk, Todo(f"{count:,} {text.format(s=pluralize(count))}", url, is_urgent)

    takedowns = TakedownRequest.objects.all()
    held = ReleaseItem.objects.exclude(hold="")
    requests = AccessRequest.objects.filter(status=AccessRequest.Status.PENDING).exclude(applicant=user)
    flagged = Item.objects.filter(is_flagged=True)
    suggestions = Suggestion.objects.filter(status=Suggestion.Status.PENDING)
    of_release = "release__collection"
    yield from counted(
        takedowns, "collection", "takedown request{s} to decide", "releases:takedowns", is_urgent=True
    )
    yield from counted(held, of_release, "released sentence{s} held back", "releases:index", each="sentence")
    yield from counted(requests, of_release, "request{s} for restricted data to decide", "access:index")
    yield from counted(flagged, "round__collection", "flagged item{s} to look at", "labelling:index")
    yield from counted(suggestions, "collection", "suggestion{s} for the lexicon", "labelling:suggestions")


def labelling(user: User, agendas: dict[int, Agenda]) -> Iterator[tuple[int, Todo]]:
    participants = Participant.objects.filter(annotator__user=user, round__status=Round.Status.OPEN)
    joined = {each.round_id: each for each in participants.select_related("round", "annotator")}
    rounds = Round.objects.filter(collection__in=agendas, status=Round.Status.OPEN)
    with_room = Item.objects.filter(
        round=OuterRef("pk"), open_slots__gt=0, is_flagged=False, is_retired=False
    )
    for round in rounds.exclude(kind=Round.Kind.IMPORTED).annotate(has_room=Exists(with_room)).order_by("pk"):
        agenda, participant = agendas[round.collection_id], joined.get(round.pk)
        if not admits(round, agenda.roles, bool(participant)):
            continue
        url = reverse("labelling:work", args=[agenda.collection.slug, round.pk])
        if not participant and round.has_room:
            yield round.collection_id, Todo(gettext("Start labelling “%(round)s”") % {"round": round}, url)
        elif participant and (left := dealing.standing(participant)["left"]) > 0:
            text = ngettext(
                "Up to %(number)s item to label in “%(round)s”",
                "Up to %(number)s items to label in “%(round)s”",
                left,
            )
            yield round.collection_id, Todo(text % {"number": intcomma(left), "round": round}, url)


def releases_to_test(user: User, agendas: dict[int, Agenda]) -> Iterator[tuple[int, Todo]]:
    published = Release.objects.published().filter(collection__in=holding(Role.RESEARCHER, agendas))
    for pk, version in published.order_by().values_list("collection").annotate(Max("version")):
        url = reverse("evaluation:index", args=[agendas[pk].collection.slug])
        yield pk, Todo(f"Test models on version {version}", url)


def own_jobs(user: User, agendas: dict[int, Agenda]) -> Iterator[tuple[int, Todo]]:
    unfinished = (*ACTIVE, JobStatus.PAUSED)
    for job in Job.objects.filter(created_by=user, collection__in=agendas, status__in=unfinished):
        yield job.collection_id or 0, Todo(f"Your job is {job.status}: {job.title}", job.get_absolute_url())
