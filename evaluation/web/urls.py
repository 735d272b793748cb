from django.urls import path
from django.views.generic import TemplateView

app_name = "evaluation"
urlpatterns = [
    path("c/<slug:collection>/evaluation/", TemplateView.as_view(template_name="base.html"), name="index")
]
