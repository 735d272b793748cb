"""Storing findings as candidates, and putting them in order."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from annotation.discovery.evidence import Use
from annotation.discovery.finding import Finding
from annotation.discovery.signs import SIGNS, Signs, score_of
from annotation.lexicon.spellings import spellings
from annotation.models.discovery import MIN_DOCUMENTS, UNDECIDED, CandidateSentence, CandidateTerm
from annotation.models.lexicon import Term
from annotation.models.sources import Import
from annotation.rules.logistic import fit_logistic
from annotation.rules.quoting import holds_any
from annotation.rules.text import term_key
from slangq.accounts.collections import lock_collection
from slangq.accounts.models import Collection
from slangq.db.bulk import as_json, batched, update_rows

Decision = CandidateTerm.Decision
Kind = CandidateTerm.Kind

DECISIONS_LEARNT_FROM = 400  # the latest
SPELLING_BUCKETS = 256
# The score at which a curator is taken to be as likely to accept as to reject, until they show otherwise.
EVEN_SCORE = 3.0
# How far the prior lets decisions move a sign's weight, a kind's and a spelling's.
SIGN_SCALE, KIND_SCALE, SPELLING_SCALE = 0.5, 1.5, 0.6


def known_spellings(collection: Collection) -> set[str]:
    """The keys of what is in the lexicon, or has been decided on."""
    decided = collection.candidates.exclude(decision__in=UNDECIDED).values_list("forms", flat=True)
    return {term_key(each) for forms in [*spellings(collection).values(), *decided] for each in forms}


def kind_of(signs: Signs) -> Kind:
    if "own_sense" in signs:
        return Kind.SENSE
    if "emoji" in signs:
        return Kind.EMOJI
    if "phrase" in signs:
        return Kind.PHRASE
    return Kind.ABBREVIATION if signs.get("abbreviation", 0) > 0.5 else Kind.WORD


def replace_findings(collection: Collection, findings: Sequence[Finding], imports: Sequence[int]) -> int:
    """In place of the candidates that nobody has decided on."""
    lock_collection(collection)
    undecided = collection.candidates.filter(decision__in=UNDECIDED)
    skipped = list(undecided.filter(decision=Decision.SKIPPED).values_list("key", flat=True))
    undecided.delete()
    added = add_findings(collection, findings, imports)
    collection.candidates.filter(key__in=skipped).update(decision=Decision.SKIPPED)
    return added


def add_findings(collection: Collection, findings: Sequence[Finding], imports: Sequence[int]) -> int:
    """How many more candidates there are. `imports` has each part's. Call it in a transaction."""
    lock_collection(collection)
    known, there = (
        known_spellings(collection),
        set(Import.objects.filter(pk__in=set(imports)).values_list("pk", flat=True)),
    )
    withdrawn = set(collection.withdrawals.values_list("fingerprint", flat=True))
    new: dict[str, tuple[Finding, list[Use]]] = {}
    for finding in findings:
        uses = [
            use
            for use in finding.sentences
            if imports[use.part] in there and not holds_any(use.text, withdrawn)
        ]
        # Some of its text may have been taken down since it was counted.
        left = (finding.authors or finding.documents) - (len(finding.sentences) - len(uses))
        if uses and left >= MIN_DOCUMENTS and known.isdisjoint(map(term_key, finding.forms)):
            new.setdefault(term_key(finding.term), (finding, uses))
    before = collection.candidates.count()
    collection.candidates.filter(key__in=new).delete()
    candidates = CandidateTerm.objects.bulk_create(
        (candidate_for(collection, finding) for finding, _ in new.values()), batch_size=500
    )
    CandidateSentence.objects.bulk_create(
        (
            CandidateSentence(
                candidate=candidate, given_by_id=imports[use.part], text=use.text, spans=use.spans
            )
            for candidate, (_, uses) in zip(candidates, new.values(), strict=True)
            for use in uses
        ),
        batch_size=1000,
    )
    return collection.candidates.count() - before


def revise_findings(
    collection: Collection, old: Sequence[Finding], new: Sequence[Finding], imports: Sequence[int]
) -> int:
    """How many more candidates there are. Those that stay keep their ids, as a curator may be sorting.

    One that has gone since `old` was stored, as in a takedown, does not come back.
    """
    lock_collection(collection)
    was, now = ({term_key(each.term): each for each in findings} for findings in (old, new))
    undecided = list(collection.candidates.filter(decision__in=UNDECIDED))
    staying = [each for each in undecided if each.key in was and each.key in now]
    for each in staying:
        each.signs = now[each.key].signs
    update_rows(CandidateTerm, ["signs"], [(as_json(each.signs), each.pk) for each in staying])
    going = [each.pk for each in undecided if each.key in was and each.key not in now]
    for batch in batched(going):
        collection.candidates.filter(pk__in=batch).delete()
    return add_findings(collection, [now[key] for key in now if key not in was], imports) - len(going)


def candidate_for(collection: Collection, finding: Finding) -> CandidateTerm:
    fields = {name: getattr(finding, name) for name in finding.__struct_fields__ if name != "sentences"}
    return CandidateTerm(
        collection=collection, key=term_key(finding.term), kind=kind_of(finding.signs), **fields
    )


def features_of(candidates: Sequence[CandidateTerm]) -> np.ndarray:
    """The signs, a constant, the kind, and the spelling, as slang has families: "arvo", "servo"."""
    places = {name: place for place, name in enumerate([*SIGNS, "", *(f"kind {each}" for each in Kind)])}
    rows = np.zeros((len(candidates), len(places) + SPELLING_BUCKETS))
    for row, each in zip(rows, candidates, strict=True):
        row[[places[name] for name in each.signs]] = [SIGN_SCALE * value for value in each.signs.values()]
        row[[places[""], places[f"kind {each.kind}"]]] = KIND_SCALE
        for part in {f"-{each.key[-1:]}", f"-{each.key[-2:]}", f"{each.key[:3]}-", *each.key.split()}:
            row[len(places) + crc32(part.encode()) % SPELLING_BUCKETS] = SPELLING_SCALE
    return rows


def ranked(candidates: QuerySet[CandidateTerm]) -> list[CandidateTerm]:
    """Of one collection's: those that wait for a decision, the likeliest first and the skipped last.

    A logistic regression on the decisions so far corrects the signs' weights.
    """
    in_lexicon = Term.objects.filter(collection=OuterRef("collection"), key=OuterRef("key"))
    waiting = list(candidates.filter(~Exists(in_lexicon), decision__in=UNDECIDED))
    decided = list(candidates.exclude(decision__in=UNDECIDED).order_by("-decided_at")[:DECISIONS_LEARNT_FROM])
    scores = np.array([score_of(each.signs) for each in waiting])
    if decided and waiting:
        is_slang = np.array([each.decision != Decision.REJECTED for each in decided], float)
        offsets = np.array([score_of(each.signs) - EVEN_SCORE for each in decided])
        scores += features_of(waiting) @ fit_logistic(features_of(decided), is_slang, offsets).weights
    order = sorted(zip(waiting, scores, strict=True), key=lambda pair: (skipped_at(pair[0]), -pair[1]))
    return [each for each, _ in order]


def skipped_at(candidate: CandidateTerm) -> float:
    """0 unless it is skipped. Skipping it again sends it to the back again."""
    if candidate.decision != Decision.SKIPPED:
        return 0
    return candidate.decided_at.timestamp() if candidate.decided_at else 1
