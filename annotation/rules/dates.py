"""The month of a date, however a platform or a spreadsheet wrote it. Nothing finer is ever kept."""

import re
import unicodedata
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal

DateOrder = Literal["day-first", "month-first"]

YEAR = r"(?P<year>1[5-9]\d\d|20\d\d)"
MONTH_NAMES = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Only English names are read, and whole: "martes" and "mardi" are no March.
NAME_ENDS = r"(?:r?uary|ch|il|[ey]|ust|t|t?ember|ober)?(?![a-zé])"
FORMS = [
    re.compile(each, re.IGNORECASE)
    for each in (
        rf"{YEAR}(?:[-/.年년] ?(?P<month>\d\d?)(?!\d)|(?:年|\.0)?$)",
        rf"{YEAR}(?P<month>\d\d)(?:[0-3]\d)?(?:T|$)",
        rf"\d\d?\. ?(?P<month>\d\d?)\. ?{YEAR}\b",
        rf"(?P<month>\d\d?)[-/.]{YEAR}$",
        # "Wed Oct 10 20:19:24 +0000 2018", "10 October 2018"
        rf"(?=.*?\b(?P<name>{'|'.join(MONTH_NAMES)}){NAME_ENDS}).*(?<![\d+]){YEAR}(?!\d)",
    )
]
EITHER_ORDER = re.compile(rf"(\d\d?)[-/](\d\d?)[-/]{YEAR}\b")
EPOCH_TIME = re.compile(r"\d{9,19}(?:\.\d*)?")
SPREADSHEET_DAY, SPREADSHEET_EPOCH = re.compile(r"[3-5]\d{4}(?:\.\d+)?"), date(1899, 12, 30)
DAY = re.compile(r"(?<!\d)(\d{4}-\d\d)-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]{4,5})?)?(?!\d)")
CLOCK_TIME = re.compile(r"\d:\d\d(?!\d)")
DAY_IN_FIGURES = re.compile(rf"\d\d?[-/.]\d\d?[-/.]{YEAR}|\d{{4}}[/.年]\d\d?[/.月]\d\d?日?")
LONGEST_DATE = 60
YEAR_2100 = 4_102_444_800


def month_of(value: Any, order: DateOrder | None = None) -> str:
    """YYYY-MM, or YYYY where only the year is certain, or nothing."""
    if isinstance(value, date):
        return f"{value.year:04}-{value.month:02}"
    text = unicodedata.normalize("NFKC", str(value)[:LONGEST_DATE]).strip()
    if EPOCH_TIME.fullmatch(text):
        seconds = float(text)
        while seconds > YEAR_2100:  # milliseconds, microseconds or nanoseconds
            seconds /= 1000
        return month_of(datetime.fromtimestamp(seconds, UTC))
    if SPREADSHEET_DAY.fullmatch(text):
        return month_of(SPREADSHEET_EPOCH + timedelta(days=float(text)))
    if found := EITHER_ORDER.match(text):
        return as_month(found["year"], found[2 if order == "day-first" else 1] if order else None)
    for form in FORMS:
        if found := form.match(text):
            parts = found.groupdict()
            return as_month(
                found["year"],
                MONTH_NAMES.index(found["name"].lower()) + 1 if "name" in parts else found["month"],
            )
    return ""


def as_month(year: str, month: str | int | None) -> str:
    if month is None:
        return str(int(year))
    return f"{int(year)}-{int(month):02}" if 1 <= int(month) <= 12 else ""


def is_ambiguous(text: str) -> bool:
    """Even 31/01 is, as reading only such dates would count the late days of each month and no others."""
    return bool(EITHER_ORDER.match(text))


def without_time(text: str) -> str:
    """A text that is a day or a moment becomes its month, and so does an ISO date among other words."""
    text = DAY.sub(r"\1", text)
    is_date = len(text) <= LONGEST_DATE and (CLOCK_TIME.search(text) or DAY_IN_FIGURES.fullmatch(text))
    return (month_of(text) or text) if is_date else text
