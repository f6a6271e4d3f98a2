"""Changes one number at a time in a folder of real papers, and counts the changes that are found.

A change is found if it raises an alarm that names the changed number. Only what a change can affect
is done again: an average's table is audited alone, and a slip's paper is loaded once, after which
its text is extracted, tied and checked for each slip.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.spoiled.changes import AVERAGE, SLIPS, Slip, SpoiledAverage, slips, spoiled_averages
from benchmarks.spoiled.papers import load, read_folder, source_of
from quality.checks.base import Flagged
from quality.checks.prose_mismatch.figures import check_figures
from tasks.extract.figures import figures_in
from tasks.extract.sentences import find_sentences
from tasks.load.file_rows import FileRows, Source
from tasks.load.papers.inferred.figures import add_ties
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.load.sources import synchronize
from tasks.project.layout import Project
from tasks.read.document import Document
from tasks.read.named_grids import named_grids
from tasks.resolve.figures import Context, tie_sentence
from tasks.standalone_audit import audit_sources
from warehouse.rows.figures import StatedFigureCellRow, StatedFigureRow
from warehouse.rows.papers import CellRow
from warehouse.writer import in_memory


def measure(papers: Mapping[str, Document], sample: int, seed: int) -> dict[str, Counter[str]]:
    """By kind of change, how many were `possible`, `tried`, `found`, and found or `listed`.

    All slips in sentences are tried, and a sample of the averages.
    """
    draw = random.Random(seed)
    counts = {kind: Counter[str]() for kind in (AVERAGE, *SLIPS)}
    averages: list[SpoiledAverage] = []
    by_paper: dict[str, list[Slip]] = {}
    for name, paper in papers.items():
        tables = named_grids(paper.tables)
        averages += spoiled_averages(paper, tables, draw)
        by_paper[name] = list(slips(paper, tables, draw))
    counts[AVERAGE]["possible"] = len(averages)
    for alarms in _audit_averages(draw.sample(averages, min(sample, len(averages)))):
        counts[AVERAGE].update(tried=1, found=int(any(alarms)), listed=int(bool(alarms)))
    for kind, alarms in _check_slips(papers, by_paper):
        counts[kind].update(possible=1, tried=1, found=int(any(alarms)), listed=int(bool(alarms)))
    return counts


def _audit_averages(changes: Sequence[SpoiledAverage]) -> Iterator[list[bool]]:
    """For each change, whether each of the findings that name its number is an alarm."""
    named = {f"change{at}": it for at, it in enumerate(changes)}
    audit = audit_sources(
        {name: partial(source_of, name, it.document) for name, it in named.items()}
    )
    if audit.failures:
        raise SystemExit("\n".join(audit.failures))
    for name, change in named.items():
        own = (it for it in audit.findings if it.file == name)
        yield [it.is_alarm for it in own if _names(it.printed, change.spoiled)]


def _check_slips(
    papers: Mapping[str, Document], by_paper: Mapping[str, Sequence[Slip]]
) -> Iterator[tuple[str, list[bool]]]:
    changes: dict[str, Slip] = {}
    rows = FileRows("slips")
    for name in filter(by_paper.get, by_paper):
        paper = load(source_of(name, papers[name]))
        rows.extend(paper.file_rows.of(CellRow))
        for slip in by_paper[name]:
            changes[change_id := f"change{len(changes)}"] = slip
            stated = _rows_with(paper, slip, change_id)
            rows.extend([*stated.of(StatedFigureRow), *stated.of(StatedFigureCellRow)])
    with TemporaryDirectory() as empty:
        project = Project(Path(empty))
        with in_memory(project.warehouse) as writer:
            synchronize(project, writer, "paper", [Source("slips", lambda: rows, "1")], gated=False)
            flagged = [it for it in check_figures(writer) if isinstance(it, Flagged)]
    for change_id, slip in changes.items():
        own = (it for it in flagged if it.subject.paper_id == change_id)
        naming = (
            it for it in own if it.discrepancy and _names(it.discrepancy.printed, slip.spoiled)
        )
        yield slip.kind, [it.severity != "info" for it in naming]


def _rows_with(paper: LoadedPaper, slip: Slip, change_id: str) -> FileRows:
    """The rows that the sentence with the slip gives."""
    stated = paper.statements
    passage = replace(paper.document.passages[slip.passage], text=slip.text)
    found = find_sentences(Document([], passages=[passage]), paper.tables)
    before = [it for it in stated.sentences if it.passage < slip.passage]
    after = [it for it in stated.sentences if it.passage > slip.passage]
    sentences = [*before, *(replace(it, passage=slip.passage) for it in found), *after]
    changed = range(len(before), len(before) + len(found))
    first_after = len(stated.sentences) - len(after)
    shift = changed.stop - first_after
    figures = [
        *(it for it in stated.figures if it.sentence < changed.start),
        *(it for at in changed for it in figures_in(sentences[at].text, at)),
        *(
            replace(it, sentence=it.sentence + shift)
            for it in stated.figures
            if it.sentence >= first_after
        ),
    ]
    copy = LoadedPaper(
        change_id,
        paper.source,
        paper.document,
        replace(stated, sentences=sentences, figures=figures),
        paper.tables,
        paper.vocabulary,
        FileRows(change_id),
    )
    context = Context(sentences, figures, paper.mentions)
    unchanged = {it.text for it in stated.sentences[changed.start : first_after]}
    for at in changed:
        if sentences[at].text not in unchanged:
            add_ties(copy, tie_sentence(context, at))
    return copy.file_rows


def _names(printed: str | None, number: str) -> bool:
    numbers = re.findall(r"\d*\.\d+|\d+", (printed or "").replace(",", ""))
    return float(number) in map(float, numbers)


def report(counts: Mapping[str, Counter[str]]) -> Iterable[str]:
    sentences = sum((counts[kind] for kind in SLIPS), Counter[str]())
    for kind, count in {**counts, "sentence, any slip": sentences}.items():
        if tried := count["tried"]:
            yield (
                f"{kind}: {count['found']} of {tried} found ({count['found'] / tried:.0%}), "
                f"{count['listed'] / tried:.0%} with info; {count['possible']} could be tried"
            )
        else:
            yield f"{kind}: no number to change"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of papers")
    parser.add_argument("--sample", type=int, default=200, help="averages to spoil")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    papers = dict(read_folder(arguments.folder))
    print(*report(measure(papers, arguments.sample, arguments.seed)), sep="\n")


if __name__ == "__main__":
    main()
