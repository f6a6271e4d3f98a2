"""Lists what the model has not been asked yet, the most useful first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from tasks.load.notes.linked_papers import PaperLink, paper_links
from tasks.load.parallel_reading import paper_files
from tasks.load.second_readings.statements import Statement, read_statements, statement_key
from tasks.project.answers import Answer, Topic, answer_files, read_answer
from tasks.project.layout import Project
from tasks.project.problems import InputError
from tasks.project.second_reader import SecondReaderSettings
from tasks.project.settings import load_settings
from tasks.tickets.documents import Record
from tasks.tickets.refresh import ensure_ingested
from warehouse.reader import Row
from warehouse.writer import writing

_STATEMENTS_A_QUESTION = 6
_MOST_SOURCES = 3
_FEWEST_UNKNOWN_CELLS = 2

# The kinds of question, in the order in which they are asked.
_FIRST_OF_A_NOTE, _CLAIMS, _REST_OF_A_NOTE, _MEANINGS = range(4)

_STRONG = re.compile(
    r"\b(?:all|any|always|never|every|no|only|cannot|best|better|worse|beats?|match(?:es)?|"
    r"outperform\w*|improv\w+|reduc\w+|prov(?:es?|en)|shows?|because|due to|comes? from)\b|\d\.\d",
    re.IGNORECASE,
)
_YEAR = re.compile(r"\(\d{4}\)")
_LOWER_CASE_WORD = re.compile(r"\b(?!(?:et|al|and)\b)[a-z]{2}")

_NOTES = """
    with cited as (
        select file, count(distinct links.source_id) as citations
        from internal.document_links as links
        join internal.document_names on name = lower(target)
        group by file
    ),
    resting as (
        select source_id, count(distinct lower(target)) as sources
        from internal.document_links where relation in ('source', 'introduced_by')
        group by source_id
    )
    select source_id as file, document, arxiv_id, coalesce(citations, 0) as citations,
        coalesce(sources, 0) as sources
    from internal.documents
    join internal.sources as files using (source_id)
    left join cited on cited.file = documents.source_id
    left join resting using (source_id)
    where standing = 'current' and state = 'loaded'
    order by filed desc nulls last, source_id
"""
_PAPERS = """
    select paper_id, source_id as file, arxiv,
        source_id in (select source_id from internal.cells where role = 'score') as has_scores
    from internal.papers join internal.sources using (source_id)
    where state = 'loaded' and source_id in (select source_id from internal.passages)
    order by paper_id
"""
_UNKNOWN_CELLS = f"""
    select paper_id, table_id, count(*) as cells
    from internal.cells
    where role = 'score' and value is not null and paper_id is not null and table_id is not null
        and (system is null or coalesce(dataset_name, inferred_dataset) is null
            or coalesce(metric, inferred_metric) is null)
    group by all having cells >= {_FEWEST_UNKNOWN_CELLS}
    order by all
"""


@dataclass(frozen=True)
class Question:
    """One request's worth of work on one paper."""

    topic: Topic
    paper_id: str
    paper_content: str
    asked: tuple[str, ...] = ()
    """A note's statements, or a table's id. Empty for a paper's claims."""
    document: str | None = None
    only_source: bool = False
    paragraphs: tuple[str, ...] = ()
    """Those of the note that hold more than the statements."""

    def __str__(self) -> str:
        if self.topic == "contradictions":
            return f"{self.document} against {self.paper_id}"
        return f"the {self.topic} of {', '.join((self.paper_id, *self.asked))}"


Ranked = tuple[tuple[int, ...], Question]


def open_questions(project: Project, settings: SecondReaderSettings, retry: bool) -> list[Question]:
    """With `retry`, also those whose stored reply could not be read."""
    with writing(project.warehouse) as writer:
        ensure_ingested(project, writer)
        notes, links, record = writer.rows(_NOTES), paper_links(writer), Record(writer)
        papers = {it["paper_id"]: it for it in writer.rows(_PAPERS)}
        tables = writer.grouped("paper_id", _UNKNOWN_CELLS)
    contents = {it.name: it.content_key for it in paper_files(project)}
    for paper_id, paper in list(papers.items()):
        paper["content"], paper["citations"] = (contents.get(paper["file"]) or "")[:16], 0
        try:
            answers = [read_answer(project, it) for it in answer_files(project, paper_id)]
        except InputError:
            # Loading reports the file. Until it is repaired, what was asked is not known.
            del papers[paper_id]
            continue
        paper["asked"] = {
            item
            for answer in answers
            if answer.paper_content == paper["content"] and _counts(answer, settings, retry)
            for item in _items(answer, record)
        }

    names = "|".join(map(re.escape, ("note", *load_settings(project).conventions.record_names)))
    of_record = re.compile(rf"\b(?:this|the|our) (?:{names})\b", re.IGNORECASE)
    ranked: list[Ranked] = []
    for note in notes:
        for link in _papers_of(links.get(note["file"], [])):
            if link.paper_id in papers:
                paper = papers[link.paper_id]
                paper["citations"] += 1
                with suppress(InputError):
                    stated = read_statements(project, note["file"])
                    stated = [it for it in stated if not of_record.search(it.text)]
                    ranked += _about_note(note, stated, link, paper)
    for paper in papers.values():
        ranked += _about_paper(paper, tables.get(paper["paper_id"], []))
    return [question for _, question in sorted(ranked, key=lambda it: it[0])]


def _counts(answer: Answer, settings: SecondReaderSettings, retry: bool) -> bool:
    """A reply that could not be read was paid for too, and would most likely come again."""
    if answer.model != settings.model:
        return False
    has_more_room = answer.reply == "cut_off" and settings.reply_tokens > answer.reply_tokens
    return answer.reply == "read" or not (retry or has_more_room)


def _items(answer: Answer, record: Record) -> list[tuple[str, ...]]:
    """Statements count one by one, so that an edit to a note asks only about what it changed."""
    if answer.topic == "claims":
        return [("claims",)]
    if answer.topic == "meanings":
        return [("meanings", it) for it in answer.asked]
    document = record.current_id(answer.document or "")
    return [("contradictions", document, statement_key(it)) for it in answer.asked]


def _papers_of(links: list[PaperLink]) -> list[PaperLink]:
    """The paper that a document is about, or else its first few sources."""
    own = [it for it in links if it.relation in ("own", "paper")]
    return own[:1] or list({it.paper_id: it for it in links}.values())[:_MOST_SOURCES]


def _about_note(
    note: Row, stated: list[Statement], link: PaperLink, paper: Row
) -> Iterator[Ranked]:
    is_practice = link.relation not in ("own", "paper")
    own_ids = {note["document"], note["arxiv_id"], link.note, paper["arxiv"]}
    statements = {
        it.key: it
        for it in stated
        # A practice's title is its advice. Other headings state nothing.
        if (not it.heading or (is_practice and it.heading == 1)) and _is_about_paper(it, own_ids)
        if ("contradictions", note["document"], it.key) not in paper["asked"]
    }
    ordered = sorted(
        statements.values(), key=lambda it: not (it.heading or _STRONG.search(it.paragraph))
    )
    # A few statements that are left of a note are usually an edit, which is worth asking soon.
    is_continued = len(ordered) > _STATEMENTS_A_QUESTION and any(
        it[:2] == ("contradictions", note["document"]) for it in paper["asked"]
    )
    for batch, start in enumerate(range(0, len(ordered), _STATEMENTS_A_QUESTION)):
        chosen = sorted(ordered[start : start + _STATEMENTS_A_QUESTION], key=lambda it: it.line)
        question = Question(
            "contradictions",
            paper["paper_id"],
            paper["content"],
            tuple(it.text for it in chosen),
            note["document"],
            only_source=not is_practice or note["sources"] == 1,
            paragraphs=tuple(
                dict.fromkeys(it.paragraph for it in chosen if it.paragraph != it.text)
            ),
        )
        tier = _REST_OF_A_NOTE if batch or is_continued else _FIRST_OF_A_NOTE
        yield (tier, batch, not is_practice, -note["citations"]), question


def _is_about_paper(statement: Statement, own_ids: set[str | None]) -> bool:
    """A paragraph that names another document may be reporting that one."""
    text = statement.text
    return (
        own_ids.issuperset(statement.ids)
        and len(re.findall(r"[^\W\d]{2,}", text)) >= 2
        # A byline has a year, and otherwise only names.
        and not (_YEAR.search(text) and not _LOWER_CASE_WORD.search(text))
    )


def _about_paper(paper: Row, tables: list[Row]) -> Iterator[Ranked]:
    paper_id, content, citations = paper["paper_id"], paper["content"], paper["citations"]
    if paper["has_scores"] and ("claims",) not in paper["asked"]:
        yield (_CLAIMS, -citations), Question("claims", paper_id, content)
    for table in tables:
        if ("meanings", table["table_id"]) not in paper["asked"]:
            question = Question("meanings", paper_id, content, (table["table_id"],))
            yield (_MEANINGS, -citations, -table["cells"]), question
