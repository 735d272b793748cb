from django.db import models

from annotation.models.releases import Release
from evaluation.models.runs import Run
from slangq.inference.models import Profile


class Checkpoint(models.Model):
    """Where a trained profile came from. It outlives its study, so that a takedown can still reach it."""

    profile = models.OneToOneField(Profile, models.CASCADE, related_name="checkpoint")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="checkpoints")
    release = models.ForeignKey(Release, models.SET_NULL, null=True, related_name="+")
    rate = models.FloatField(null=True, help_text="Empty for the one that holds whichever rate is best.")
