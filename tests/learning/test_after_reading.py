"""A round that the sense model draws, opened while the model still has usages to read."""

import pytest

from annotation.labelling.rounds import upkeep
from annotation.labelling.rounds.operations import RoundOptions, start_round
from annotation.models.labelling import Round
from slangq.errors import InputError
from tests import factories


def open_likely(collection, curator, **options):
    asked = {"name": "Likely", "overlap": 1, "sample": {"pool": "likely", "size": 5}} | options
    return start_round(collection, RoundOptions.parse(asked), by=curator)


def test_it_waits_for_its_job_and_goes_with_it(collection, curator, pages):
    factories.usage(collection, "tea", "Spill the tea.")
    round = open_likely(collection, curator)
    assert (round.status, round.job.is_active) == (Round.Status.OPENING, True)
    assert "The sense model is reading" in pages(curator).get(round.get_absolute_url()).text
    with pytest.raises(InputError, match="still being opened"):
        open_likely(collection, curator)
    upkeep.delete_round(round, by=curator)
    assert list(collection.jobs.values_list("status", flat=True)) == ["cancelled"]


def test_a_bad_setting_is_refused_before_the_wait(collection, curator):
    factories.usage(collection, "tea", "Spill the tea.")
    with pytest.raises(InputError, match="needs practice items"):
        open_likely(collection, curator, qualifying_percent=80)
    assert (collection.rounds.count(), collection.jobs.count()) == (0, 0)


def test_with_no_sentences_the_remedy_is_to_mine(collection, curator):
    with pytest.raises(InputError, match="slangq lexicon mine-kept"):
        open_likely(collection, curator)
