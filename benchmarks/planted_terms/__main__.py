"""Plants one technique at a time in real notes, and lists the findings on the unchanged notes.

A plant is found if it raises a new finding that names the technique. Each note is judged by the
functions that the loader and the check call, without a warehouse.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.planted_terms.plants import plants
from benchmarks.planted_terms.record import RealNote, read_notes, read_papers
from quality.checks.base import Flagged
from tasks.load.document_cache import DocumentCache
from tasks.resolve.vocabulary import Vocabulary


def measure(notes: Sequence[RealNote], seed: int) -> dict[tuple[str, str], Counter[str]]:
    """By note, kind of term and wording: how many were `planted`, `ticketed`, and only `listed`."""
    vocabulary = Vocabulary()
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for note in notes:
        before = {it.subject.id for it in note.findings(vocabulary)}
        for plant in plants(note, random.Random(f"{seed} {note.name}")):
            new = [
                it for it in note.findings(vocabulary, plant.text) if it.subject.id not in before
            ]
            hits = [it for it in new if _names(it, plant.technique)]
            ticketed = any(it.severity != "info" for it in hits)
            groups = ("note", note.name), ("kind", plant.kind), ("wording", plant.wording)
            for group in (*groups, ("total", "all")):
                listed = bool(hits) and not ticketed
                counts[group].update(planted=1, ticketed=int(ticketed), listed=int(listed))
    return counts


def _names(finding: Flagged, technique: str) -> bool:
    words = str((finding.facts or {})["term"]).lower().split()
    return not set(words).isdisjoint(technique.lower().split())


def _print_recall(counts: dict[tuple[str, str], Counter[str]]) -> None:
    for heading in ("note", "wording", "kind", "total"):
        print(f"\n| {heading} | planted | ticketed | only listed |\n|---|--:|--:|--:|")
        for (group, name), it in counts.items():
            if group == heading:
                ticketed = f"{it['ticketed']} ({it['ticketed'] / it['planted']:.0%})"
                print(f"| {name} | {it['planted']} | {ticketed} | {it['listed']} |")


def _print_findings(notes: Sequence[RealNote]) -> None:
    vocabulary = Vocabulary()
    findings = [it for note in notes for it in note.findings(vocabulary)]
    alarms = sum(it.severity != "info" for it in findings)
    print(f"{len(notes)} unchanged notes: {alarms} alarms, and {len(findings) - alarms} as info.")
    for it in sorted(findings, key=lambda it: it.severity == "info"):
        print(f"\n{it.severity or 'alarm'}: {it.title}\n  {' '.join(it.message.split())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="a folder of notes and practices")
    parser.add_argument("papers", type=Path, help="a folder of their papers")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the read papers")
    parser.add_argument("--no-plants", action="store_true", help="only judge the unchanged notes")
    arguments = parser.parse_args()
    for folder in (arguments.notes, arguments.papers):
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder.")
    with TemporaryDirectory() as temporary:
        papers = read_papers(arguments.papers, DocumentCache(arguments.cache or Path(temporary)))
    if not (notes := read_notes(arguments.notes, papers)):
        parser.error("No note has its paper there. They are matched by arXiv id or by title.")
    _print_findings(notes)
    if not arguments.no_plants:
        _print_recall(measure(notes, arguments.seed))


if __name__ == "__main__":
    main()
