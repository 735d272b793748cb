import pytest

from tests.servers import Postgres, Redis, program


@pytest.fixture(scope="module")
def postgres():
    """The tests' own server, which they are free to kill."""
    if not program("postgres"):
        pytest.skip("needs PostgreSQL")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    if not program("redis-server"):
        pytest.skip("needs Redis")
    with Redis() as server:
        yield server
