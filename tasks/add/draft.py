"""Writes a draft of a paper file. What could accuse the paper stays commented out."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from quality.headings import PERHAPS_NO_SCORE, suggests
from tasks.add.comparisons import Comparison, comparisons
from tasks.add.yaml_text import comment, scalar
from tasks.read.grids import Grid, GridRow
from tasks.read.named_grids import NamedGrid
from tasks.resolve.labels import read_heading
from tasks.resolve.row_factors import System, read_systems, slug
from tasks.resolve.vocabulary import Vocabulary

Metadata = dict[str, Any]
"""A paper file's keys above its tables."""
Header = Mapping[str, str]
"""The `id`, `first_author`, `published` and `arxiv` of another paper file, as typed."""

MOST_CLAIMS = 3
_MOST_QUOTATIONS = 3
_LONGEST_KEY = 300
_TIMINGS = ("seconds", "steps_per_second")

_CITATION = re.compile(
    r"[^\W\d][\w'’-]+ et al\.?,? ?\(?(?:(?:19|20)\d\d)?|\(.*?\b(?:19|20)\d\d[a-z]?\)|\[[\d, ]+\]"
)
_OPERATIONS = re.compile(r"[kmgt]?ops", re.IGNORECASE)

_HEADER = """\
# Drafted by `remeasure add`. It loads as it is, and its tables and sentences are checked.
# `remeasure tables --grid` prints its tables as they were read.
format: 1"""
_LISTING_HEADER = """\
# Drafted by `remeasure add --record` from arXiv's metadata. It has no `source` yet. That command
# adds one once arXiv or a local folder has the paper.
format: 1"""
_CLAIMS_HELP = """\
claims:
  # A claim that the paper makes is checked for its arithmetic, confounds, noise and protocol."""


def draft(
    paper_id: str,
    metadata: Metadata,
    source: str,
    tables: Sequence[NamedGrid],
    vocabulary: Vocabulary,
    other_papers: Sequence[Header],
) -> str:
    lines = [_HEADER, *_key_lines({"id": paper_id, **metadata, "source": source}), "", "tables:"]
    claims: list[tuple[str, Grid, Comparison]] = []
    quotations: list[str] = []
    used_ids: set[str] = set()
    for at, table in enumerate(tables, 1):
        table_id = slug(table.name, "-")[:60] or "table"
        table_id += f"-{at}" * (table_id in used_ids)
        used_ids.add(table_id)
        caption = table.printed.caption or ""
        systems = read_systems(table.grid, caption, vocabulary)
        systems = [it for it in systems if len(it.label) <= _LONGEST_KEY]
        rows = [it for it in systems if not it.turned]
        lines.append(f"  - id: {scalar(table_id)}" + f"  {comment(caption)}" * bool(caption))
        lines.append(f"    from: {scalar(table.name)}")
        quoted = _quotation_lines(table.grid.rows, other_papers, quotations)
        if entries := [*_factor_lines(rows), *quoted]:
            lines += ["    rows:", *entries]
        if entries := list(_factor_lines([it for it in systems if it.turned])):
            lines += ["    columns:", *entries]
        claims += [(table_id, table.grid, it) for it in comparisons(rows)]
    return "\n".join([*lines, "", _CLAIMS_HELP, *_claim_lines(claims, vocabulary)]) + "\n"


def draft_without_source(paper_id: str, metadata: Metadata) -> str:
    return "\n".join([_LISTING_HEADER, *_key_lines({"id": paper_id, **metadata})]) + "\n"


def _key_lines(known: Metadata) -> Iterator[str]:
    for key, value in known.items():
        if isinstance(value, str) and value.strip():
            yield f"{key}: {scalar(value.strip())}"
        elif value and isinstance(value, list) and isinstance(value[0], str):
            yield f"{key}: [{', '.join(map(scalar, value))}]"
        elif value and isinstance(value, list):
            yield f"{key}:"
            yield from (f"  - {_mapping({k: v for k, v in it.items() if v})}" for it in value)


def _mapping(entries: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{scalar(key)}: {scalar(it)}" for key, it in entries.items()) + "}"


def _factor_lines(systems: Sequence[System]) -> Iterator[str]:
    for system in (it for it in systems if it.inferred):
        yield f"      {scalar(system.label)}: {{factors: {_mapping(system.inferred)}}}"


def _quotation_lines(
    rows: Sequence[GridRow], other_papers: Sequence[Header], asked: list[str]
) -> Iterator[str]:
    """Only a row that cites a paper of the project can be compared with its source.

    `asked` has the papers that the draft has asked about so far.
    """
    for row in rows:
        if len(row.label) > _LONGEST_KEY or not any(it.digits for it in row.cells.values()):
            continue
        paper = _cited_paper(", ".join(row.cites or _CITATION.findall(row.label)), other_papers)
        if paper and paper not in asked and len(asked) < _MOST_QUOTATIONS:
            asked.append(paper)
            quotes = f"{{quotes: {{paper: {scalar(paper)}, table: TODO, row: TODO}}}}"
            yield f"      # {scalar(row.label)}: {quotes}  # Name its source, if copied."


def _cited_paper(citation: str, papers: Sequence[Header]) -> str | None:
    cited = citation.casefold()
    for paper in papers:
        if paper.get("arxiv") and paper["arxiv"] in cited:
            return paper["id"]
        author, year = paper.get("first_author", "").casefold(), paper.get("published", "")[:4]
        if not (author and author in cited and year.isdecimal()):
            continue
        # Digits may touch the name, as in the key lee2020deep. Letters may not: Liu is not Li.
        named = re.search(rf"(?<![^\W\d_]){re.escape(author)}(?![^\W\d_])", cited)
        # A paper is often cited by its conference's year, which follows its preprint's.
        if named and (year in cited or str(int(year) + 1) in cited):
            return paper["id"]
    return None


def _claim_lines(
    candidates: Sequence[tuple[str, Grid, Comparison]], vocabulary: Vocabulary
) -> Iterator[str]:
    """Only comparisons with something to credit. Each table gets one before any gets a second."""
    turns: Counter[str] = Counter()
    numbered = []
    for table_id, grid, pair in candidates:
        if pair.differing or pair.treatment.complete:
            turns[table_id] += 1
            numbered.append((turns[table_id], table_id, grid, pair))
    suggested = 0
    for number, table_id, grid, pair in sorted(numbered, key=lambda it: it[0]):
        rows = (pair.baseline, pair.treatment)
        shared = [
            it
            for it in grid.columns
            if len(it) <= _LONGEST_KEY and all(it in r.cells and r.cells[it].digits for r in rows)
        ]
        if not shared:
            continue
        column = min(shared, key=lambda it: _unlikeness_to_a_score(it, vocabulary))
        printed = " → ".join(row.cells[column].text for row in rows)
        yield f"  # - id: {scalar(f'{table_id}-{number}')}"
        yield f"  #   table: {scalar(table_id)}"
        yield f"  #   column: {scalar(column)}"
        yield f"  #   treatment: {scalar(pair.treatment.label)}"
        yield f"  #   baseline: {scalar(pair.baseline.label)}"
        yield f"  #   credits: [{', '.join(map(scalar, pair.differing))}]"
        yield f"  #   difference:  {comment(f'As the text states it. The cells are {printed}.')}"
        if (suggested := suggested + 1) == MOST_CLAIMS:
            return


def _unlikeness_to_a_score(label: str, vocabulary: Vocabulary) -> int:
    """Claims are mostly about a score, and seldom about a size or a time."""
    if metric := read_heading(label, vocabulary)[0]:
        return 2 if metric in _TIMINGS else 0
    return 3 if suggests(PERHAPS_NO_SCORE, label) or _OPERATIONS.fullmatch(label) else 1
