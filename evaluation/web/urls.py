from django.urls import include, path

from evaluation.web import launching, leaderboards, reports, review, runs, studies

TABLE = "tables/<int:index>.<slug:ending>"

in_collection = [
    path("", launching.index, name="index"),
    path("new/", launching.choose, name="choose"),
    path("new/<slug:name>/", launching.launch, name="launch"),
    path("new/<slug:name>/forecast/", launching.forecast, name="forecast"),
    path("reports/", reports.index, name="reports"),
    path("reports/<int:pk>/", reports.detail, name="report"),
    path("reports/<int:pk>.<slug:ending>", reports.detail, name="report-file"),
    path("leaderboard/", leaderboards.detail, name="newest-leaderboard"),
    path("leaderboard/<int:version>/", leaderboards.detail, name="leaderboard"),
    path(f"leaderboard/<int:version>/{TABLE}", leaderboards.table, name="leaderboard-table"),
    path("leaderboard/<int:version>/publish/", leaderboards.publish, {"is_public": True}, name="publish"),
    path(
        "leaderboard/<int:version>/unpublish/", leaderboards.publish, {"is_public": False}, name="unpublish"
    ),
]
of_study = [
    path("", studies.detail, name="study"),
    path(TABLE, studies.table, name="study-table"),
    path("retry/", studies.retry, name="retry"),
    path("rescore/", studies.rescore, name="rescore-study"),
    path("cap/", studies.cap, name="cap"),
    path("check/", studies.check, name="check"),
    path("review/", review.review, name="review"),
    path(f"review/{TABLE}", review.table, name="review-table"),
    path("delete/", studies.delete, name="delete"),
]
of_run = [
    path("", runs.detail, name="run"),
    path(TABLE, runs.table, name="run-table"),
    path("samples/", runs.browse, name="samples"),
    path("samples.<slug:ending>", runs.export, name="export"),
    path("rescore/", runs.rescore, name="rescore"),
    path("compare/", runs.choose_other, name="choose-other"),
    path("compare/<int:other>/", runs.compare, name="compare"),
    path(f"compare/<int:other>/{TABLE}", runs.comparison_table, name="comparison-table"),
]

app_name = "evaluation"
# A study can span collections, or have none, so it and its runs have addresses of their own.
urlpatterns = [
    path("c/<slug:collection>/evaluation/", include(in_collection)),
    path("studies/<int:pk>/", include(of_study)),
    path("runs/<int:pk>/", include(of_run)),
]
