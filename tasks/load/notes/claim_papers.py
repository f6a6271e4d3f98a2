"""Opens a paper's systems for a note's claims, with the factors that its quoted rows take."""

from contextlib import suppress
from functools import lru_cache

from tasks.load.notes.linked_papers import LinkedNote, PaperLink
from tasks.load.papers import PaperCells
from tasks.load.papers.inferred.factors import cells_of, factor_tables
from tasks.load.papers.quoted_rows import inherited, quoting_cells, source_factors
from tasks.project.fingerprints import digest, stamp
from tasks.project.layout import Project, files_under, read_text
from tasks.project.problems import InputError
from tasks.project.yaml_files import parse_yaml
from tasks.resolve.factors import shared_factors
from tasks.resolve.note_claims import NoteTable, PaperSystems
from tasks.resolve.row_factors import Level
from tasks.resolve.vocabulary import Spellings, Vocabulary
from warehouse.rows.papers import CellRow

_FOLDER = "papers"


def paper_systems(linked: LinkedNote, paper: PaperCells) -> PaperSystems:
    """The note's rows then depend on the files of the papers that its own paper quotes."""
    quoted = {it.quoted_paper for it, _ in quoting_cells(paper.file_rows)} - {paper.id}
    sources = []
    for paper_id in sorted(quoted):
        file = _file_of(linked.project, paper_id)
        linked.file_rows.inputs.append(file or _FOLDER)
        # A file that cannot be loaded is reported as a paper.
        with suppress(InputError):
            if file:
                version = digest(stamp(linked.project.resolve(file)))
                sources.append(linked.paper(PaperLink("quotes", 1, "", paper_id, file, version)))
    return _systems(paper, tuple(sources), linked.vocabulary)


def _file_of(project: Project, paper_id: str) -> str | None:
    paths = files_under(project.root / _FOLDER, ".yaml", ".yml")
    for path in sorted(paths, key=lambda it: it.stem != paper_id):
        with suppress(InputError):
            text = read_text(path, name := project.relative(path))
            content = parse_yaml(text, name).content if paper_id in text else None
            if isinstance(content, dict) and content.get("id") == paper_id:
                return name
    return None


@lru_cache(maxsize=8)
def _systems(
    paper: PaperCells, sources: tuple[PaperCells, ...], vocabulary: Vocabulary
) -> PaperSystems:
    sentences = paper.read.statements.sentences if paper.read else []
    taken = _taken_from(paper, sources, vocabulary)
    tables = {}
    for name, table in factor_tables(paper.tables, sentences, vocabulary).items():
        stated = {}
        for system in table.systems:
            cells = cells_of(system, table.loaded)
            stated[system] = shared_factors(it.factors for it in cells)
            for factor, level in shared_factors(taken.get(it.cell_id, {}) for it in cells).items():
                if factor not in stated[system]:
                    words = factor.replace("_", " ")
                    system.levels.setdefault(factor, Level(level, words, "person"))
        tables[name] = NoteTable(table.loaded, table.systems, stated, vocabulary)
    return PaperSystems(tables, sentences, paper.mentions, vocabulary)


def _taken_from(
    paper: PaperCells, sources: tuple[PaperCells, ...], vocabulary: Vocabulary
) -> dict[str, dict[str, str]]:
    """By cell, the factors of its source row, spelled as the quoting paper spells them."""
    cells = {it.id: it.file_rows.of(CellRow) for it in (paper, *sources)}
    quotes = [it for it in quoting_cells(paper.file_rows) if it[0].quoted_paper in cells]
    names = Spellings(vocabulary.names)
    for cell in cells[paper.id] if quotes else ():
        names.system(cell.factors)
    return {
        quote.cell_id: inherited(
            names.system(source_factors(quote, cells[quote.quoted_paper])), {}, left_out
        )
        for quote, left_out in quotes
    }
