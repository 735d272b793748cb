from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property


class Tier(StrEnum):
    """How widely a text may be shown, loosest first. Whatever is made from a text inherits its tier."""

    PUBLIC = "public"
    RESTRICTED = "restricted"
    INTERNAL = "internal"

    @cached_property
    def strictness(self) -> int:
        return list(Tier).index(self)


TIER_CHOICES = [(tier.value, tier.value.capitalize()) for tier in Tier]


def strictest(tiers: Iterable[Tier]) -> Tier:
    return max(tiers, key=lambda tier: tier.strictness, default=Tier.PUBLIC)
