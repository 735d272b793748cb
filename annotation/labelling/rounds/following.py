"""Rounds that draw a few items at a time, so that each draw uses what the last ones taught."""

from django.core.cache import cache
from django.db import transaction

from annotation.labelling.learning.training import state_of
from annotation.labelling.queue import slots
from annotation.labelling.queue.dealing import BATCH_SIZE
from annotation.labelling.rounds import filling, sampling
from annotation.models.labelling import Purpose, Round
from slangq.accounts.collections import lock_collection

MIN_STEP = 10  # so that the random share of a step is at least one item
# With no new label, a round that has met its goal or emptied its pool repeats the slow draw only this often.
RETRY_SECONDS = 300


def top_up(round: Round) -> int:
    """Keep a stock of items that nobody has been dealt, until the budget or the goal is reached."""
    sample, collection = sampling.Sampling.stored(round.sample), round.collection
    stock = round.items.filter(purpose=Purpose.WORK, assignments=None).count()
    wanted = sampling.FIRST_STEP + BATCH_SIZE * round.participants.count() - stock
    step = min(wanted, (sample.size or sampling.MAX_PICKED) - round.size)
    if wanted < MIN_STEP or step < 1:
        return 0
    in_vain = f"drew-nothing:{round.pk}:{state_of(collection)}"
    if cache.get(in_vain):
        return 0
    before = sampling.draws_so_far(collection)
    picks = sampling.picks_for(
        collection, sample.model_copy(update={"size": step, "seed": sample.seed + round.size}), round
    )
    if not picks:
        cache.set(in_vain, True, RETRY_SECONDS)
        return 0
    with transaction.atomic():
        lock_collection(collection)
        slots.lock_round(round)
        # Whoever drew meanwhile may have drawn the same. The next turn draws afresh.
        is_as_it_was = Round.objects.filter(pk=round.pk, size=round.size, status=Round.Status.OPEN).exists()
        if not is_as_it_was or sampling.draws_so_far(collection) != before:
            return 0
        usages = filling.still_there(round, list(picks))
        filling.add_items(round, usages)
        filling.record_picks(round, picks)
        round.size += len(usages)
        round.save(update_fields=["size"])
    return len(usages)
