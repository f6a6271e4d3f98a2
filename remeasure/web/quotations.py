"""A paper's sentence that a finding is about, within its paragraph and with its words marked."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from warehouse.reader import Reader, Row

_CONTEXT = 300
_PASSAGES = """
    select text, section from internal.passages
    where paper_id = ? and location = ? and contains(text, ?) order by position limit 1
"""
_NOTE_CANDIDATES = """
    select candidates from internal.note_results
    where source_id = ? and text = ? and candidates is not null order by outcome = 'absent' limit 1
"""
_QUOTED_WORDS = re.compile(r'the words "…?(.+?)…?"')


@dataclass(frozen=True)
class Quotation:
    """A sentence, and some of the text before and after it."""

    location: str
    section: str | None
    before: str
    pieces: list[str]
    """The sentence, as alternating plain and marked text."""
    after: str

    @property
    def sentence(self) -> str:
        return "".join(self.pieces)


def quotations(reader: Reader, finding: Row) -> list[Quotation]:
    """A note's own sentence is left out, since its excerpt shows it."""
    discrepancy, location = finding["discrepancy"], finding["found_at"]
    if discrepancy["kind"] == "note_number":
        return _for_note(reader, finding)
    if not discrepancy["sentence"] or (finding["document"] and location == finding["location"]):
        return []
    words = discrepancy["words"] or [discrepancy["printed"], discrepancy["expected"] or ""]
    return [_quotation(reader, finding["paper_id"], location, discrepancy["sentence"], words)]


def _for_note(reader: Reader, finding: Row) -> list[Quotation]:
    """The paper's sentences that hold the number which the note may have meant."""
    note = finding["found_at"].rpartition(":")[0]
    stored = reader.values(_NOTE_CANDIDATES, note, finding["discrepancy"]["printed"])
    return [
        _quotation(reader, finding["paper_id"], it["location"], words[1], [it["text"]])
        for candidates in stored
        for it in json.loads(candidates)
        if (words := _QUOTED_WORDS.fullmatch(it["why"]))
    ]


def _quotation(
    reader: Reader, paper_id: str, location: str, sentence: str, words: Sequence[str]
) -> Quotation:
    passages = reader.rows(_PASSAGES, paper_id, location, sentence)
    passage: Row = passages[0] if passages else {"text": sentence, "section": None}
    before, _, after = passage["text"].partition(sentence)
    if len(before) > _CONTEXT:
        before = "…" + before[-_CONTEXT:].split(" ", 1)[-1]
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT].rsplit(" ", 1)[0] + "…"
    return Quotation(location, passage["section"], before, _split(sentence, words), after)


def _split(sentence: str, words: Sequence[str]) -> list[str]:
    """4.3 is not marked in 14.35, nor "best" in "bestow"."""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    patterns = [
        rf"(?<![\d.]){re.escape(it)}(?!\.?\d)" if it[-1] in "0123456789%×" else
        rf"(?<!\w){re.escape(it)}(?!\w)"
        for it in longest_first
    ]  # fmt: skip
    return re.split(f"({'|'.join(patterns)})", sentence) if patterns else [sentence]
