"""Patches for a term that a paper never mentions: another source, or the claim taken back."""

import re
from typing import Any

from tasks.tickets.escaping import code_span
from tasks.tickets.repairs.cases import Case, NoteChange, Repair
from tasks.tickets.repairs.edited_files import EditedFile
from tasks.tickets.repairs.markdown import as_markdown, with_paragraph_under, with_sentence
from tasks.tickets.repairs.notes import read, with_field
from warehouse.reader import Row

_MOST_OFFERED = 3
_LONGEST_ID = 200
_BULLET = re.compile(r"([ \t]*)(?:[-*+]|\d+[.)])[ \t]+(.*)")
# A longer item may say more than the one thing that is wrong.
_MOST_WORDS_BESIDE_TERM = 4

# One row is a paper's note that has the term. A paper that names it once or twice only cites it.
_CANDIDATES = """
    with mentions as (
        select file as source_id, count(distinct text) as passages,
            bool_or(kind = 'title') as in_title, bool_or(kind = 'abstract') as in_abstract
        from internal.passages join internal.paper_notes using (paper_id)
        where kind <> 'reference' and regexp_matches(text, ?)
        group by file
    ),

    notes as (
        select document, first_author, published, arxiv_id, passages, in_abstract,
            in_title or regexp_matches(title, ?) as in_title,
            source_id not in (
                select file from internal.paper_notes
                join internal.passages using (paper_id)
            ) and regexp_matches(array_to_string(keywords, ', '), ?) as in_keywords
        from internal.documents left join mentions using (source_id)
        where standing = 'current' and source_id not in (
            select source_id from internal.document_links
            where relation in ('paper', 'source', 'introduced_by') and not contains(target, '://')
        ) and (coalesce(arxiv_id, doi, first_author) is not null or passages is not null)
    )

    from notes where in_title or in_abstract or passages > 2 or in_keywords
    order by published nulls last, document
"""


def other_sources(case: Case) -> list[Repair]:
    """A paper that mentions a technique need not support it, so a person chooses."""
    if case.facts["form"] != "advice":
        return [*_removed(case), *_disclaimed(case)]
    pattern = case.facts["pattern"]
    found = case.reader.rows(_CANDIDATES, pattern, pattern, pattern)
    found = [it for it in found if it["document"] not in (*case.facts["notes"], _document(case))]
    # An origin is the earliest. A source is the paper that has most to say.
    if "introduced_by" not in case.facts["relations"]:
        found.sort(
            key=lambda it: (not it["in_title"], not it["in_abstract"], -(it["passages"] or 0))
        )
    return [_repointed(case, it) for it in found[:_MOST_OFFERED]]


def _document(case: Case) -> str:
    return str(case.finding["document"])


def _repointed(case: Case, paper: Row) -> Repair:
    name, term, note = paper["document"], case.facts["term"], case.note
    relations, fields = case.facts["relations"], read(case.note).fields
    for old in {it for relation in relations for it in read(note).listed(relation)}:
        if "source" in relations:
            note = _with_citations_replaced(note, old, paper)
    for relation in relations:
        note = with_field(note, relation, [name] if isinstance(fields[relation], list) else name)
    old_notes = ", ".join(code_span(it, _LONGEST_ID) for it in case.facts["notes"])
    named = " and ".join(f"`{it}`" for it in relations)
    explanation = (
        f"Its {named} named {old_notes}, where {as_markdown(term)} was not found. "
        f"`{name}` is now named instead."
    )
    role = " and the ".join("source" if it == "source" else "origin" for it in relations)
    return Repair(
        f"Name {name} as the {role}: {_where(paper, term)}",
        [NoteChange(with_paragraph_under(note, "Sources?", explanation), explanation)],
    )


def _where(paper: Row, term: str) -> str:
    if paper["in_title"] or paper["in_abstract"]:
        return f'its {"title" if paper["in_title"] else "abstract"} has "{term}"'
    if paper["passages"]:
        return f'{paper["passages"]} passages of its paper have "{term}"'
    return f'its keywords have "{term}", though its paper is not held to confirm that'


def _with_citations_replaced(note: EditedFile, old: str, paper: dict[str, Any]) -> EditedFile:
    """Rewrite each line that is only a citation, as `Lee et al. (2020), LIT-1 — ARXIV-….` is."""
    if not (paper["first_author"] and paper["published"] and paper["arxiv_id"]):
        return note
    citation = re.compile(
        rf"^ *([\w'’-]+ et al\. \(\d{{4}}\)), (\[?{re.escape(old)}(?:\]\([^()\s]*\))?)"
        r"( — \[?ARXIV-[\d.]*\d(?:\]\([^()\s]*\))?)?\.?$",
        re.MULTILINE,
    )
    authors = f"{as_markdown(paper['first_author'])} et al. ({paper['published'].year})"
    for found in reversed(list(citation.finditer(note.text))):
        link = found[2].replace(old, paper["document"])
        arxiv = re.sub(r"\d{4}\.\d{4,5}", paper["arxiv_id"], found[3] or "")
        end = found.end(3) if found[3] else found.end(2)
        note = note.edited(found.start(1), end, f"{authors}, {link}{arxiv}")
    return note


def _removed(case: Case) -> list[Repair]:
    """For an item of a list that says nothing else."""
    line, term, lines = case.facts["line"], case.facts["term"], case.note.text.split("\n")
    item = _BULLET.fullmatch(read(case.note).body.split("\n")[line - 1])
    following = "".join(lines[line : line + 1])
    sibling = _BULLET.fullmatch(following)
    goes_on = following.strip() and not (item and sibling and sibling[1] <= item[1])
    if not item or goes_on or re.search(r"[,;:]|\band\b", item[2].replace(term, "")):
        return []
    if len(item[2].split()) > len(term.split()) + _MOST_WORDS_BESIDE_TERM:
        return []
    start, end = case.note.line_span(line)
    explanation = (
        f'Removed the item "{as_markdown(item[2])}". The paper never mentions {as_markdown(term)}.'
    )
    change = NoteChange(case.note.edited(max(start - 1, 0), end, ""), explanation)
    return [Repair(f'Remove the item "{item[2]}"', [change])]


def _disclaimed(case: Case) -> list[Repair]:
    term = as_markdown(case.facts["term"])
    # A line of the front matter is blank in the body, so the sentence then goes last.
    quote = read(case.note).body.split("\n")[case.facts["line"] - 1].strip()
    sentence = f'The paper itself never mentions "{term}".'
    note = with_sentence(case.note, quote or sentence, sentence)
    explanation = f'It credited the paper with "{term}". It now says that the paper lacks the term.'
    return [Repair("Say that the paper never mentions it", [NoteChange(note, explanation)])]
