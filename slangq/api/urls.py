from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView

from slangq.api.reference import reference

urlpatterns = [
    path("", reference, name="reference"),
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
]
