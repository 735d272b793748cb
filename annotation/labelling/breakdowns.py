"""Agreement by round, term, category, source and annotator, and the rating matrix."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from annotation.labelling.agreement import Study, pair_of
from annotation.models.corpus import Usage
from annotation.models.lexicon import Sense, Tag
from annotation.rules.agreement import Agreement, measure, measure_pair
from annotation.rules.ratings import Numbers
from slangq.errors import InputError
from slangq.tables import csv_chunks

GROUPINGS = ("round", "term", "category", "source")
BREAKDOWNS = (*GROUPINGS, "annotator", "pair", "crowd", "disputed")
# Nobody is pointed out on less evidence than this many labels.
ENOUGH_LABELS = 20
FAR_BELOW = 0.1
IMPLAUSIBLE_SECONDS = 1.5


class Groups(Sequence[tuple[str, Agreement]]):
    """Measures a group when it is asked for, so that a page of them costs no more than a page."""

    def __init__(self, study: Study, question: str, by: str) -> None:
        self.study, self.question, self.by = study, question, by
        self.categories = study.scale(question).categories
        if by == "round":
            self.members: list[tuple[str, Any]] = [(each.name, each) for each in study.rounds]
        else:
            items, self.counts = study.ratings(question).counts()
            found = rows_by_group(study, items, by).items()
            self.members = sorted(found, key=lambda pair: (-len(pair[1]), pair[0]))

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        name, member = self.members[index]
        if self.by != "round":
            return name, measure(self.counts[member], self.categories)
        is_of_its_kind = self.study.is_crowd == (member.kind == member.Kind.CROWD)
        return name, self.study.overall(self.question, (self.study.round == member.pk) & is_of_its_kind)


def rows_by_group(study: Study, items: Numbers, by: str) -> dict[str, list[int]]:
    """For each group, the positions in `items` of its usages."""
    if not study.is_about_usages:
        raise InputError("Only labels of sentences can be broken down by term, category or source.")
    names: dict[int, set[str]] = defaultdict(set)
    named: Iterable[tuple[int, str]]
    if by == "category":
        tagged = Sense.objects.slang().filter(term__collection=study.collection, tags__kind=Tag.Kind.CATEGORY)
        named = tagged.values_list("term", "tags__name")
    elif by == "term":
        named = study.collection.terms.values_list("pk", "headword")
    else:
        named = study.collection.sources.values_list("pk", "name")
    for pk, name in named:
        names[pk].add(name)
    usages = Usage.objects.filter(pk__in=study.votes.values("item__usage"))
    owner = dict(usages.values_list("pk", "source" if by == "source" else "term"))
    rows = defaultdict(list)
    for position, item in enumerate(items.tolist()):
        for name in names[owner.get(item, 0)]:
            rows[name].append(position)
    return rows


@dataclass
class Person:
    name: str
    nature: str
    labels: int
    shared: int
    agrees: float | None  # the mean share of an item's other raters who gave the same answer
    against_majority: Agreement
    median_seconds: float | None
    is_far: bool = False

    @property
    def is_fast(self) -> bool:
        return (
            self.labels >= ENOUGH_LABELS
            and (self.median_seconds or IMPLAUSIBLE_SECONDS) < IMPLAUSIBLE_SECONDS
        )


def people(study: Study, question: str) -> list[Person]:
    """Each expert against the others, by name: this is no ranking."""
    ratings = study.ratings(question)
    others, size = ratings.of_the_others(), len(ratings.categories)
    company = others.sum(axis=1)
    agreeing = others[np.arange(len(others)), ratings.answer] / np.maximum(company, 1)
    has_majority, cell = (
        2 * others.max(axis=1, initial=0) > company,
        ratings.answer * size + others.argmax(axis=1),
    )
    found, margins, seconds = [], [], study.median_seconds()
    for rater in np.unique(ratings.rater).tolist():
        own, annotator = ratings.rater == rater, study.annotators[rater]
        shares = agreeing[own & (company > 0)]
        table = np.bincount(cell[own & has_majority], minlength=size**2).reshape(size, size)
        found.append(
            Person(
                annotator.name,
                annotator.nature,
                labels=int(own.sum()),
                shared=len(shares),
                agrees=float(shares.mean()) if len(shares) else None,
                against_majority=measure_pair(table, ratings.categories),
                median_seconds=seconds.get(rater),
            )
        )
        margins.append(2 * shares.std() / len(shares) ** 0.5 if len(shares) else 0)
    for person, margin in zip(found, margins, strict=True):
        rest = [each.agrees or 0 for each in found if each is not person and each.shared >= ENOUGH_LABELS]
        if person.shared >= ENOUGH_LABELS and len(rest) >= 2:
            person.is_far = bool((person.agrees or 0) + margin < np.median(rest) - FAR_BELOW)
    return sorted(found, key=lambda person: person.name.casefold())


def report(study: Study, by: str = "", question: str = "") -> dict[str, Any]:
    """Every figure for each question, as the API and the command give them."""
    found = {}
    for name in [question] if question else study.scales:
        figures = asdict(study.overall(name)) | {"raters": len(np.unique(study.ratings(name).rater))}
        if by in GROUPINGS:
            figures[f"by_{by}"] = [{"name": group, **asdict(each)} for group, each in Groups(study, name, by)]
        elif by == "annotator":
            figures["by_annotator"] = [
                asdict(each) | {"is_fast": each.is_fast} for each in people(study, name)
            ]
        elif by == "pair":
            figures["by_pair"] = [asdict(pair_of(*each)) for each in study.confusions(name)]
        elif by == "crowd":
            crowd = study.crowd(name)
            volunteers = [{"name": volunteer, **asdict(each)} for volunteer, each in crowd.volunteers]
            figures |= {"by_crowd": volunteers, "crowd_ac1": {"mean": crowd.mean_ac1, "sd": crowd.sd_ac1}}
        elif by == "disputed":
            figures["by_disputed"] = study.ratings(name).most_disputed().tolist()
        found[name] = figures
    return found


def matrix_csv(study: Study, question: str) -> Iterator[bytes]:
    """A row an item and a column an expert, as `slangq agreement --file` and statistics packages read it."""
    ratings = study.ratings(question)
    names = {rater: study.annotators[rater].name for rater in np.unique(ratings.rater).tolist()}
    rows: dict[int, dict[str, Any]] = {}
    for item, rater, answer in zip(
        ratings.item.tolist(), ratings.rater.tolist(), ratings.answer.tolist(), strict=True
    ):
        rows.setdefault(item, {"item": item})[names[rater]] = ratings.categories[answer]
    return csv_chunks(["item", *sorted(names.values())], rows.values())
