"""Finds where a note says, in the present tense, that the record lacks something."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from tasks.extract.notes import absent_papers
from tasks.extract.notes.absent_papers import CLAUSE_END, NOTE_ON, Lacking
from tasks.extract.notes.assertions import Assertion, is_hypothetical
from tasks.extract.notes.passages import ARXIV_NUMBER, DOCUMENT_ID, plain
from tasks.project.conventions import Conventions
from warehouse.rows.record_statements import AbsenceRow

# "The library does not have FlashAttention" may be about software, and "the corpus" about data.
_AMBIGUOUS_NAME = re.compile(
    r"\b(?:the|this) (?:library|corpus|collection|notes)\b(?!.* hold)", re.IGNORECASE
)
_REMARK_END = re.compile(r"[.)]*$| [—–]")
_STILL = r"(?:(?:still|also|currently|itself|both|all|deliberately) )?"
_DO_NOT = r"(?:do(?:es)? not|do(?:es)?n['’]t) (?:yet )?"
_HAVE_NOT = r"ha(?:s|ve)(?: not|n['’]t) (?:yet )?"


class _Wordings:
    """The patterns, for a record that goes by these names."""

    def __init__(self, names: tuple[str, ...]) -> None:
        name = f"(?:{'|'.join(map(re.escape, names or ('record',)))})\\b"
        record = rf"(?:the|this|our|my) {name}"
        held = rf"(?:yet )?(?:held|filed|ingested|(?:in|part of) {record}|in {name})"
        unheld = rf"(?:not {held}|unheld|unfiled|(?:missing|absent) from {record})"
        lacks = rf"(?:lacks?|{_DO_NOT}(?:hold|have|contain|include|carry))"
        no_note = rf"no (?:LIT |literature )?(?:note|page|entry) (?:here|yet|in {record})"
        self.sign = re.compile(
            rf"held|filed|ingested|absent|hold|note|nothing|no p|{'|'.join(map(re.escape, names))}"
        )
        self.clause_end = re.compile(rf"{CLAUSE_END}| (?:in|by) {record}", re.IGNORECASE)
        self.place = re.compile(rf" (?:in|by) {record}", re.IGNORECASE)
        # What is lacking follows these words.
        self.before_it = re.compile(
            rf"\b(?:{record} {_STILL}(?:{lacks}|is {_STILL}missing|has yet to file"
            rf"|{_HAVE_NOT}filed|(?:has|have|holds|contains) (?:neither|(?=no |nothing )))"
            rf"|(?:we|I) {_STILL}(?:{_DO_NOT}(?:hold|have (?=an?y? note ))|{_HAVE_NOT}filed"
            r"|(?:have|hold) (?=no (?:note|paper on) |nothing on ))"
            rf"|nothing in {record} (?:reads|holds|(?=covers ))"
            rf"|there is {_STILL}(?=no {NOTE_ON} .{{1,200}} (?:in {record}|yet\b))"
            rf"|^(?=no note (?:on|about|for) .{{1,200}} (?:in {record}|yet\b))"
            rf"|(?:^|(?<=still )){unheld}:) ?",
            re.IGNORECASE,
        )
        # What is lacking precedes these. After "which" or an aside, only the last paper is meant.
        self.after_it = re.compile(
            rf"(?P<relative>,? (?:which|who))? (?:is|are|remains?) {_STILL}{unheld}"
            r"| (?:(?:is|are) still|remains?) absent"
            rf"| (?:isn|aren)['’]t {held}"
            rf"| {_HAVE_NOT}been (?:filed|ingested|added to {record})"
            rf"|(?P<note> ha(?:s|ve) {no_note})"
            rf"|(?P<aside>,? (?:which|whom|that) (?:{record} {_STILL}{lacks}"
            rf"|(?:we|I) {_STILL}(?:{_DO_NOT}hold|{_HAVE_NOT}filed))"
            rf"|(?: \(| [—–-] |[,;:] )(?:cited,? but )?{_STILL}"
            rf"(?:{unheld}|(?P<no_note>{no_note})))",
            re.IGNORECASE,
        )
        self.neither = re.compile(
            rf"\b(?:neither|none of) (?P<what>[^;:]{{1,300}}?)(?P<verb> (?:is|are) {held})",
            re.IGNORECASE,
        )
        # These stand alone: as a table's cell, after a list's item, or above a list.
        self.remark = re.compile(rf"^\(?{_STILL}(?:{unheld}|{no_note})", re.IGNORECASE)
        self.heading = re.compile(
            rf"(?:(?:cited|mentioned|referenced),? but |[\w -]{{1,40}} \(|(?:papers|works) |^)"
            rf"(?P<words>{_STILL}{unheld})\)?:$",
            re.IGNORECASE,
        )
        self.cell = re.compile(rf"(?<=\| ){_STILL}(?:{unheld}|{no_note})", re.IGNORECASE)


_wordings = lru_cache(maxsize=2)(_Wordings)


def absences_in(
    document: str,
    assertions: list[Assertion],
    conventions: Conventions,
    technique_name: Callable[[str], str],
) -> Iterator[AbsenceRow]:
    """`technique_name` gives the vocabulary's spelling of a technique."""
    wordings = _wordings(conventions.record_names)
    names_are_chosen = conventions.record_names != Conventions().record_names
    for assertion in assertions:
        sentence = assertion.sentence
        found = list(_under_heading(assertion, wordings))
        if wordings.sign.search(" ".join(sentence.words)):
            found += _in_sentence(assertion, wordings)
        for words, lacking in found:
            link = assertion.link_behind(lacking.name)
            kind, name = lacking.kind, link or lacking.name
            # "No note on LIT-640" is about a reading of a paper that is held.
            # And "LIT-640, not filed" is about a practice that could be drawn from it.
            is_an_id = not link and re.fullmatch(DOCUMENT_ID, name)
            if is_an_id and (lacking.of_a_note or re.match(r"\W+not filed", words)):
                continue
            # A paper that is "not ingested" may well have a stub under its name.
            if link and (lacking.of_a_note or not re.search("held|filed|ingested", words)):
                kind = "link"
            is_ambiguous = kind == "title" and _AMBIGUOUS_NAME.search(words)
            known = set(assertion.known) - set(map(assertion.document, lacking.ids))
            # An arXiv id is how a note cites a paper that it takes to be lacking.
            if not re.search(r"\b(?:now|since)\b", assertion.around()):
                known = {it for it in known if not re.fullmatch(ARXIV_NUMBER, it)}
            yield AbsenceRow(
                document=document,
                line=sentence.line_of(name.partition(" ")[0]),
                kind=kind,
                name=technique_name(name) if kind in ("topic", "note", "origin") else name,
                year=lacking.year,
                is_inferred=lacking.is_inferred,
                is_ambiguous=bool(is_ambiguous) and not names_are_chosen,
                sentence=plain(sentence.typed),
                sentence_line=sentence.line,
                typed=sentence.typed,
                words=words.strip(" ,:(—–-"),
                beside=sorted(known),
            )


def _in_sentence(assertion: Assertion, wordings: _Wordings) -> Iterator[tuple[str, Lacking]]:
    """Each thing that is said to be lacking, with the words that say so."""
    # Quotation marks may hold a title, so only the statement itself has to stand outside them.
    own, text = assertion.own, assertion.text

    def is_stated(words: str, start: int) -> bool:
        return words.strip(", ") in own and not is_hypothetical(text[:start])

    for found in wordings.before_it.finditer(text):
        if is_stated(found[0], found.start()):
            before, after = text[: found.start()], wordings.place.sub(" here", text[found.end() :])
            yield from ((found[0], it) for it in absent_papers.following(assertion, before, after))
    for found in wordings.after_it.finditer(text):
        if is_stated(found[0], found.start()) and wordings.clause_end.match(text, found.end()):
            before, after = text[: found.start()], text[found.end() :]
            only_last = bool(found["relative"] or found["aside"])
            of_a_note = bool(found["note"] or found["no_note"])
            for it in absent_papers.preceding(assertion, before, after, only_last):
                yield found[0], it.with_no_note() if of_a_note else it
    for found in wordings.neither.finditer(text):
        if is_stated(found["verb"], found.start()) and wordings.clause_end.match(text, found.end()):
            yield from ((found["verb"], it) for it in absent_papers.listed(found["what"]))
    for found in wordings.cell.finditer(text) if text.startswith("|") else ():
        if found[0] in own and wordings.clause_end.match(text, found.end()):
            yield from ((found[0], it) for it in absent_papers.in_row(text, found.end()))
    remark = wordings.remark.match(text) if assertion.position else None
    if remark and is_stated(remark[0], 0) and _REMARK_END.match(text, remark.end()):
        yield from ((remark[0], it) for it in absent_papers.of_item(assertion))


def _under_heading(assertion: Assertion, wordings: _Wordings) -> Iterator[tuple[str, Lacking]]:
    """The items of a list under "Cited but not yet filed:"."""
    lead_in = assertion.paragraph.lead_in
    if assertion.position or not lead_in or lead_in.is_history:
        return
    words = plain(lead_in.own[-200:]) if len(lead_in.text) < 200 else ""
    found = wordings.heading.search(words)
    if found and not is_hypothetical(words):
        # An item of an outer list is no longer under it.
        indents = (len(it.text) - len(it.text.lstrip()) for it in (assertion.paragraph, lead_in))
        if not lead_in.text.lstrip().startswith(("- ", "* ")) or next(indents) > next(indents):
            yield from (("", it) for it in absent_papers.of_item(assertion))
