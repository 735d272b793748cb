from django.core.exceptions import ValidationError
from django_typer.management import command

from slangq.accounts import credentials, roles, two_step
from slangq.accounts.models import Role, User
from slangq.errors import InputError
from slangq.management.base import CollectionName, SlangqCommand


class Command(SlangqCommand):
    help = "Give roles, sign-in links and API tokens."

    @command()
    def administrator(self) -> None:
        """Print a link that creates a site administrator, once."""
        self.stdout.write(credentials.sign_in_link(None))

    @command()
    def create(self, username: str) -> None:
        """Create an account with no password, and print a link that signs it in once."""
        user = User(username=username)
        user.set_unusable_password()
        if User.objects.filter(username__iexact=username).exists():
            raise InputError(f"There is already an account called “{username}”.")
        try:
            user.full_clean()
        except ValidationError as error:
            raise InputError(" ".join(error.messages)) from error
        user.save()
        self.stdout.write(credentials.sign_in_link(user))

    @command()
    def grant(self, username: str, role: Role, collection: CollectionName) -> None:
        """Give an account a role in a collection."""
        roles.grant_role(roles.account_named(username), self.collection(collection), role, by=self.user)

    @command()
    def link(self, username: str) -> None:
        """Print a link that signs an account in once."""
        self.stdout.write(credentials.sign_in_link(roles.account_named(username)))

    @command(name="two-step-off")
    def two_step_off(self, username: str) -> None:
        """Let someone who has lost their authenticator sign in without a code."""
        two_step.turn_off(roles.account_named(username), by=self.user)

    @command()
    def token(self, username: str, name: str = "command line") -> None:
        """Print a new API token for an account."""
        self.stdout.write(credentials.issue_token(roles.account_named(username), name[:60])[1])
