"""A note's title, arXiv id or date is not its paper's. One finding is one field of one note."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from quality.causes import NO_PAPER, Cause
from quality.checks.base import Check, Flagged, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.checks.metadata_mismatch import dates
from quality.checks.metadata_mismatch.titles import Likeness, likeness, to_write
from quality.wording import joined
from warehouse.reader import Reader, Row

Titles = Mapping[str, Sequence[Row]]
"""By the file that gives them."""

# A note's `title` comes first, and so does the one that a paper file gives.
_TITLES = """
    from internal.titles where source_id in (select unnest(?::varchar[]))
    order by role = 'other', role, title
"""
# Findings of these kinds may only show how a record is kept.
_HABITS = {"reworded": "words titles in its own way", "date": "dates papers in another way"}
_FEWEST_FOR_A_HABIT = 3
_NO_ARXIV_ID = Cause(
    "A paper does not print an arXiv id, so its note's id could not be confirmed.",
    "Add the paper from arXiv: `remeasure add ID`.",
    priority="low",
)
_ID_UNCONFIRMED = Cause(
    "No title shows that a note's arXiv id is that of the paper that it means.",
    "Give the note the paper's full `title`.",
)
_NO_TITLE = Cause(
    "A note or its paper file gives no title, so the two could not be compared.",
    "Give each its `title`, as the paper prints it.",
)
_NOT_INDEPENDENT = Cause(
    "A paper file's title or date may have been copied from the note, so it cannot confirm the "
    "note.",
    "Add the paper itself, with `remeasure add ID` or as the paper file's `source`.",
)
_ONLY_A_HEADING = Cause(
    "A note has no `title`, and its heading may be in its own words.",
    "Give the note the paper's `title` in its front matter.",
)
_SOURCE_DIFFERS = Cause(
    "A note and its paper file have one title, but the paper's source prints another.",
    "Check that `source` is the right paper and version. If it is, correct both titles.",
)
_SHORT_TITLE = Cause(
    "A note's title is a short name, which the paper's title lacks.",
    "Give the note the paper's full `title`.",
    priority="low",
)
_NO_DATE = Cause(
    "A paper's date is not known, so its note's could not be confirmed.",
    "Give the paper file its `published` date.",
)
_CONFERENCE_YEAR = Cause(
    "A note's year is not arXiv's, but may be that of a conference.",
    remedy=None,
)


def run(reader: Reader) -> list[Result]:
    papers = reader.grouped("file", read_sql(__file__, "papers"))
    files = [*papers, *(it["paper_file"] for own in papers.values() for it in own)]
    titles = reader.grouped("source_id", _TITLES, files)
    results = [
        result
        for note in reader.rows(read_sql(__file__, "notes"), list(papers))
        for result in judge(note, papers.get(note["source_id"], []), titles)
    ]
    return list(_allowing_for_habits(results))


def judge(note: Row, papers: Sequence[Row], titles: Titles) -> Iterator[Result]:
    own = [it for it in papers if not it["is_another_paper"]]
    if wrong_id := _wrong_id(note, papers, own):
        yield wrong_id
        # The paper that the id leads to says nothing of the note's title and date.
        own = [it for it in own if it["rank"] > 5]
    elif not own:
        yield Skipped(Subject(note["document"], document=note["document"]), NO_PAPER)
    own = [it for it in own if wrong_id or not it["arxiv_differs"]]
    if not own:
        return
    title = _title(note, own, titles)
    yield title
    if note["arxiv_id"] and not wrong_id:
        yield _right_id(note, own, isinstance(title, Passed))
    if note["published"] or note["year"]:
        yield _date(note, next((it for it in own if it["published"]), own[0]))


def _subject(note: Row, field: str) -> Subject:
    location = joined(":", note["source_id"], note["lines"].get(field))
    return Subject(f"{note['document']}/{field}", location=location, document=note["document"])


def _facts(note: Row, kind: str, field: str, value: str | None) -> dict[str, object]:
    return {"kind": kind, "field": note["fields"].get(field), "value": value}


def _described(paper: Row) -> str:
    title = paper["title"] and f'"{paper["title"]}"'
    return joined(" by ", title or paper["paper_id"], paper["first_author"])


def _wrong_id(note: Row, papers: Sequence[Row], own: Sequence[Row]) -> Flagged | None:
    noted = note["arxiv_id"]
    if any(it["arxiv"] == noted for it in own if noted):
        return None
    other = next((it for it in papers if it["is_another_paper"] and it["rank"] < 4), None)
    right = next((it for it in own if it["arxiv_differs"]), None)
    if other:
        title = f"arXiv {noted} is another paper than the one that {note['document']} is about"
        message = (
            f'The note is on "{note["title"]}" by {note["first_author"]}, but arXiv {noted} is '
            f"{_described(other)} ({other['paper_file']}). The note's numbers and terms are not "
            "checked against that paper."
        )
    elif right:
        title = f"{note['document']} gives arXiv {noted}, but its paper is {right['arxiv']}"
        message = f"The note gives arXiv {noted}."
    elif not note["arxiv_is_well_formed"]:
        title = f"{noted}, in {note['document']}, cannot be an arXiv id"
        message = (
            "An id is a year and a month, and then four digits up to 2014 or five since. A "
            "spreadsheet or a YAML tool may have dropped a zero from its end."
        )
    else:
        return None
    if right:
        message += f" Its paper, {_described(right)}, is {right['arxiv']} ({right['paper_file']})."
    witnesses = [it for it in (other, right) if it]
    is_sure = not note["arxiv_is_well_formed"] or any(it["arxiv_is_sure"] for it in witnesses)
    return Flagged(
        _subject(note, "arxiv"),
        title=title,
        message=message
        + " Only a file's name or a bibliography gives the paper's id." * (not is_sure),
        repair="Find the paper that the note is about, and give its id. If there is none, remove "
        "the id.",
        evidence=joined(" ", noted, right and right["arxiv"]),
        severity=None if is_sure else "info",
        rests_on=[it["paper_file"] for it in witnesses],
        facts=_facts(note, "arxiv", "arxiv", right["arxiv"] if right else None)
        | {"noted": noted, "title_of_noted": other and other["title"]},
    )


def _right_id(note: Row, papers: Sequence[Row], title_agrees: bool) -> Result:
    subject = _subject(note, "arxiv")
    if not any(it["arxiv"] and it["arxiv_is_sure"] for it in papers):
        return Skipped(subject, _NO_ARXIV_ID)
    if not title_agrees:
        return Skipped(subject, _ID_UNCONFIRMED)
    return Passed(subject)


def _title(note: Row, papers: Sequence[Row], titles: Titles) -> Result:
    subject, ours = _subject(note, "title"), titles.get(note["source_id"], [])
    theirs = [title | {"paper": it} for it in papers for title in titles.get(it["paper_file"], [])]
    if not (ours and theirs):
        return Skipped(
            subject, _NO_TITLE, f"The {'paper file' if ours else 'note'} gives no title."
        )
    independent = [it for it in theirs if _is_independent(it)]
    if not independent:
        return Skipped(subject, _NOT_INDEPENDENT)
    if ours[0]["role"] != "field":
        if any(likeness(it, independent)[0] is Likeness.AGREES for it in ours):
            return Passed(subject)
        return Skipped(subject, _ONLY_A_HEADING)
    found, title = likeness(ours[0], independent)
    if found is Likeness.AGREES:
        return Passed(subject)
    if likeness(ours[0], theirs)[0] is Likeness.AGREES:
        return Skipped(subject, _SOURCE_DIFFERS)
    if found is Likeness.DIFFERS and not ours[0]["distinctive"] and len(ours[0]["stems"]) < 2:
        return Skipped(subject, _SHORT_TITLE)
    # Whichever version the note was cut from, it is given the title of the one that is held.
    return _title_finding(note, ours[0]["title"], found, title, independent[0])


def _is_independent(title: Row) -> bool:
    origin = title["paper"]["origin"]
    return title["role"] == "printed" or origin in ("arxiv", "document", "typed")


def _title_finding(note: Row, noted: str, found: Likeness, closest: Row, held: Row) -> Flagged:
    paper, is_cut_short = held["paper"], found is Likeness.CUT_SHORT
    right, doubt = to_write(noted, held["title"]), None
    is_pinned = note["arxiv_version"] and note["arxiv_version"] == paper["arxiv_version"]
    if not is_cut_short and paper["origin"] != "arxiv":
        doubt = "Titles change between versions, and only this one's is known."
    elif not is_cut_short and not (paper["has_every_version"] or is_pinned):
        doubt = "Another version may have had that title."
    elif not is_cut_short and note["doi"]:
        doubt = "The published version, whose DOI the note gives, may have that title."
    fault = "is cut short" if is_cut_short else "is not its paper's"
    where = "arXiv lists" if paper["origin"] == "arxiv" else "The paper has"
    return Flagged(
        _subject(note, "title"),
        title=f"The title of {note['document']} {fault}",
        message=joined(
            " ",
            f'The note has "{noted}". {where} "{right}" ({paper["paper_file"]}).',
            doubt,
            "It may be the id that is wrong." if paper["title_is_unrelated"] else None,
        ),
        repair="Copy the title from the paper. If the note has another version's title, pin that "
        "version with `arxiv_version`, and run `remeasure add --record`.",
        evidence=f"{noted} | {closest['keys'][0]}",
        severity="info" if doubt else None,
        rests_on=[paper["paper_file"]],
        facts=_facts(note, "cut_short" if is_cut_short else "reworded", "title", right)
        | {"noted": noted},
    )


def _date(note: Row, paper: Row) -> Result:
    field = "published" if note["published"] else "year"
    subject, noted = _subject(note, field), note[field]
    first = paper["published"] or (
        dates.month_of(paper["arxiv"]) if paper["arxiv_is_sure"] else None
    )
    if not first:
        return Skipped(subject, _NO_DATE)
    if paper["origin"] == "second_hand":
        return Skipped(subject, _NOT_INDEPENDENT)
    if field == "year":
        if noted in {it.year for it in (first, *dates.known_dates(paper))}:
            return Passed(subject)
        if dates.may_be_a_conferences(noted, first):
            return Skipped(subject, _CONFERENCE_YEAR)
        right, doubt = str(first.year), note["doi"] and "It may be the year of a journal's version."
    elif dates.agrees(noted, paper):
        return Passed(subject)
    else:
        right, doubt = str(first), dates.other_explanation(note, paper)
    shown = first if paper["published"] else f"{first:%Y-%m}"
    return Flagged(
        subject,
        title=f"{note['document']} dates its paper {noted}, but its date is {shown}",
        message=joined(
            " ",
            f"The note has `{field}: {noted}`. The paper's first version is dated {shown} "
            f"({paper['paper_file']}), and no other that is known has the note's date.",
            doubt or None,
        ),
        repair="Give the date on which the paper first appeared.",
        evidence=f"{noted} {first}",
        severity="info" if doubt else None,
        rests_on=[paper["paper_file"]],
        facts=_facts(note, "date", field, right) | {"noted": str(noted)},
    )


def _allowing_for_habits(results: Sequence[Result]) -> Iterator[Result]:
    """The record is its own witness: what most of its notes do is no slip of one."""

    def kind(result: Result) -> object:
        return result.facts["kind"] if isinstance(result, Flagged) and result.facts else None

    flagged = Counter(map(kind, results))
    passed = Counter(it.subject.id.rpartition("/")[2] for it in results if isinstance(it, Passed))
    usual = {"reworded": passed["title"], "date": passed["published"] + passed["year"]}
    habits = [it for it in _HABITS if flagged[it] >= max(usual[it] + 1, _FEWEST_FOR_A_HABIT)]
    for result in results:
        if isinstance(result, Flagged) and kind(result) in habits:
            remark = f" Most notes differ so, as if the record {_HABITS[str(kind(result))]}."
            yield replace(result, severity="info", message=result.message + remark)
        else:
            yield result


CHECK = Check(
    name="metadata_mismatch",
    idle=Idle(
        "No note of the record is about a paper. Put your notes under record/ to have them checked."
    ),
    run=run,
)
