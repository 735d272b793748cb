from django.urls import path

from slangq.jobs import web

app_name = "jobs"
urlpatterns = [
    path("", web.index, name="index"),
    path("<int:pk>/", web.detail, name="detail"),
    path("<int:pk>/status/", web.status, name="status"),
    path("<int:pk>/cancel/", web.cancel, name="cancel"),
    path("<int:pk>/resume/", web.resume, name="resume"),
]
