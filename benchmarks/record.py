"""Times `check` on a record whose notes stand beside copies of real papers.

A note is made of its paper's own sentences and a part of one of its tables, so that every check has
work in it. Each paper has a note, a reading and a practice. The other notes have no paper file.
"""

import argparse
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

from benchmarks.measuring import timed_with_workers
from benchmarks.reading_list import papers_in, write_copy
from tasks.extract.sentences import find_sentences
from tasks.read.formats import read_document
from tasks.read.grids import Grid
from tasks.read.named_grids import named_grids

_CHARACTERS = 8000
_SENTENCES_A_PARAGRAPH = 4
_TABLE_ROWS, _TABLE_COLUMNS = 5, 4


class RealPaper(NamedTuple):
    """A paper's file, and what notes are made of."""

    path: Path
    title: str
    first_author: str
    sentences: list[str]
    grids: list[Grid]

    @classmethod
    def read(cls, path: Path) -> "RealPaper":
        document = read_document(path, path.name)
        tables = named_grids(document.tables)
        sentences = find_sentences(document, [it.name for it in tables])
        return cls(
            path,
            document.title or path.stem,
            document.first_author or "",
            [it.text for it in sentences],
            [it.grid for it in tables],
        )


def note(fields: dict[str, object], paper: RealPaper, draw: random.Random) -> str:
    paragraphs: list[str] = []
    while sum(map(len, paragraphs)) < _CHARACTERS:
        paragraphs.append(" ".join(draw.choices(paper.sentences, k=_SENTENCES_A_PARAGRAPH)))
    if paper.grids and draw.random() < 0.5:
        paragraphs.insert(2, _table(draw.choice(paper.grids)))
    front_matter = yaml.safe_dump({"status": "Active", "date": "2026-01-01", **fields})
    return f"---\n{front_matter}---\n\n# {fields['title']}\n\n" + "\n\n".join(paragraphs) + "\n"


def _table(grid: Grid) -> str:
    columns = grid.columns[:_TABLE_COLUMNS]
    rows = [["System", *columns], ["---"] * (len(columns) + 1)]
    rows += [
        [row.label, *(row.cells[it].text if it in row.cells else "" for it in columns)]
        for row in grid.rows[:_TABLE_ROWS]
    ]
    return "\n".join(f"| {' | '.join(it.replace('|', '/') for it in row)} |" for row in rows)


def fill(project: Path, real: list[RealPaper], papers: int, notes: int) -> None:
    draw, record = random.Random(0), project / "record"
    (project / "sources").mkdir()
    for number in range(notes - 2 * papers):
        paper, name = real[number % len(real)], f"LIT-{number:04}"
        identity = {
            "title": f"{paper.title}, part {number}",
            "first_author": paper.first_author,
            "arxiv": f"2401.{number:05}",
        }
        documents: dict[str, dict[str, object]] = {name: {**identity, "published": "2024-01-01"}}
        if number < papers:
            source = write_copy(paper.path, number, project / "sources").relative_to(project)
            paper_file = {"id": f"paper{number}", "source": str(source), **identity}
            text = yaml.safe_dump({key: value for key, value in paper_file.items() if value})
            (project / "papers" / f"paper{number}.yaml").write_text(text, encoding="utf-8")
            documents[f"NOTE-{number:04}"] = {"title": f"A reading of {name}", "paper": name}
            documents[f"SOTA-{number:04}"] = {
                "title": f"Follow {name}",
                "source": [name],
                "introduced_by": [name],
            }
        for document, fields in documents.items():
            (record / f"{document}.md").write_text(note(fields, paper, draw), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of papers as PDF or HTML")
    parser.add_argument("--papers", type=int, default=300, help="how many copies of them")
    parser.add_argument("--notes", type=int, default=1500)
    arguments = parser.parse_args()
    real = [RealPaper.read(it) for it in papers_in(arguments.folder)[: arguments.papers]]
    # A conversion to HTML that failed has no text to make notes of.
    real = [it for it in real if it.sentences]
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        timed_with_workers("init", project, "--empty")
        fill(project, real, arguments.papers, arguments.notes)
        seconds, gigabytes = timed_with_workers("-C", project, "check")
        print(f"{arguments.notes:,} notes, {arguments.papers} papers: ", end="")
        print(f"first check {seconds:.0f} s and {gigabytes:.2f} GB", flush=True)
        with (project / "record" / "LIT-0000.md").open("a", encoding="utf-8") as changed:
            changed.write("\n" + " ".join(real[0].sentences[:_SENTENCES_A_PARAGRAPH]) + "\n")
        print(f"one note changed: {timed_with_workers('-C', project, 'check')[0]:.1f} s")


if __name__ == "__main__":
    main()
