"""A module for each subject. Import from the module; this only makes Django see them all."""

from evaluation.models import pretraining, runs

__all__ = ["pretraining", "runs"]
