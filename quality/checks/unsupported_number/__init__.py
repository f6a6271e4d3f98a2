"""A note gives a number that its paper contradicts, or does not have.

Each number was tied to the paper when the note was loaded, by `tasks.resolve.note_numbers`. This
check decides which of the faults are slips, and which may come from another version of the paper.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from quality.causes import NO_PAPER, Cause
from quality.checks.base import (
    Check,
    Discrepancy,
    Flagged,
    Idle,
    Passed,
    Result,
    Skipped,
    Subject,
    read_sql,
)
from quality.wording import joined
from warehouse.reader import Reader, Row

_FEWEST_TOGETHER = 3
"""Fewer numbers that differ are taken for slips, and not for another version's."""
_MOSTLY_OTHER = 0.25
"""Where this share of a note's numbers differs, none of them is singled out as a slip."""
_MOVE = 0.1
"""How far, as a share, a revision usually moves a result."""
_SHORT = re.compile(r"\d{1,2}\.\d|0\.\d\d")
_RULED_OUT = (
    "rounding, and a fraction against a percentage",
    "a difference, ratio or mean of the note's own numbers, or of the cells that it names",
    "words that make it a guess or a bound",
)
_SECOND_HAND = " The paper file's figures are second-hand: check them too."
_NO_RESULTS = Cause(
    "A note gives no result of its own paper that could be looked up.",
    remedy=None,
)
_PART_OF_PAPER = Cause(
    "A note's numbers were not found, but the paper file has only part of the paper.",
    "Give the paper file the whole paper as its `source`.",
)
_NOT_TIED = Cause(
    "Some of a note's numbers could not be tied to the paper. The note may have worked them out, "
    "or its words do not show what they are.",
    "Name the system and the dataset beside each number, as the paper's table does.",
    priority="low",
)


class Mismatch(NamedTuple):
    """A number at fault in a note, with those of the paper that it may have meant."""

    result: Row
    candidates: Sequence[Row]

    @property
    def cells(self) -> list[str]:
        return [it["cell_id"] for it in self.candidates if it["cell_id"]]

    @property
    def may_have_moved(self) -> bool:
        """Whether it is a short decimal, one digit from the paper's and close to it in size."""
        text = self.result["text"]
        if self.result["slip"] != "digit" or not _SHORT.fullmatch(text):
            return False
        meant = (float(it["text"].replace(",", "")) for it in self.candidates)
        return any(abs(it - float(text)) < _MOVE * it for it in meant)

    def describe(self) -> str:
        row = self.result
        place = f'for "{row["row_label"]}", "{row["column_label"]}".'
        if row["sentence"] is not None:
            place = f'in "{row["sentence"]}"'
        said = [f"{row['source_id']}:{row['line']} gives {row['text']} {place}"]
        if self.candidates:
            meant = (f"{it['text']} for {it['why']} ({it['location']})" for it in self.candidates)
            said.append(f"The paper file has {'; '.join(meant)}.")
        if row["printed_for"]:
            said.append(f"The paper gives {row['text']} for {row['printed_for']}.")
        if row["outcome"] == "absent":
            said.append("It is nowhere in the paper's text.")
        return " ".join(said)


def run(reader: Reader) -> Iterator[Result]:
    results = reader.grouped("source_id", read_sql(__file__, "results"))
    for note in reader.rows(read_sql(__file__, "notes")):
        own = results.get(note["source_id"], ())
        yield from judge(note, [it for it in own if it["paper_file"] == note["paper_file"]])


def judge(note: Row, results: Sequence[Row]) -> Iterator[Result]:
    """`results` are the note's numbers that do not agree. `note` has a count of those that do."""
    by_text: dict[str, Mismatch] = {}
    # Of a number that is wrong twice, the place that ties it to the paper is shown.
    for row in sorted(results, key=lambda it: it["outcome"] == "absent"):
        if row["outcome"] != "unknown":
            by_text.setdefault(row["text"], Mismatch(row, json.loads(row["candidates"])))
    mismatches = sorted(by_text.values(), key=lambda it: (it.result["line"], it.result["text"]))
    together = _from_another_version(note, mismatches)
    yield from (_wrong_number(note, it) for it in mismatches if it.result["text"] not in together)
    if together:
        yield _other_version(note, [it for it in mismatches if it.result["text"] in together])

    subject = Subject(note["document"], note["paper_id"], document=note["document"])
    unknown = [it for it in results if it["text"] not in by_text]
    if note["paper_id"] is None:
        yield Skipped(subject, NO_PAPER)
    elif not (results or note["agreeing"]):
        yield Skipped(subject, _NO_RESULTS)
    elif unknown:
        listed = ", ".join(f"{it['text']} (line {it['line']})" for it in unknown[:10])
        yield Skipped(
            subject,
            _NOT_TIED if note["whole"] else _PART_OF_PAPER,
            f"Of its {len(results) + note['agreeing']} results, {len(unknown)} could not be tied "
            f"to a cell or a sentence of the paper: {listed}.",
        )
    elif not mismatches:
        yield Passed(subject)


def _from_another_version(note: Row, mismatches: Sequence[Mismatch]) -> set[str]:
    """The numbers that differ together, as they do when a paper is revised."""
    rows = [it.result for it in mismatches if not it.result["severity"]]
    if note["same_version"]:
        return set()
    if note["note_version"] and note["paper_version"]:
        return {it["text"] for it in rows}
    if len(rows) >= max(2 * _FEWEST_TOGETHER, _MOSTLY_OTHER * (len(rows) + note["agreeing"])):
        return {it["text"] for it in rows}
    by_column = Counter(it["paper_column"] for it in rows if it["paper_column"])
    together = [
        it
        for it in rows
        if not it["slip"]
        or (it["slip"] != "size" and by_column[it["paper_column"]] >= _FEWEST_TOGETHER)
    ]
    # Among numbers that moved, a short decimal is one digit from the paper's by chance.
    short = [it.result for it in mismatches if not it.result["severity"] and it.may_have_moved]
    texts = {it["text"] for it in (together + short if len(together) > 1 else together)}
    return texts if len(texts) >= _FEWEST_TOGETHER else set()


def _subject(subject_id: str, note: Row, first: Mismatch) -> Subject:
    location = f"{note['source_id']}:{first.result['line']}"
    return Subject(subject_id, note["paper_id"], location, document=note["document"])


def _caveat(mismatches: Sequence[Mismatch]) -> str:
    return _SECOND_HAND * any(it["second_hand"] for each in mismatches for it in each.candidates)


def _wrong_number(note: Row, mismatch: Mismatch) -> Flagged:
    row, paper = mismatch.result, note["paper_id"]
    document, text = note["document"], row["text"]
    title = f"{document} gives {text}, which is not found in {paper}"
    doubt = (
        "The number may come from a figure, from a part of the paper that was not read or from "
        "another paper, or may be worked out in another way. Or it, or the paper file, may have "
        "been copied wrongly."
    )
    repair = (
        "Find the number in the paper. If it is there, add it to the paper file. If not, correct "
        "it, or say in its sentence where it comes from."
    )
    if row["printed_for"]:
        kind = "split" if row["outcome"] == "split" else "row or column"
        title = f"{document} gives {text}, which {paper} has for another {kind}"
        doubt = "The number is the paper's, but the note's words seem to be about another result."
        repair = "Compare the note with the paper, and correct the number or the words around it."
    if not note["same_version"]:
        doubt += " The note may also be about another version of the paper, since none is pinned."
    return Flagged(
        _subject(f"{document}/{text}", note, mismatch),
        title=title,
        message=f"{mismatch.describe()}\n\n{doubt}{_caveat([mismatch])}",
        repair=repair,
        evidence=" ".join([text, *(it["text"] for it in mismatch.candidates)]),
        severity=row["severity"],
        cells=mismatch.cells,
        rests_on=[note["paper_file"]],
        facts={
            "text": text,
            "line": row["line"],
            "candidates": [
                {key: it[key] for key in ("text", "cell_id", "why")} for it in mismatch.candidates
            ],
        },
        discrepancy=Discrepancy(
            kind="note_number",
            ruled_out=_RULED_OUT,
            expected_cells=mismatch.cells,
            printed=text,
            expected=" or ".join(it["text"] for it in mismatch.candidates) or None,
        ),
    )


def _other_version(note: Row, mismatches: Sequence[Mismatch]) -> Flagged:
    """One finding for numbers that differ together, which asks for the version to be pinned."""
    document, file = note["document"], note["paper_file"]
    ours, theirs = note["note_version"], note["paper_version"]
    if theirs is None:
        repair = f"Give both {document} and {file} the `arxiv_version` that was read."
    elif ours is None:
        repair = (
            f"Add the `arxiv_version` that was read to the front matter of {document}. If that is "
            f"{theirs}, each number gets a finding of its own."
        )
    else:
        repair = (
            f"Add a paper file for {ours}, or bring {document} in line with {theirs} and pin that."
        )
    about = f"is about {ours}" if ours else "does not say which version it is about"
    has = f"has {theirs}" if theirs else "does not say which it has"
    listed = "\n".join(f"- {it.describe()}" for it in mismatches[:20])
    return Flagged(
        _subject(document, note, mismatches[0]),
        title=f"{document} differs from {note['paper_id']} in "
        f"{'a number' if len(mismatches) == 1 else 'some numbers'}, and may be about another "
        "version: pin the version",
        message=f"{document} {about}, and {file} {has}. Numbers change between versions, so these "
        f"may be right:\n\n{listed}\n\nThey may also come from a part of the paper that was not "
        f"read, or have been copied wrongly.{_caveat(mismatches)}",
        repair=repair,
        evidence=joined(" ", ours, theirs, *sorted(it.result["text"] for it in mismatches)),
        cells=[cell for it in mismatches for cell in it.cells],
        rests_on=[file],
    )


CHECK = Check(
    name="unsupported_number",
    idle=Idle(
        unless=read_sql(__file__, "notes"),
        reason="No document of the record is a note on a paper. Put your notes under record/ to "
        "have them checked.",
    ),
    run=run,
)
