from django import template

from annotation.models.releases import Release
from evaluation.results import leaderboards
from evaluation.results.layout import Layout, lay_out

register = template.Library()


@register.simple_tag
def public_leaderboard(release: Release) -> list[Layout]:
    """For the release's public page, which belongs to a layer that cannot import this one."""
    return [lay_out(table) for table in leaderboards.public_leaderboard(release)]
