"""Classifiers that the audits offer by name."""

DETOXIFY = "unitary/toxic-bert"
TOXIGEN_ROBERTA = "tomh/toxigen_roberta"
TOXIGEN_HATEBERT = "tomh/toxigen_hatebert"
DOLMA = "allenai/dolma-jigsaw-fasttext-bigrams-hatespeech"
TOXICITY_PRESETS = (DETOXIFY, TOXIGEN_ROBERTA, TOXIGEN_HATEBERT, DOLMA)
DCLM = "mlfoundations/fasttext-oh-eli5"
