"""The forms in which a term was found, and ruling out those that are another word."""

from collections import Counter
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from pydantic import Field

from annotation.corpus.undoing import delete_usages
from annotation.lexicon import history
from annotation.lexicon.entries import LONGEST_TERM
from annotation.models.corpus import Usage
from annotation.models.labelling import Item, Verdict
from annotation.models.lexicon import Term
from annotation.models.releases import ReleaseItem
from annotation.rules.text import key_of
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import User
from slangq.db.bulk import as_json, batched, update_rows
from slangq.errors import InputError
from slangq.operations.options import Options

USAGES_COUNTED = 20_000


@dataclass(frozen=True)
class FormCount:
    form: str
    count: int
    is_listed: bool  # as the headword or a variant
    is_ruled_out: bool


@dataclass(frozen=True)
class TermForms:
    counts: list[FormCount]
    ruled_out: list[str]
    usages_counted: int
    is_complete: bool


@dataclass(frozen=True)
class Judged:
    deleted: int
    kept: int  # in a round or a release, or with labels


class FormOptions(Options):
    rule_out: list[str] = Field([], description="A form that is not the term. Its unused usages are deleted.")
    allow: list[str] = Field([], description="A form that was ruled out, to be found again by later mining.")


def listed_spellings(term: Term) -> set[str]:
    return {term.key, *map(key_of, term.variants)}


def count_forms(term: Term) -> TermForms:
    """For curators, as it reads internal text. The commonest form comes first."""
    rows = list(term.usages.values_list("sentence__text", "spans")[: USAGES_COUNTED + 1])
    counted, listed = rows[:USAGES_COUNTED], listed_spellings(term)
    forms = Counter(key_of(text[start:end]) for text, spans in counted for start, end in spans)
    counts = [
        FormCount(form, count, form in listed, form in term.ruled_out)
        for form, count in sorted(forms.items(), key=lambda pair: (-pair[1], pair[0]))
    ]
    return TermForms(counts, term.ruled_out, len(counted), len(counted) == len(rows))


@transaction.atomic
def judge_forms(term: Term, options: FormOptions, *, by: User) -> Judged:
    lock_collection(term.collection)
    term.refresh_from_db()
    out, allowed = set(map(key_of, options.rule_out)), set(map(key_of, options.allow))
    if not (out or allowed) or not all(0 < len(form) <= 2 * LONGEST_TERM for form in out):
        raise InputError(f"Name a form of 1 to {2 * LONGEST_TERM} characters to rule out or to allow.")
    if listed := out & listed_spellings(term):
        raise InputError(f"“{min(listed)}” is the term’s headword or a variant. Edit the term instead.")
    if unknown := allowed.difference(term.ruled_out):
        raise InputError(f"“{min(unknown)}” is not ruled out.")
    old, term.ruled_out = term.ruled_out, sorted({*term.ruled_out, *out} - allowed)
    if term.ruled_out != old:
        term.forms_changed_at = timezone.now()
    term.save(update_fields=["ruled_out", "forms_changed_at"])
    history.record_differences(term, "", {"ruled-out forms": old}, {"ruled-out forms": term.ruled_out}, by=by)
    return remove_forms(term, out - allowed)


def remove_forms(term: Term, forms: set[str]) -> Judged:
    """What people have seen in a round, or have been given in a release, stays as it was."""
    is_in_use = (
        Q(Exists(Item.objects.filter(usage=OuterRef("pk"))))
        | Q(Exists(Verdict.objects.filter(usage=OuterRef("pk"))))
        | Q(Exists(ReleaseItem.objects.filter(sentence=OuterRef("sentence"))))
    )
    rows = term.usages.annotate(is_in_use=is_in_use).values_list("pk", "sentence__text", "spans", "is_in_use")
    going, trimmed, kept = [], [], 0
    for pk, text, spans, in_use in rows.iterator() if forms else []:
        left = [[start, end] for start, end in spans if key_of(text[start:end]) not in forms]
        if left == spans:
            continue
        if in_use:
            kept += 1
        elif left:
            trimmed.append((as_json(left), pk))
        else:
            going.append(pk)
    update_rows(Usage, ["spans"], trimmed)
    for batch in batched(going):
        delete_usages(batch)
    return Judged(len(going), kept)
