from django.db import models
from django.utils import timezone

from annotation.models.releases import Release
from slangq.accounts.models import User


class AccessRequestQuerySet(models.QuerySet["AccessRequest"]):
    def in_force(self) -> "AccessRequestQuerySet":
        return self.filter(granted_until__gte=timezone.localdate(), applicant__is_active=True)


class AccessRequest(models.Model):
    """One person's request for one release's restricted part, and the grant that came of it."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="access_requests")
    applicant = models.ForeignKey(User, models.CASCADE, related_name="access_requests")
    granted_until = models.DateField(null=True, help_text="The last day of access. Revoking clears it.")

    objects = AccessRequestQuerySet.as_manager()
