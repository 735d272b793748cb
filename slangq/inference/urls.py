from django.urls import path

from slangq.inference import web

app_name = "profiles"
urlpatterns = [
    path("models/", web.index, name="index"),
    path("models/add/", web.add, name="add-local"),
    path("models/add/<slug:provider>/", web.add, name="add-endpoint"),
    path("models/<int:pk>/", web.detail, name="detail"),
    path("models/<int:pk>/edit/", web.edit, name="edit"),
    path("models/<int:pk>/test/", web.test, name="test"),
    path("models/<int:pk>/empty-cache/", web.empty_cache, name="empty-cache"),
    path("models/<int:pk>/delete/", web.delete, name="delete"),
    path("c/<slug:collection>/models/", web.collection_clearances, name="clearances"),
    path("c/<slug:collection>/clearances/<int:pk>/withdraw/", web.withdraw, name="withdraw"),
]
