from slangq.inference import clearances
from slangq.inference.models import CachedReply
from tests import factories
from tests.leaks.world import UNLABELLED, at


def plant(world):
    profile = factories.profile("cleared")
    clearance = at(pk=clearances.clear(profile, world.collection, "internal", by=world.curator).pk)
    CachedReply.objects.create(profile=profile, key="0" * 32, reply={"status": "ok", "text": UNLABELLED})
    without_arguments = (
        "profiles:index profiles:add-local profiles:clearances api:profile-list api:clearance-list"
    )
    of_profile = """
        profiles:detail profiles:edit profiles:test profiles:empty-cache profiles:delete
        api:profile-detail api:profile-test api:profile-cache
    """
    return {
        **{name: [at()] for name in without_arguments.split()},
        **{name: [at(pk=profile.pk)] for name in of_profile.split()},
        "profiles:add-endpoint": [at(provider="ollama")],
        "profiles:withdraw": [clearance],
        "api:clearance-detail": [clearance],
    }
