"""How many usages there are for each year, month, community or value of a kept column."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, QuerySet, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Left

from annotation.models.corpus import ON_SHORT_LIST, Usage
from slangq.errors import InputError

BUILT_IN: dict[str, Any] = {
    "year": Left("sentence__month", 4),
    "month": F("sentence__month"),
    "community": F("sentence__community"),
    "source": F("source__name"),
}


@dataclass(frozen=True)
class UsageGroup:
    value: str | None
    usages: int
    short_list: int


@dataclass(frozen=True)
class Breakdown:
    by: str
    groups: list[UsageGroup]


def kept_column(name: str) -> Any:
    """Of a usage's sentence. The cast makes it compare as text, and not as JSON."""
    return Cast(KeyTextTransform(name, "sentence__columns"), TextField())


def breakdown(usages: QuerySet[Usage], by: str) -> Breakdown:
    """Dates in their order, and all else with the largest group first."""
    usages = usages.prefetch_related(None).annotate(value=BUILT_IN.get(by) or kept_column(by))
    if by not in BUILT_IN and not usages.filter(value__isnull=False).exists():
        raise InputError(
            f"No usage has a column “{by}”. Choose {', '.join(BUILT_IN)}, or a column that mining kept."
        )
    on_short_list = Count("pk", filter=ON_SHORT_LIST)
    rows = usages.order_by().values_list("value").annotate(usages=Count("pk"), short_list=on_short_list)
    groups = [UsageGroup(value or None, *counts) for value, *counts in rows]
    is_date = by in ("year", "month")
    groups.sort(key=lambda each: (not each.value, 0 if is_date else -each.usages, each.value or ""))
    return Breakdown(by, groups)
