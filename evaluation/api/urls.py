from django.urls import path
from rest_framework.routers import SimpleRouter

from evaluation.api import reports, review, runs, studies
from slangq.api.views import IN_COLLECTION

router = SimpleRouter(use_regex_path=False)
router.register(f"{IN_COLLECTION}/studies", studies.CollectionStudyViewSet, "collection-study")
router.register(f"{IN_COLLECTION}/leaderboards", runs.LeaderboardViewSet, "leaderboard")
router.register("studies", studies.StudyViewSet, "study")
router.register("reviews", review.ReviewViewSet, "review")
router.register("runs", runs.RunViewSet, "run")
router.register("reports", reports.ReportViewSet, "report")
urlpatterns = [path("tasks/", studies.CatalogueView.as_view(), name="tasks"), *router.urls]
