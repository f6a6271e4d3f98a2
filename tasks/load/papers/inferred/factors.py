"""Infers the factors of a paper's systems, and gives them to cells that nobody has described."""

from collections.abc import Mapping, Sequence

from tasks.extract.sentences import Sentence
from tasks.load.papers.loaded_paper import LoadedPaper
from tasks.resolve.credits.tables import FactorTable
from tasks.resolve.factors import known_factors, shared_factors
from tasks.resolve.loaded_tables import LoadedTable
from tasks.resolve.row_factors import Level, System, read_elsewhere, read_systems
from tasks.resolve.vocabulary import Vocabulary
from warehouse.rows.papers import CellRow, ClaimCellRow, ClaimRow


def factor_tables(
    tables: Mapping[str, LoadedTable], sentences: Sequence[Sentence], vocabulary: Vocabulary
) -> dict[str, FactorTable]:
    """Each table's systems. Where a paper file gives a factor, its level wins."""
    captions = {name: it.printed.caption or "" for name, it in tables.items()}
    contexts = {name: [it, *tables[name].printed.footnotes] for name, it in captions.items()}
    for sentence in sentences:
        for name in sentence.passage_tables:
            contexts.get(name, []).append(sentence.text)
    systems = {
        name: read_systems(it.grid, " ".join(contexts[name]), vocabulary)
        for name, it in tables.items()
    }
    read_elsewhere(systems, captions)
    for name, table in tables.items():
        for system in systems[name]:
            _add_known_levels(system, cells_of(system, table), vocabulary)
    return {name: FactorTable(it, systems[name]) for name, it in tables.items()}


def cells_of(system: System, table: LoadedTable) -> list[CellRow]:
    if system.turned:
        return [row[system.label] for row in table.cells.values() if system.label in row]
    return list(table.cells.get(system.label, {}).values())


def store_factors(paper: LoadedPaper, tables: Sequence[FactorTable]) -> None:
    """Add the inferred factors to the cells, where no typed claim or study can change by it.

    Studies and imported runs find their cells by the factors of described rows, and of the tables
    that typed claims use. `factor_keys` stays as it is, so no other claim is judged by them.
    """
    typed = {it.subject for it in paper.file_rows.of(ClaimRow) if it.method == "person"}
    pairs = [it for it in paper.file_rows.of(ClaimCellRow) if it.subject in typed]
    claimed = {cell for it in pairs for cell in (it.treatment_cell, it.baseline_cell)}
    for table in tables:
        rows = table.loaded.cells.values()
        if claimed and any(cell.cell_id in claimed for row in rows for cell in row.values()):
            continue
        for system in table.systems:
            inferred = known_factors(system.inferred)
            for cell in cells_of(system, table.loaded) if inferred else ():
                if not cell.described:
                    cell.factors = (
                        known_factors(inferred | cell.factors) if cell.factors else inferred
                    )


def _add_known_levels(system: System, cells: Sequence[CellRow], vocabulary: Vocabulary) -> None:
    """Add what the vocabulary reads from a whole label, and what a paper file says."""
    given = shared_factors(it.factors for it in cells) if cells and cells[0].annotated else {}
    typed = {
        factor: value
        for factor, value in given.items()
        if factor in system.levels
        or value not in (system.resolved.get(factor), vocabulary.omitted.get(factor))
    }
    # Under names of a person's own, the inferred factors would count twice.
    if cells and cells[0].described and typed.keys() - system.levels.keys():
        system.levels = {factor: it for factor, it in system.levels.items() if factor in typed}
    for factor, value in typed.items():
        level = system.levels.get(factor)
        if not level:
            system.levels[factor] = Level(value, factor.replace("_", " "), "person")
        elif level.value != value:
            system.levels[factor] = Level(value, level.words, "person", level.kind)
    if system.complete or system.base:
        for factor, value in system.resolved.items():
            printed = vocabulary.display_names.get((factor, value))
            words = printed if printed and value == "true" else factor
            level = Level(
                value,
                words,
                "step" if system.base else "label",
                printed=None if value == "true" else printed,
            )
            system.levels.setdefault(factor, level)
