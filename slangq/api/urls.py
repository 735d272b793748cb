from django.urls import path

from slangq.api.reference import reference, schema_file

urlpatterns = [
    path("", reference, name="reference"),
    path("schema/", schema_file, name="schema"),
]
