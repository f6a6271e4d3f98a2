"""Pairs real notes with their papers, and checks a note's text as a project's loader would."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from quality.checks.base import Flagged
from quality.checks.unsupported_number import judge
from tasks.extract.notes.passages import PROSE_FIELDS, paragraphs_of
from tasks.load.cell_rows import add_unannotated
from tasks.load.file_rows import FileRows
from tasks.load.notes.numbers import IndexedPaper, note_ties, result_rows
from tasks.project.conventions import Conventions
from tasks.read.markdown import note_document
from tasks.read.named_grids import named_grids
from tasks.read.notes import parse_note
from tasks.resolve.note_numbers import NoteTies
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.papers import CellRow

_ARXIV = re.compile(r"\d{4}\.\d{4,5}")


def notes_by_paper(notes: Path, papers: Path) -> dict[Path, list[Path]]:
    """A paper's name has its note's first arXiv id, or is the first word of its note's title.

    A reading takes the paper of the note that its `paper` field names.
    """
    texts = {it: it.read_text(encoding="utf-8") for it in sorted(notes.rglob("*.md"))}
    by_name = {path.stem: text for path, text in texts.items()}
    found: dict[Path, list[Path]] = {}
    for path, text in texts.items():
        about = by_name.get(parse_note(text, path.name).field("paper") or "", text)
        arxiv = _ARXIV.search(about)
        title = re.findall(r"\w+", (parse_note(about, path.name).title or "").lower())
        for paper in sorted(papers.iterdir()):
            if (arxiv and arxiv[0] in paper.name) or paper.stem.lower() in title[:1]:
                found.setdefault(paper, []).append(path)
                break
    return found


def read(paper: IndexedPaper, name: str, text: str, vocabulary: Vocabulary) -> NoteTies:
    note, rows = parse_note(text, name), FileRows(name)
    for table in named_grids(note_document(note, name).tables):
        add_unannotated(rows, table, name, vocabulary, document=name, second_hand=True)
    paragraphs = list(paragraphs_of(note.prose(*PROSE_FIELDS)))
    names = {name, *_ARXIV.findall(text)[:1]}
    return note_ties(paper, note, paragraphs, rows.of(CellRow), names, Conventions())


def findings(
    paper: IndexedPaper, name: str, text: str, vocabulary: Vocabulary
) -> Iterator[Flagged]:
    """As for a note that pins no version."""
    rows = list(result_rows(paper, "paper", read(paper, name, text, vocabulary).ties()))
    results = [
        asdict(it) | {"source_id": name, "candidates": json.dumps(it.candidates)}
        for it in rows
        if it.outcome != "agrees"
    ]
    note = dict.fromkeys(("note_version", "paper_version", "same_version")) | {
        "source_id": name,
        "document": name,
        "paper_id": paper.source,
        "paper_file": "paper",
        "whole": paper.numbers.is_whole,
        "agreeing": len(rows) - len(results),
    }
    return (it for it in judge(note, results) if isinstance(it, Flagged))
