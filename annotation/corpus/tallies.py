"""What mining met in each file, stored or not: the top of the funnel."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from annotation.corpus.summaries import FileSummary, MonthTally
from annotation.models.corpus import MinedFile, MonthCount, TermCount, TermMonthCount
from annotation.models.sources import Import
from slangq.db.bulk import insert_rows


def record_file(given_by: Import, summary: FileSummary, terms: dict[str, int]) -> None:
    """Mining a file or a subreddit again replaces its counts. The whole file's include each subreddit's."""
    earlier = MinedFile.objects.filter(source=given_by.source_id, key=summary.key)
    if "" not in summary.tallies and earlier.filter(subreddit="").exists():
        return
    (earlier if "" in summary.tallies else earlier.filter(subreddit__in=summary.tallies)).delete()
    for subreddit, tally in summary.tallies.items():
        mined = given_by.mined_files.create(
            source_id=given_by.source_id,
            key=summary.key,
            subreddit=subreddit,
            newest_term=summary.sought.newest_term,
            sought_at=summary.sought.at,
            documents=summary.documents,
            left_out=summary.documents - tally.kept if subreddit else sum(summary.left_out.values()),
        )
        rows = [
            (terms[term], found, tally.wrong_length.get(term, 0))
            for term, found in tally.found.items()
            if term in terms
        ]
        insert_rows(TermCount, ["term", "found", "wrong_length"], rows, mined_file=mined)
        record_months(mined, tally.months, terms)


def record_months(mined: MinedFile, months: dict[str, MonthTally], terms: dict[str, int]) -> None:
    totals = [(month, each.documents, each.words) for month, each in months.items()]
    insert_rows(MonthCount, ["month", "documents", "words"], totals, mined_file=mined)
    rows = [
        (pk, terms[term], count, months[month].pairs.get(term, 0))
        for month, pk in mined.month_counts.values_list("month", "pk")
        for term, count in months[month].occurrences.items()
        if term in terms
    ]
    insert_rows(TermMonthCount, ["month_count", "term", "occurrences", "pairs"], rows)


def documents_by_source(files: Iterable[MinedFile]) -> dict[int, tuple[int, int]]:
    """The documents read and kept. A file counts once, however many of its subreddits were mined."""
    read: dict[int, dict[int, int]] = defaultdict(dict)
    kept: Counter[int] = Counter()
    for each in files:
        read[each.source_id][each.key] = each.documents
        kept[each.source_id] += each.documents - each.left_out
    return {source: (sum(documents.values()), kept[source]) for source, documents in read.items()}
