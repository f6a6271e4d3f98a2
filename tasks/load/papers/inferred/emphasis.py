"""Stores what a paper says of its tables' emphasis, and what shows which rows are compared."""

from tasks.extract.emphasis import reference_labels
from tasks.load.papers.loaded_paper import LoadedPaper
from warehouse.rows.emphasis import EmphasisRuleRow, EmphasizedTableRow


def add_emphasis(paper: LoadedPaper) -> None:
    ids = {}
    for table in paper.tables.values():
        rows = table.grid.rows
        if any(row.bold or row.underlined for row in rows):
            ids[table.name] = table.id
            references = reference_labels(
                [it.label for it in rows], [it.label for it in rows if it.bold or it.underlined]
            ) + reference_labels(
                table.grid.columns, {column for it in rows for column in it.bold | it.underlined}
            )
            paper.file_rows.add(
                EmphasizedTableRow(
                    table_id=table.id,
                    name=table.name,
                    ruled_rows=[row.label for row in rows if row.rule_above],
                    reference_labels=references,
                    greyed_cells=[
                        table.cells[row.label][column].cell_id
                        for row in rows
                        for column in sorted(row.greyed & row.cells.keys())
                    ],
                )
            )
    typed = {(it.table_id, it.style) for it in paper.file_rows.of(EmphasisRuleRow)}
    paper.file_rows.extend(
        EmphasisRuleRow(
            table_id=ids[rule.table],
            style=rule.style,
            marks=rule.marks,
            words=rule.words,
            better=rule.better,
            scope=rule.scope,
            loose=rule.loose,
        )
        for rule in paper.statements.emphasis
        if rule.table in ids and (ids[rule.table], rule.style) not in typed
    )
