from tests.leaks.world import at


def plant(world):
    return {name: [at()] for name in ["evaluation:index"]}
