from django.contrib.contenttypes.models import ContentType

from slangq.accounts import credentials, invitations
from slangq.jobs.control import launch
from tests.jobs.kinds import COUNTING
from tests.leaks.world import at


def plant(world):
    curator, collection = world.curator, world.collection
    job = at(pk=launch(COUNTING, "Counting", collection, by=curator, chunks=2).pk)
    invitation = invitations.invite(collection, "researcher", by=curator)
    membership = at(pk=world.users["researcher"].memberships.get().pk)
    token = at(pk=credentials.issue_token(curator, "laptop")[0].pk)
    account = at(object_id=curator.pk)
    secret = credentials.sign_in_link(world.users["plain"]).split("/")[-2]
    without_arguments = """
        home collection health api:reference api:schema jobs:index api:job-list
        accounts:sign-in accounts:sign-out accounts:sign-up accounts:reset accounts:reset-sent
        accounts:account accounts:password accounts:tokens accounts:notices accounts:team
        accounts:code accounts:two-step api:account api:notice-read
        api:token-list api:notice-list api:member-list api:invitation-list
        admin:index admin:login admin:logout admin:password_change admin:password_change_done
        admin:autocomplete admin:jsi18n admin:accounts_user_changelist admin:accounts_user_add
    """
    return {name: [at()] for name in without_arguments.split()} | {
        "accounts:link": [at(secret=secret)],
        "accounts:join": [at(token=invitation.token)],
        "accounts:reset-confirm": [at(uidb64="MQ", token="no-token")],
        "accounts:revoke-token": [token],
        "accounts:remove-role": [membership],
        "accounts:end-invitation": [at(pk=invitation.pk)],
        "api:token-detail": [token],
        "api:member-detail": [membership],
        "api:invitation-detail": [at(pk=invitation.pk)],
        **{f"jobs:{name}": [job] for name in ("detail", "status", "cancel", "resume")},
        **{f"api:job-{name}": [job] for name in ("detail", "cancel", "resume")},
        **{f"admin:accounts_user_{name}": [account] for name in ("change", "history", "delete")},
        "admin:auth_user_password_change": [at(id=curator.pk)],
        "admin:app_list": [at(app_label="accounts")],
        "admin:view_on_site": [
            at(
                content_type_id=ContentType.objects.get_for_model(world.unlabelled).pk,
                object_id=world.unlabelled.pk,
            )
        ],
        # The admin's two unnamed routes only redirect.
        "admin:<path:object_id>/": [],
        "admin:(?P<url>.*)$": [],
    }
