from django.contrib import admin
from django.urls import include, path

from slangq.web.health import health

admin.autodiscover()

handler400 = "slangq.web.errors.bad_request"
handler500 = "slangq.web.errors.server_error"

api = [
    path("", include("slangq.api.urls")),
    path("", include("slangq.accounts.api")),
    path("", include("slangq.jobs.api")),
    path("", include("slangq.inference.api")),
    path("", include("annotation.api.urls")),
    path("", include("evaluation.api.urls")),
]

urlpatterns = [
    path("", include("annotation.web.urls")),
    path("", include("evaluation.web.urls")),
    path("", include("slangq.accounts.urls")),
    path("jobs/", include("slangq.jobs.urls")),
    path("", include("slangq.inference.urls")),
    path("api/v1/", include((api, "api"))),
    path("admin/", admin.site.urls),
    path("health/", health, name="health"),
]
