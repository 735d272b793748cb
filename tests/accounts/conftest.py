import pytest

from slangq.accounts.models import User
from tests.accounts.visiting import PASSWORD


@pytest.fixture
def robin(db):
    return User.objects.create_user("robin", "robin@example.org", PASSWORD)
