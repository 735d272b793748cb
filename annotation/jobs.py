"""Importing a stage's jobs registers them."""

# ruff: noqa: F401
from annotation.corpus import duplicates, prefilter, scenarios, statistics
from annotation.corpus import jobs as mining
from annotation.labelling import label_import
from annotation.lexicon import alternatives, deleting, merging
from annotation.lexicon import jobs as importing
from annotation.releases import adoption, building
