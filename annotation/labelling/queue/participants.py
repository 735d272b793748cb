"""Who may label in which round."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from annotation.labelling.queue.annotators import annotator_for
from annotation.models.labelling import Annotator, Participant, Round
from slangq.accounts.models import Collection, Role, User
from slangq.accounts.roles import members, roles_in
from slangq.db.sql import fetch_joined
from slangq.errors import InputError

EXPERTS = (Role.CURATOR, Role.ANNOTATOR)
LABELLERS = (*EXPERTS, Role.VOLUNTEER)


def team_of(collection: Collection) -> QuerySet[User]:
    return members(collection, *EXPERTS)


def require_team_for(collection: Collection, overlap: int) -> None:
    """A collection made on the command line has no team yet, and may get its rounds first."""
    if 0 < (size := team_of(collection).count()) < overlap:
        raise InputError(
            f"An overlap of {overlap} needs {overlap} annotators or curators, and the team has {size}. "
            "Lower the overlap, or add people on the Team page first."
        )


def admits(round: Round, roles: Iterable[str], is_participant: bool) -> bool:
    needed = {Role.VOLUNTEER} if round.kind == Round.Kind.CROWD else set(EXPERTS)
    return not needed.isdisjoint(roles) and (is_participant or round.is_open_to_all)


def rounds_for(user: User, collection: Collection) -> list[Round]:
    roles = roles_in(user, collection)
    joined = set(Participant.objects.filter(annotator__user=user).values_list("round", flat=True))
    return [
        round
        for round in collection.rounds.exclude(kind=Round.Kind.IMPORTED).exclude(status=Round.Status.OPENING)
        if admits(round, roles, round.pk in joined)
    ]


def participant_for(user: User, slug: str, round_id: int) -> Participant:
    """The user joins the round on their first visit. Every save starts here, so it is kept short."""
    participant = find_participant(user, round_id)
    round = participant.round if participant else Round.objects.filter(pk=round_id).first()
    if (
        not round
        or round.collection.slug != slug
        or round.status == Round.Status.OPENING
        or not admits(round, roles_in(user, round.collection), bool(participant))
    ):
        raise Http404("No such round.")
    participant = participant or join_round(round, user)
    participant.annotator.user = user
    return participant


def find_participant(user: User, round_id: int) -> Participant | None:
    query = """FROM annotation_round round
        JOIN accounts_collection collection ON collection.id = round.collection_id
        JOIN annotation_participant participant ON participant.round_id = round.id
        JOIN annotation_annotator annotator ON annotator.id = participant.annotator_id
        WHERE round.id = %s AND annotator.user_id = %s"""
    models = (Participant, Round, Collection, Annotator)
    for participant, round, collection, annotator in fetch_joined(models, query, round_id, user.pk):
        participant.round, participant.annotator, round.collection = round, annotator, collection
        return participant
    return None


def add_participant(round: Round, person: User) -> None:
    if round.kind in (Round.Kind.CROWD, Round.Kind.IMPORTED):
        raise InputError("Only a round of the team’s own takes named people.")
    if not admits(round, roles_in(person, round.collection), is_participant=True):
        raise InputError(f"{person} is not an annotator or curator of this collection.")
    join_round(round, person)


def join_round(round: Round, person: User) -> Participant:
    annotator = annotator_for(person, round.collection)
    # A volunteer's answers never enter the majority, so they would use up slots and settle nothing.
    if annotator.is_volunteer and round.kind != Round.Kind.CROWD:
        raise InputError(
            _("%(name)s labels here as a volunteer. To label as an expert takes another account.")
            % {"name": person}
        )
    return Participant.objects.get_or_create(round=round, annotator=annotator)[0]
