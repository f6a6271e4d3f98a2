"""Real notes beside their papers, judged by the loader's and the check's own functions."""

import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from quality.checks.base import Flagged
from quality.checks.unsupported_term import judge
from tasks.extract.notes.passages import ARXIV_NUMBER, PROSE_FIELDS, paragraphs_of
from tasks.load.document_cache import DocumentCache, DocumentFile, content_key
from tasks.load.notes.linked_papers import PaperLink
from tasks.load.notes.terms import term_rows
from tasks.project.problems import InputError
from tasks.read.notes import Note, parse_note
from tasks.resolve.names import prose_key
from tasks.resolve.terms import PaperText
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.techniques import CreditedTermRow, SearchedPaperRow

_RELATIONS = ("paper", "source", "introduced_by")
_PAPER_SUFFIXES = (".pdf", ".html", ".tex")


@dataclass(frozen=True)
class RealNote:
    """A note, with the papers that it is about or rests on."""

    name: str
    text: str
    papers: dict[PaperLink, PaperText]

    @property
    def is_practice(self) -> bool:
        return next(iter(self.papers)).relation not in ("own", "paper")

    def findings(self, vocabulary: Vocabulary, text: str | None = None) -> list[Flagged]:
        """Of the note as it is, or with this text instead."""
        note = parse_note(text or self.text, self.name)
        paragraphs = list(paragraphs_of(note.prose(*PROSE_FIELDS)))
        rows = list(term_rows(note, paragraphs, list(self.papers), self.papers.get, vocabulary))
        searched = [it for it in rows if isinstance(it, SearchedPaperRow)]
        document = {
            "source_id": self.name,
            "document": Path(self.name).stem,
            "version": None,
            "origin_is_flagged": False,
            "papers": [asdict(it) | {"version": None} for it in searched],
            "listed": [
                {"relation": relation, "position": at, "target": target}
                for relation in _RELATIONS
                for at, target in enumerate(note.listed(relation), 1)
            ],
        }
        terms = [asdict(it) for it in rows if isinstance(it, CreditedTermRow)]
        return [it for it in judge(document, terms) if isinstance(it, Flagged)]


def read_papers(folder: Path, cache: DocumentCache) -> dict[str, PaperText]:
    """By arXiv id and by title. A folder with a .tex file in it is one paper."""
    papers: dict[str, PaperText] = {}
    for path in _paper_paths(folder):
        try:
            document = cache.document(DocumentFile(path, path.name, content_key(path)))
        except InputError as error:
            print(f"Left out: {error}")
            continue
        text, numbered = PaperText(document), re.search(ARXIV_NUMBER, path.name)
        for key in (numbered and numbered[0], document.arxiv, prose_key(document.title or "")):
            if key:
                papers.setdefault(key, text)
    return papers


def _paper_paths(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.is_dir() and not any(path.glob("*.tex")):
            yield from _paper_paths(path)
        elif path.is_dir() or path.suffix.lower() in _PAPER_SUFFIXES:
            yield path


def read_notes(folder: Path, papers: dict[str, PaperText]) -> list[RealNote]:
    """Those that have a paper: by their `arxiv`, their title, or the notes that they name."""
    notes: dict[str, tuple[str, Note]] = {}
    for path in sorted(folder.rglob("*.md")):
        name, text = str(path.relative_to(folder)), path.read_text(encoding="utf-8")
        try:
            notes[name] = text, parse_note(text, name)
        except InputError as error:
            print(f"Left out: {error}")
    own = {
        Path(name).stem: paper
        for name, (_, note) in notes.items()
        if not any(note.listed(it) for it in _RELATIONS) and (paper := _paper_of(note, papers))
    }
    linked = []
    for name, (text, note) in notes.items():
        named = [("own", 1, Path(name).stem)]
        named += [(it, *target) for it in _RELATIONS for target in enumerate(note.listed(it), 1)]
        its = {
            PaperLink(relation, at, target, target, f"{target}'s paper", ""): own[target]
            for relation, at, target in named
            if target in own
        }
        if its:
            linked.append(RealNote(name, text, its))
    return linked


def _paper_of(note: Note, papers: dict[str, PaperText]) -> PaperText | None:
    numbered = re.search(ARXIV_NUMBER, f"{note.field('arxiv')} {note.field('url')}")
    return papers.get(numbered[0] if numbered else "") or papers.get(prose_key(note.title or ""))
