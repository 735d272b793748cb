from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from annotation.access.log import LogFilter, log_csv
from slangq.accounts.models import Collection, Role
from slangq.web.downloads import attachment
from slangq.web.views import collection_view, paginate


@collection_view(Role.CURATOR)
def log(request: HttpRequest, collection: Collection) -> HttpResponseBase:
    entries = LogFilter(request.GET, collection.audit_entries.all())
    if request.GET.get("format") == "csv":
        return attachment(log_csv(entries.qs), f"{collection.slug}-log.csv")
    return render(request, "releases/log.html", {"form": entries.form, "page": paginate(request, entries.qs)})
