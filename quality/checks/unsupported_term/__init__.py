"""A note or a practice credits its source with a technique that the source never mentions.

The loader has looked for each term in the papers. A term that they lack is flagged only if every
paper that might have it was read whole.
"""

from collections.abc import Iterator, Sequence

from quality.causes import Cause
from quality.checks.base import Check, Idle, Passed, Result, Skipped, Subject, read_sql
from quality.checks.unsupported_term.findings import finding, severity_of
from warehouse.reader import Reader, Row

_ORIGIN = "introduced_by"
_TERMS = """
    from internal.credited_terms
    qualify evidence not in ('named', 'described')
        or row_number() over (partition by source_id, evidence order by line, term_key) = 1
    order by source_id, line, term_key, relation desc
"""
_NO_TEXT = Cause(
    "A document's terms are looked up in its papers' text, and no linked paper file has a "
    "`source`.",
    "Run `remeasure add --record`, which gets papers from arXiv or from a folder.",
)
_NO_TERMS = Cause(
    "A document credits its paper with no technique that the paper names, so nothing was "
    "confirmed.",
    "To have a term of your own looked for, list it under `terms` in vocabulary.yaml.",
    priority="low",
)
_TEXT_INCOMPLETE = Cause(
    "A term was not found, but the text of a paper that it may come from is missing, partial or "
    "of another version.",
    "Add that paper whole, in the version that the note is about, with `remeasure add`.",
)
_ALREADY_FOUND = Cause(
    "A practice's origin is already flagged by `anachronistic_origin`.",
    remedy=None,
)


def run(reader: Reader) -> Iterator[Result]:
    terms = reader.grouped("source_id", _TERMS)
    for document in reader.rows(read_sql(__file__, "documents")):
        yield from judge(document, terms.get(document["source_id"], ()))


def judge(document: Row, terms: Sequence[Row]) -> Iterator[Result]:
    """`document` is a row of documents.sql, and `terms` are its rows of `credited_terms`."""
    name = document["document"]
    whole = Subject(name, location=document["source_id"], document=name)
    if not document["papers"]:
        yield Skipped(whole, _NO_TEXT, blocked=True)
        return
    lacking: dict[str, list[Row]] = {}
    for term in filter(severity_of, terms):
        lacking.setdefault(term["term_key"], []).append(term)
    for rows in lacking.values():
        yield _judge_term(document, rows)
    if lacking:
        return
    if any(it["evidence"] == "named" for it in terms):
        yield Passed(whole)
    else:
        yield Skipped(whole, _NO_TERMS)


def _judge_term(document: Row, rows: Sequence[Row]) -> Result:
    """There is a row for each field whose papers lack the term. Together they are one finding."""
    name, term = document["document"], rows[0]
    location = f"{document['source_id']}:{term['line']}"
    subject = Subject(f"{name}/{term['term_key']}", location=location, document=name)
    doubts = {it["relation"]: _doubt(document, it) for it in rows}
    relations = [relation for relation, doubt in doubts.items() if not doubt]
    if not relations:
        reason = f'"{term["term"]}" was not found, but {doubts[term["relation"]]}'
        return Skipped(subject, _TEXT_INCOMPLETE, reason, blocked=True)
    papers = [it for it in document["papers"] if it["relation"] in relations]
    if document["origin_is_flagged"] and term["form"] == "advice":
        origins = {it["note"] for it in document["papers"] if it["relation"] == _ORIGIN}
        if {it["note"] for it in papers} <= origins:
            return Skipped(subject, _ALREADY_FOUND)
        relations = [it for it in relations if it != _ORIGIN]
        papers = [it for it in papers if it["relation"] != _ORIGIN]
    term = next(it for it in rows if it["relation"] == relations[0])
    return finding(subject, term, relations, papers)


def _doubt(document: Row, term: Row) -> str | None:
    """Why the term may yet be in a paper that the document rests on."""
    relation = term["relation"]
    papers = [it for it in document["papers"] if it["relation"] == relation]
    held = {it["position"] for it in papers}
    listed = [it for it in document["listed"] if it["relation"] == relation]
    if missing := [it["target"] for it in listed if it["position"] not in held]:
        return f"it may be in {', '.join(missing)}, whose paper is not held."
    if not papers:
        return "none of its sources' papers is held."
    # One paper may have several files, such as a typed one and a PDF.
    whole = {it["position"] for it in papers if not _why_not_whole(document, it)}
    for paper in papers:
        if paper["position"] not in whole:
            return f"{paper['paper_file']} {_why_not_whole(document, paper)}"
    return None


def _why_not_whole(document: Row, paper: Row) -> str | None:
    read, held = document["version"], paper["version"]
    if read and held and read != held and paper["relation"] in ("own", "paper"):
        return f"is {held} of the paper, and the note is about {read}."
    return paper["unread"] and str(paper["unread"])


CHECK = Check(
    name="unsupported_term",
    idle=Idle(
        unless="from internal.searched_papers",
        reason="No document of the record is linked to a paper file that has a `source`. "
        "`remeasure add --record` gets the notes' papers.",
    ),
    run=run,
)
