import argparse
import json
import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.spoiled_notes.changes import KINDS, Change, changes
from benchmarks.spoiled_notes.notes import findings, notes_by_paper
from quality.checks.base import Flagged
from tasks.load.notes.numbers import indexed
from tasks.load.papers import paper_cells
from tasks.project.layout import Project
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.vocabulary import Vocabulary


def own_finding(found: list[Flagged], change: Change, text: str) -> Flagged | None:
    """Being listed under "pin the version" does not count."""
    line = text.count("\n", 0, change.start) + 1
    for finding in found:
        facts = finding.facts or {}
        if (facts.get("text"), facts.get("line")) == (change.new, line) and not finding.severity:
            return finding
    return None


def shares(found: Counter[str], tried: Counter[str]) -> str:
    return "; ".join(
        f"{it}s {found[it]} of {tried[it]}"
        + f" ({found[it] / (tried[it] or 1):.0%})" * bool(tried[it])
        for it in KINDS
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description="How many changed numbers are found in real notes."
    )
    parser.add_argument("notes", type=Path, help="a folder of notes")
    parser.add_argument("papers", type=Path, help="a folder of their papers")
    parser.add_argument("--most", type=int, default=20, help="changes of each kind in each note")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verbose", action="store_true", help="list the alarms and the misses")
    options = parser.parse_args()
    vocabulary = Vocabulary()
    all_found, all_tried, patches = Counter[str](), Counter[str](), Counter[bool]()
    for source, notes in notes_by_paper(options.notes, options.papers).items():
        with TemporaryDirectory() as folder:
            file = parse_yaml(
                json.dumps({"id": "paper", "source": str(source.resolve())}), "p.yaml"
            )
            cells = paper_cells(file, Project(Path(folder)), vocabulary)
        assert cells.read
        paper = indexed(cells, vocabulary)
        for note in notes:
            text, chance = note.read_text(encoding="utf-8"), random.Random(options.seed)
            alarms = list(findings(paper, note.stem, text, vocabulary))
            possible = list(changes(text, cells.read.document, chance))
            chance.shuffle(possible)
            found, tried = Counter[str](), Counter[str]()
            for change in possible:
                if tried[change.kind] == options.most:
                    continue
                tried[change.kind] += 1
                spoiled = list(findings(paper, note.stem, change.applied_to(text), vocabulary))
                if finding := own_finding(spoiled, change, text):
                    found[change.kind] += 1
                    if offered := finding.evidence.replace(",", "").split()[1:]:
                        patches[float(change.old.replace(",", "")) in map(float, offered)] += 1
                elif options.verbose:
                    around = " ".join(text[max(0, change.start - 60) : change.start + 40].split())
                    print(f"  missed: {change.old} as {change.new} ({change.kind}) in {around}")
            print(f"{note.stem}: {shares(found, tried)}; findings as it is: {len(alarms)}")
            for alarm in alarms if options.verbose else ():
                print(f"  {alarm.title}\n    {alarm.message.splitlines()[0]}")
            all_found += found
            all_tried += tried
    print(f"All: {shares(all_found, all_tried)}")
    print(f"Patches that offer the right number: {patches[True]} of {patches.total()}")


if __name__ == "__main__":
    main()
