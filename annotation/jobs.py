"""Importing a stage's jobs registers them."""

from annotation.corpus import jobs as corpus
from annotation.labelling import label_import
from annotation.lexicon import jobs as lexicon
from annotation.releases import adoption, building

__all__ = ["adoption", "building", "corpus", "label_import", "lexicon"]
