from rest_framework.routers import SimpleRouter

from annotation.api.releases import access, curating, published
from slangq.api.views import IN_COLLECTION

router = SimpleRouter(use_regex_path=False)
router.register(f"{IN_COLLECTION}/releases", curating.ReleaseViewSet, "release")
router.register(f"{IN_COLLECTION}/takedowns", curating.TakedownViewSet, "takedown")
router.register(f"{IN_COLLECTION}/takedown-requests", curating.TakedownRequestViewSet, "takedown-request")
router.register(f"{IN_COLLECTION}/log", access.LogViewSet, "log")
router.register("data", published.CatalogueViewSet, "catalogue")
router.register("data/<slug:collection>", published.DataViewSet, "data")
router.register("access-requests", access.AccessRequestViewSet, "access-request")
urlpatterns = router.urls
