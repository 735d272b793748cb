from django.urls import path

from annotation.web.public import pages, restricted

RELEASE = "<slug:collection>/v<int:version>"

app_name = "public"
urlpatterns = [
    path("", pages.index, name="index"),
    path(f"{RELEASE}/", pages.release, name="release"),
    path(f"{RELEASE}/lexicon/", pages.lexicon, name="lexicon"),
    path(f"{RELEASE}/sentences/", pages.sentences, name="sentences"),
    path(f"{RELEASE}/charts/<slug:breakdown>.<slug:ending>", pages.chart, name="chart"),
    path(f"{RELEASE}/download/<slug:tier>.<slug:ending>", pages.download, name="download"),
    path(f"{RELEASE}/takedown/", pages.takedown, name="takedown"),
    path(f"{RELEASE}/access/", restricted.access, name="access"),
    path(f"{RELEASE}/restricted/", restricted.sentences, name="restricted"),
]
