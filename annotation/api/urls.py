from django.urls import include, path

urlpatterns = [
    path("", include("annotation.api.lexicon")),
    path("", include("annotation.api.corpus")),
]
