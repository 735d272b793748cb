"""Importing a stage's jobs registers them."""

from annotation.corpus import jobs as corpus
from annotation.lexicon import jobs as lexicon

__all__ = ["corpus", "lexicon"]
