"""A document names another first author than its paper does, or than another document does."""

import re
from collections.abc import Iterator, Sequence

from quality.causes import Cause
from quality.checks.base import (
    Check,
    Flagged,
    Idle,
    Passed,
    Result,
    Skipped,
    Subject,
    chained,
    read_sql,
)
from quality.wording import joined
from warehouse.reader import Reader, Row

_PARTICLES = {"et", "al", "and", "van", "von", "der", "den", "del", "jr", "team", "ai"}
_TEAM = re.compile(
    r"(?i:\b(team|labs?|research|inc|group|collaboration|consortium|workshop|google|meta|microsoft"
    r"|nvidia|anthropic|deepmind|deepseek|qwen|apple|amazon|anonymous|unknown)\b)|AI\b|\d",
    re.ASCII,
)
_MOST_AGREEING_SHOWN, _MOST_DIFFERING_SHOWN = 5, 20
_PAPER_ITSELF = ("arxiv", "printed")
_TYPED = ("typed", "second_hand")
_IN_ITS_NOTE, _IN_THE_PAPER_FILE = 2, 4
_NOT_COMPARABLE = Cause(
    "Two names of a first author cannot be compared, since one is a team's or is in another "
    "script.",
    remedy=None,
)
_ONLY_COPIES = Cause(
    "The places that name a paper's first author agree, but may have copied each other.",
    "Run `remeasure add --record` to get the paper itself.",
)
_ONLY_ONE_PLACE = Cause(
    "Only one place names a paper's first author, so there is nothing to compare it with.",
    "Run `remeasure add --record` to get the paper itself.",
)
_UNMATCHED_CITATION = Cause(
    "A citation's id is not that of a current note on a paper of the year cited, so its author "
    "was not compared.",
    "Check the id and the year in the citation.",
    priority="low",
)


def run(reader: Reader) -> Iterator[Result]:
    for mentions in reader.grouped("paper", read_sql(__file__, "mentions")).values():
        yield from judge(sorted(mentions, key=_position))
    for citation in reader.rows(chained(__file__, "mentions", "unmatched")):
        document = citation["document"]
        yield Skipped(
            Subject(f"{document}/{citation['target']}", document=document),
            _UNMATCHED_CITATION,
        )


def judge(mentions: Sequence[Row]) -> Iterator[Result]:
    """The mentions are of one paper's first author, in the order of their rank."""
    witnesses = (it for witness in _PAPER_ITSELF for it in mentions if it["witness"] == witness)
    paper = next(witnesses, None)
    stated = [it for it in mentions if it["rank"] < _IN_THE_PAPER_FILE]
    wrong = [it for it in stated if paper and same_author(paper, it) is False]
    # With a typed paper file and a right note, the finding keeps the subject that journals hold.
    if paper and stated and (paper["origin"] not in _TYPED or any(map(_is_own, wrong))):
        yield from _against_the_paper(paper, stated, wrong)
    else:
        yield _against_each_other(mentions)


def _against_the_paper(paper: Row, stated: Sequence[Row], wrong: Sequence[Row]) -> Iterator[Result]:
    """Each document that is wrong gets a finding, and that of the note lists the others."""
    agreeing = [it for it in stated if same_author(paper, it)]
    by_document: dict[str, list[Row]] = {}
    for mention in wrong:
        by_document.setdefault(mention["document"], []).append(mention)
    for own in by_document.values():
        yield _contradicted(paper, own, wrong, agreeing)
    if paper["paper"] in by_document:
        return
    subject = _subject(stated[0], [])
    if any(_is_own(it) for it in agreeing) or (agreeing and not _is_own(stated[0])):
        yield Passed(subject)
    elif _is_own(stated[0]) or not wrong:
        yield Skipped(subject, _NOT_COMPARABLE)


def _contradicted(
    paper: Row, own: Sequence[Row], wrong: Sequence[Row], agreeing: Sequence[Row]
) -> Flagged:
    first, right, note = own[0], paper["names"][0], paper["paper"]
    name, document, is_its_note = first["names"][0], first["document"], _is_own(first)
    says = "arXiv lists" if paper["witness"] == "arxiv" else "The paper prints"
    message = f"{says} {right} as the first author ({paper['source_id']})."
    is_in_byline = not set(_parts(first)).isdisjoint(paper["byline_keys"])
    is_doubtful = paper["witness"] == "printed" and is_in_byline and not agreeing
    if is_in_byline:
        message += f" {name} is in its byline too."
    if is_doubtful:
        message += " They may share first place, or the byline may have been misread."
    shown = wrong if is_its_note else own
    others = {
        right,
        *(it["names"][0] for it in (*wrong, *agreeing) if same_author(first, it) is False),
    }
    return Flagged(
        Subject(
            note if is_its_note else f"{document}/{note}",
            location=_location(first),
            document=document,
        ),
        title=f"{document} gives {name} as the first author of "
        f"{'its paper' if is_its_note else note}, who is {right}",
        message=f"{message} These differ:\n\n{_listed(shown)}",
        repair=f"Make it {right}. If {name} wrote the paper that is meant, correct the id instead.",
        evidence=" ".join([name, *sorted(others)]),
        severity="info" if is_doubtful else None,
        rests_on=sorted({it["source_id"] for it in (paper, *own)}),
        facts={
            "paper": right,
            "authors": paper["authors"],
            "wrong": sorted({it["names"][0] for it in shown}),
        },
    )


def _is_own(mention: Row) -> bool:
    return bool(mention["rank"] <= _IN_ITS_NOTE)


def _against_each_other(mentions: Sequence[Row]) -> Result:
    """Compares the most trusted mention with each of the others."""
    recorded = mentions[0]
    rest = [it for it in mentions if _position(it) != _position(recorded)]
    answers = [same_author(recorded, it) for it in rest]
    differing = [it for it, same in zip(rest, answers, strict=True) if same is False]
    differing.sort(key=lambda it: (it["source_id"], it["line"] or 0))
    subject = _subject(recorded, differing)
    if differing:
        agreeing = [it for it, same in zip(rest, answers, strict=True) if same and it["rank"] > 2]
        return _finding(subject, recorded, differing, agreeing)
    if not rest:
        return Skipped(subject, _ONLY_ONE_PLACE)
    if not all(answers):
        return Skipped(subject, _NOT_COMPARABLE)
    if recorded["witness"] or all(it["witness"] in (None, "copied") for it in rest):
        return Skipped(subject, _ONLY_COPIES)
    return Passed(subject)


def same_author(first: Row, second: Row) -> bool | None:
    """None where the names differ, but may still stand for one author."""
    ours, theirs = _parts(first), _parts(second)
    if set(ours) & set(theirs) or "".join(ours) == "".join(theirs):
        return True
    # A name in another script has no parts in common with its transcription.
    comparable = ours and theirs and "".join(ours + theirs).isascii()
    return False if comparable and not (_is_team(first) or _is_team(second)) else None


def _position(mention: Row) -> tuple[int, str, int]:
    return mention["rank"], mention["source_id"], mention["line"] or 0


def _parts(mention: Row) -> list[str]:
    return [it for it in mention["keys"] if it not in _PARTICLES]


def _is_team(mention: Row) -> bool:
    """A paper that a team signs is cited by the team, by its model or by its first member."""
    name = mention["names"][0]
    is_model = (mention["title"] or "").lower().startswith(f"{name.lower()} ")
    in_full = next(iter(mention["authors"] or []), None)
    is_one_word = bool(in_full and " " not in in_full)
    return is_model or is_one_word or bool(_TEAM.search(in_full or name))


def _listed(mentions: Sequence[Row]) -> str:
    lines = (f'- {_location(it)} has "{it["words"]}"' for it in mentions[:_MOST_DIFFERING_SHOWN])
    return "\n".join(lines)


def _location(mention: Row) -> str:
    return joined(":", mention["source_id"], mention["line"])


def _subject(recorded: Row, differing: Sequence[Row]) -> Subject:
    """The paper's note if it has one, and otherwise the first document that disagrees."""
    paper = recorded["paper"]
    if recorded["has_note"]:
        return Subject(paper, location=recorded["line"] and _location(recorded), document=paper)
    document = (differing[0] if differing else recorded)["document"]
    location = _location(differing[0]) if differing else None
    return Subject(f"{document}/{paper}", location=location, document=document)


def _finding(
    subject: Subject, recorded: Row, differing: Sequence[Row], agreeing: Sequence[Row]
) -> Flagged:
    name, other_names = recorded["names"][0], sorted({it["names"][0] for it in differing})
    supporters = sorted({it["document"] or it["source_id"] for it in agreeing})
    support = f" The same name is in {', '.join(supporters[:_MOST_AGREEING_SHOWN])}."
    listed = _listed(differing)
    return Flagged(
        subject,
        title=f"The first author of {recorded['paper']} is given both as {name} and as "
        + " and as ".join(other_names),
        message=f'{_location(recorded)} has "{recorded["words"]}".{support if supporters else ""} '
        f"These differ:\n\n{listed}\n\nThe order of authors may have changed between versions, or "
        "they may share first place. Or a name or an id may have been copied from another paper.",
        repair="Look at the paper's first page, and correct the name or the id wherever it "
        "differs.",
        evidence=" ".join([name, *other_names]),
        rests_on=sorted({it["source_id"] for it in (recorded, *differing)}),
        facts={
            "recorded": name,
            "others": [
                {"name": it["names"][0], "document": it["document"], "line": it["line"]}
                for it in differing
            ],
        },
    )


CHECK = Check(
    name="author_mismatch",
    idle=Idle(
        unless="select source_id from internal.citations union all select source_id from"
        " internal.documents where standing = 'current' and first_author is not null",
        reason="No document of the record names a paper's first author. Give a note its "
        "`first_author` to have that checked.",
    ),
    run=run,
)
