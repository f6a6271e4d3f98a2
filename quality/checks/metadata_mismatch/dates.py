"""Holds a note's date against its paper's, allowing for placeholders and other versions."""

from datetime import date, timedelta

from warehouse.reader import Row

# arXiv announces a paper up to four days after it is submitted, and lists it under either day.
_ANNOUNCEMENT = timedelta(days=4)
_TIME_ZONES = timedelta(days=1)
_YEARS_UNTIL_A_CONFERENCE = 2


def month_of(arxiv: str | None) -> date | None:
    """An id starts with the month in which the paper was announced."""
    digits = (arxiv or "").rpartition("/")[2]
    if not (digits[:4].isdecimal() and "01" <= digits[2:4] <= "12"):
        return None
    return date(int(digits[:2]) + (1900 if digits >= "91" else 2000), int(digits[2:4]), 1)


def known_dates(paper: Row) -> list[date]:
    """Of its versions, the earliest first."""
    dates = {paper["published"], *map(date.fromisoformat, paper["version_dates"])}
    return sorted(dates - {None})


def agrees(noted: date, paper: Row) -> bool:
    """A day of 01 stands for its month, and 01-01 for its year."""
    dates, month = known_dates(paper), month_of(paper["arxiv"])
    if any(-_TIME_ZONES <= noted - it <= _ANNOUNCEMENT for it in dates):
        return True
    if noted.day > 1 and paper["published"]:
        return False
    return any(
        it.year == noted.year and (it.month == noted.month or noted == date(it.year, 1, 1))
        for it in filter(None, (*dates, month))
    )


def other_explanation(note: Row, paper: Row) -> str | None:
    """Why a date that is not arXiv's may still be right."""
    noted, first = note["published"], paper["published"]
    if note["doi"] or (note["url"] and "arxiv.org" not in note["url"].lower()):
        return "The note also cites the paper outside arXiv, and may have that date."
    if not first:
        return "Only the month of the paper's first version is known, from its id."
    if noted < first:
        is_older = any(
            str(it) in (paper["venue"] or "") for it in range(noted.year, first.year + 1)
        )
        return "The paper may have appeared elsewhere first." if is_older else None
    latest = known_dates(paper)[-1]
    if not paper["has_every_version"] and (noted < latest or paper["origin"] != "arxiv"):
        return "It may be the date of another version."
    return None


def may_be_a_conferences(year: int, first: date) -> bool:
    return -1 <= year - first.year <= _YEARS_UNTIL_A_CONFERENCE
