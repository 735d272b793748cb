"""A backup may be older than a takedown, a "harmful" verdict or the withdrawal of a release."""

from functools import partial

from django.db import transaction

from annotation.discovery import forgetting
from annotation.labelling.rounds.crowd import protect_volunteers
from annotation.models.corpus import Withdrawal
from annotation.models.lexicon import Example
from annotation.models.releases import Release, ReleaseItem
from annotation.releases import holds, kept_downloads, ledger, prose, surroundings
from annotation.releases.freezing import revise
from annotation.releases.publishing import WithdrawalOptions, withdraw
from annotation.releases.takedowns import delete_texts, search_kept_text
from annotation.rules.gate import Reason
from annotation.rules.quoting import holds_any
from slangq.accounts.credentials import command_line_user
from slangq.accounts.models import Collection
from slangq.backup.carried_over import CarriedOver
from slangq.db.bulk import BATCH
from slangq.jobs.tidying import tidy_after_takedown


def repeat_takedowns(noted: ledger.Ledger) -> int:
    kept_downloads.discard(None)
    count, has_missed_any = 0, False
    for collection in Collection.objects.all():
        known = set(collection.withdrawals.values_list("fingerprint", flat=True))
        listed = noted["sentences"].get(ledger.name_of(collection), {})
        if since := {
            int(mark): was_harmful for mark, was_harmful in listed.items() if int(mark) not in known
        }:
            count, has_missed_any = count + take_down_again(collection, since), True
    if has_missed_any:
        tidy_after_takedown(lambda file: True)  # the sentences' words are no longer known
    return count


def take_down_again(collection: Collection, was_harmful: dict[int, bool]) -> int:
    """Only fingerprints are known, so all the text is read to find them, before anything is locked."""
    marks = set(was_harmful)
    is_taken_down = partial(holds_any, fingerprints=marks)
    texts = {
        text
        for rows in (collection.sentences.all(), Example.objects.filter(source__collection=collection))
        for text in rows.values_list("text", flat=True).iterator(BATCH)
        if is_taken_down(text)
    }
    kept_text = search_kept_text(collection, texts) if texts else None
    quoted_in = prose.find(collection, texts)
    clear_parts = forgetting.parts_without(is_taken_down)
    with transaction.atomic():
        Withdrawal.objects.bulk_create(
            Withdrawal(collection=collection, fingerprint=mark, was_harmful=was_harmful[mark])
            for mark in marks
        )
        if kept_text:
            delete_texts(collection, sorted(texts), kept_text, quoted_in, command_line_user(), None)
        kept = forgetting.forget(collection, is_taken_down, clear_parts)
        changed = surroundings.clear_fingerprints(collection, marks)
        for release in changed | prose.cut_fingerprints(collection, marks):
            revise(release)
    return len(texts) or kept


def judged_harmful() -> list[int]:
    withdrawn = ReleaseItem.objects.filter(hold=Reason.HARMFUL)
    return list(set(withdrawn.values_list("sentence__fingerprint", flat=True)))


@transaction.atomic
def hold_harmful(fingerprints: list[int]) -> int:
    """The verdict itself is not in the backup, so the sentence is held as if it had been judged elsewhere."""
    released = {item.fingerprint for item in holds.copies_in_releases(fingerprints) if not item.hold}
    Withdrawal.objects.bulk_create(Withdrawal(fingerprint=each, was_harmful=True) for each in released)
    holds.reconsider(released)
    protect_volunteers(released)
    return len(released)


def repeat_withdrawals(noted: ledger.Ledger) -> int:
    releases = [each for each in Release.objects.published() if ledger.name_of(each) in noted["releases"]]
    for release in releases:
        reason = noted["releases"][ledger.name_of(release)]
        withdraw(release, WithdrawalOptions(reason=reason), by=command_line_user())
    return len(releases)


CARRIED_OVER = [
    CarriedOver("taken_down_again", ledger.bring_up_to_date, repeat_takedowns),
    CarriedOver("held_as_harmful", judged_harmful, hold_harmful),
    CarriedOver("releases_withdrawn_again", ledger.bring_up_to_date, repeat_withdrawals),
]
