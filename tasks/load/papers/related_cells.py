"""Finds the cells that bear on a claim without being named by it: ablations, and trends' series."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from tasks.load.file_rows import FileRows
from tasks.project.validation import typed_level
from tasks.resolve.factors import system_key
from tasks.resolve.names import name_key
from warehouse.rows.papers import AblationRow, CellRow, ClaimCellRow, ClaimRow, TrendCellRow


def add_ablations(file_rows: FileRows) -> None:
    """Add the pairs of the paper's own cells that isolate what a confounded claim credits."""
    cells = {cell.cell_id: cell for cell in file_rows.of(CellRow)}
    credits = {claim.subject: claim.credits for claim in file_rows.of(ClaimRow)}
    by_protocol: defaultdict[tuple[object, ...], list[CellRow]] = defaultdict(list)
    for cell in cells.values():
        if cell.described and not cell.derived and cell.status in ("number", "fail"):
            by_protocol[_protocol(cell)].append(cell)

    for pair in file_rows.of(ClaimCellRow):
        if not pair.baseline_cell:
            continue
        baseline, treatment = cells[pair.baseline_cell], cells[pair.treatment_cell]
        alike = by_protocol[_protocol(treatment)]
        isolating = _isolating(baseline, treatment, credits[pair.subject], alike)
        if found := min(isolating, key=_in_two_tables, default=None):
            without, with_it = (cell.cell_id for cell in found)
            file_rows.add(
                AblationRow(
                    subject=pair.subject,
                    treatment_cell=pair.treatment_cell,
                    without_cell=without,
                    with_cell=with_it,
                )
            )


def _protocol(cell: CellRow) -> tuple[object, ...]:
    """With no dataset, only one column of one table is known to be measured alike."""
    place = () if cell.dataset else (cell.table_id, cell.column_label)
    return cell.metric, cell.dataset_id, cell.split_key, cell.scoring_key, *place


def _in_two_tables(pair: tuple[CellRow, CellRow]) -> bool:
    return pair[0].table_id != pair[1].table_id


def _isolating(
    baseline: CellRow, treatment: CellRow, credits: Sequence[str], alike: list[CellRow]
) -> Iterator[tuple[CellRow, CellRow]]:
    before, after = baseline.factors, treatment.factors
    changed = {name for name in before.keys() & after.keys() if before[name] != after[name]}
    credited = changed.intersection(credits)
    if not credited or credited == changed:
        return
    # Early and final loss share a protocol. So a cell counts under the claim's own heading, or
    # where it is the only one that its system has in its table.
    headings = {baseline.column_label, treatment.column_label}
    places = [(cell.table_id, system_key(cell.factors)) for cell in alike]
    uses = Counter(places)
    by_system: defaultdict[object, list[CellRow]] = defaultdict(list)
    for cell, place in zip(alike, places, strict=True):
        if cell.table_id and (cell.column_label in headings or uses[place] == 1):
            by_system[place[1]].append(cell)
    for candidates in list(by_system.values()):
        factors = candidates[0].factors
        is_corner = factors.keys() == before.keys() == after.keys() and all(
            level == before[name] or (level == after[name] and name not in credited)
            for name, level in factors.items()
        )
        if is_corner:
            opposite = system_key(factors | {name: after[name] for name in credited})
            yield from product(candidates, by_system[opposite])


def trend_cells(
    subject: str, cells: Iterable[CellRow], metric: str | None, factor: str
) -> Iterator[TrendCellRow]:
    """A series runs along a row, down a column, or through the numbers from prose."""
    factor = name_key(factor)
    lines: dict[object, list[tuple[float, str]]] = {}
    for cell in cells:
        keys = cell.factor_keys or {}
        level = typed_level(keys.get(factor, ""))
        if isinstance(level, str | bool) or cell.metric != metric or cell.digits is None:
            continue
        if cell.derived or cell.metric_origin == "doubtful" or not cell.described:
            continue
        others = frozenset(it for it in keys.items() if it[0] != factor)
        setting = cell.table_id, cell.dataset_id, cell.split_key, cell.scoring_key, cell.unit
        for along in (("row", cell.row_label), ("column", cell.column_label)):
            line = others, along, setting
            lines.setdefault(line, []).append((float(level), cell.cell_id))

    for number, points in enumerate(lines.values()):
        # Two cells at one level differ in something that the paper file does not say.
        if 1 < len(points) == len(dict(points)):
            yield from (
                TrendCellRow(subject=subject, series=number, level=at, cell_id=cell)
                for at, cell in points
            )
