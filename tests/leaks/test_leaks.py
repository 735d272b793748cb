import pytest

from tests.leaks.walker import all_routes, marks_in, planted, walk
from tests.leaks.world import MAY_SEE


@pytest.fixture
def world(db):
    return planted()


def test_the_walker_knows_every_route(world):
    assert set(all_routes()) == set(world.visits)


@pytest.mark.parametrize("persona", MAY_SEE)
def test_nobody_sees_more_than_their_due(world, persona, caplog):
    caplog.set_level("DEBUG")
    seen = walk(world, persona)
    assert {mark: where for mark, where in seen.items() if mark not in MAY_SEE[persona]} == {}
    assert not [where for places in seen.values() for where in places if "admin:" in where]
    assert marks_in(caplog.text) == set()
