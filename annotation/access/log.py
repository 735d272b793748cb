"""The audit log, as curators filter and export it."""

from collections.abc import Iterator

import django_filters
from django.db.models import QuerySet

from slangq.accounts.models import AuditEntry
from slangq.tables import csv_chunks
from slangq.web.forms import DateInput

COLUMNS = ("at", "actor", "action", "subject", "detail")
TOPICS = {
    "restricted": "Restricted text",
    "access": "Requests and grants",
    "role": "Roles",
    "invitation": "Invitations",
    "clearance": "Clearances of models",
    "release": "Releases",
    "sentence": "Takedowns",
    "usage": "Adjudications",
}


class LogFilter(django_filters.FilterSet):
    action = django_filters.ChoiceFilter(
        lookup_expr="startswith", choices=list(TOPICS.items()), label="About", empty_label="Everything"
    )
    actor = django_filters.CharFilter(lookup_expr="iexact", label="By")
    since = django_filters.DateFilter("at", "date__gte", label="From", widget=DateInput())
    until = django_filters.DateFilter("at", "date__lte", label="To", widget=DateInput())

    class Meta:
        model = AuditEntry
        fields: list[str] = []


def log_csv(entries: QuerySet[AuditEntry]) -> Iterator[bytes]:
    rows = entries.values(*COLUMNS).iterator()
    return csv_chunks(COLUMNS, (row | {"at": row["at"].isoformat(timespec="seconds")} for row in rows))
