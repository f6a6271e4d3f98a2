"""Infers the factors of each system of a table, for drafts of paper files and for the loader.

`columns` reads ticks and settings, `labels` reads `+ X` and brackets, and `elsewhere` reads a
paper's tables of settings. `headings` has the words that tell a setting from a result.
"""

from tasks.read.grids import Grid
from tasks.resolve.labels import read_label
from tasks.resolve.row_factors.columns import read_columns
from tasks.resolve.row_factors.elsewhere import read_elsewhere
from tasks.resolve.row_factors.labels import read_brackets, read_steps
from tasks.resolve.row_factors.systems import Level, System, slug
from tasks.resolve.vocabulary import Vocabulary

__all__ = ["Level", "System", "read_elsewhere", "read_systems", "slug"]


def read_systems(grid: Grid, context: str, vocabulary: Vocabulary) -> list[System]:
    """The rows that have a number, or the columns of a turned table.

    `context` is the caption, and any other text that is about the table.
    """
    systems = read_columns(grid, vocabulary)
    for system in systems:
        reading = read_label(system.label, vocabulary)
        system.resolved, system.complete = reading.factors, reading.complete
    read_brackets(systems, vocabulary)
    # Where ticks differ, a label such as `+ EMA` may only repeat them, and in other words.
    ticks = {tuple(it for it in each.levels.values() if it.source == "tick") for each in systems}
    if len(ticks) < len(systems) or len(ticks) < 2:
        read_steps(systems, context, vocabulary)
    return systems
