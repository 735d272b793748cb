"""Models that run in this process. Nothing here imports Django."""

import os

# torch's threads spin while they wait for each other. With the site busy on the same cores, the default
# length of that spin doubles a run's time. It is read once, when torch is imported.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
# A large tensor is new memory each time, which the kernel hands over far sooner in huge pages.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
