from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from slangq.jobs.models import Queue
from slangq.jobs.workers import live_workers


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    """200 while pages can be served. Missing workers delay jobs, so they are reported and no more."""
    try:
        workers = {queue: live_workers(queue) for queue in Queue.values}
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse({"database": True, "workers": workers})
