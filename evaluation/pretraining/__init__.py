"""Continued pretraining: the checkpoints that a study makes, and the step that trains them."""
