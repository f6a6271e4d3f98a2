"""A number or a sentence that one document corrected still stands in another."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import polars as pl

from quality.causes import Cause
from quality.checks.base import (
    Check,
    Flagged,
    Idle,
    Passed,
    Result,
    Skipped,
    Subject,
    read_sql,
    registered,
)
from quality.checks.uncorrected_copy.copies import (
    FEWEST_WORDS_REWORDED,
    SHARE_REWORDED,
    Documents,
    is_copy,
    is_rewording,
    still_stands,
)
from warehouse.reader import Reader, Row

# A longer pattern outgrows the memory in which DuckDB matches all of its branches at once.
_KEYS_PER_PATTERN = 400
_LONGEST_NAME = 60
_DOCUMENT_MISSING = Cause(
    "A correction is about a document that is not in the record.",
    "If that document was renamed, list its old id under `formerly`.",
    priority="low",
)
_STILL_STANDS = Cause(
    "A corrected document still has the old words in its own body, so they may not have been an "
    "error.",
    "If they were an error, correct the body too. Copies elsewhere are then looked for.",
)


def run(reader: Reader) -> Iterable[Result]:
    corrections = reader.rows(read_sql(__file__, "corrections"))
    documents = Documents(reader.rows(read_sql(__file__, "documents")))
    verbatim = _sentences_with(reader, sorted({it["old_key"] for it in corrections}))
    reworded = _sentences_like(reader, corrections, documents)
    results: dict[str, Result] = {}
    # A changelog repeats a document's own history, and two documents may correct one error.
    for correction in sorted(corrections, key=lambda it: (it["new"] is None, _is_in_a_log(it))):
        exact, similar = verbatim[correction["old_key"]], reworded.get(correction["correction"], [])
        for result in judge(correction, exact, similar, documents):
            earlier = results.get(result.subject.id)
            if not earlier or (isinstance(result, Flagged) and not isinstance(earlier, Flagged)):
                results[result.subject.id] = result
    return results.values()


def judge(
    correction: Row, exact: Sequence[Row], similar: Sequence[Row], documents: Documents
) -> Iterator[Result]:
    own = _subject(correction["corrected"] or correction["document"], correction, correction)
    if correction["is_dangling"]:
        yield Skipped(own, _DOCUMENT_MISSING)
        return
    if still_stands(correction, exact):
        yield Skipped(own, _STILL_STANDS)
        return
    copies = [it for it in exact if is_copy(correction, it, documents)]
    files = {it["source_id"] for it in copies}
    near = [it for it in similar if it["source_id"] not in files and is_rewording(correction, it)]
    for sentences, is_exact in ((copies, True), (near, False)):
        for _, in_file in groupby(sentences, key=lambda it: it["source_id"]):
            yield _finding(correction, list(in_file), is_exact)
    if not (copies or near):
        yield Passed(own)


def _is_in_a_log(correction: Row) -> bool:
    return bool(correction["source_id"] != correction["corrected_file"])


def _sentences_with(reader: Reader, keys: list[str]) -> dict[str, list[Row]]:
    """By key, the sentences that have its words in a row."""
    found: dict[str, list[Row]] = {}
    for at in range(0, len(keys), _KEYS_PER_PATTERN):
        some = keys[at : at + _KEYS_PER_PATTERN]
        # A key has only letters, digits, spaces and decimal points.
        pattern = "|".join(some).replace(".", r"\.")
        sentences = reader.rows(read_sql(__file__, "sentences"), pattern)
        found |= {key: [it for it in sentences if key in it["key"]] for key in some}
    return found


def _sentences_like(
    reader: Reader, corrections: list[Row], documents: Documents
) -> dict[int, list[Row]]:
    """By correction, the sentences of related documents that have most of its words."""
    pairs = [
        (it["correction"], file, [f" {word} " for word in sorted(words, key=len, reverse=True)])
        for it in corrections
        if it["kind"] == "words" and len(words := it["context_words"]) >= FEWEST_WORDS_REWORDED
        for file in documents.on_the_same_papers(it["corrected_file"])
    ]
    if not pairs:
        return {}
    frame = pl.DataFrame(pairs, schema=["correction", "source_id", "words"], orient="row")
    with registered(reader, pairs=frame):
        return reader.grouped("correction", read_sql(__file__, "rewordings"), SHARE_REWORDED)


def _subject(document: str, correction: Row, place: Row) -> Subject:
    name = correction["old_key"].strip()[:_LONGEST_NAME].strip()
    location = f"{place['source_id']}:{place['line']}"
    return Subject(f"{document}/{name}", location=location, document=document)


def _finding(correction: Row, sentences: list[Row], is_exact: bool) -> Flagged:
    first = sentences[0]
    subject = _subject(first["document"], correction, first)
    old, new = (
        it if it is None or correction["kind"] == "number" else f'"{it}"'
        for it in (correction["old"], correction["new"])
    )
    corrector = correction["corrected"] or correction["document"]
    is_own = first["source_id"] == correction["corrected_file"]
    copy = "The summary of " * is_own + first["document"]
    repeats = "still has" if is_exact else "may repeat"
    return Flagged(
        subject,
        title=f"{copy} {repeats} {old}, which {'its body' if is_own else corrector} corrected"
        + (f" to {new}" if new else ""),
        message=f'{subject.location} says: "{first["sentence"]}"\n\n'
        f"{correction['source_id']}:{correction['line']} has the correction: "
        f'"{correction["entry"]}"',
        repair=f"Replace it with {new}." if new else f"Correct it as {corrector} did.",
        evidence=correction["old_key"],
        severity=None if is_exact else "info",
        rests_on=[correction["source_id"]],
        facts={
            "old": correction["old"],
            "new": correction["new"] if is_exact else None,
            "corrector": corrector,
            "places": [{"line": it["line"], "sentence": it["sentence"]} for it in sentences],
        },
    )


CHECK = Check(
    name="uncorrected_copy",
    idle=Idle(
        unless="from internal.corrections",
        reason="No history, changelog or correction quotes what was wrong. Quote the old words "
        "in a note's `history` to have copies of them found.",
    ),
    run=run,
)
