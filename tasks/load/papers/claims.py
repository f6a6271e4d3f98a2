"""Ties each claim of a paper to the cells that it rests on."""

from dataclasses import asdict

from quality import changes
from tasks.load.papers.quoted_rows import add_quoted_factors
from tasks.load.papers.related_cells import trend_cells
from tasks.load.papers.tables import PaperTables, ReadTable
from tasks.project.claims import Arm, Claim, Pair
from tasks.project.problems import FieldPath, closest
from tasks.project.vocabulary import MetricEntry
from tasks.read.cells import read_cell
from tasks.resolve.factors import scope_keys
from tasks.resolve.names import name_key
from warehouse.rows.papers import CellRow, ClaimCellRow, ClaimRow, StatementRow

_MOST_CELLS_LISTED = 6

CellPair = tuple[CellRow, CellRow | None]


def add_claims(tables: PaperTables) -> None:
    seen = set()
    # Trends come last, since they may rest on any number from prose.
    for at, claim in sorted(enumerate(tables.paper.claims), key=lambda it: it[1].kind == "trend"):
        if claim.id in seen:
            raise tables.file.error(("claims", at, "id"), "Another claim has this id. Rename one.")
        seen.add(claim.id)
        _ClaimReader(tables, claim, ("claims", at)).add()
    add_quoted_factors(tables)


def _are_single_cells_of_different_tables(*arms: dict[str, CellRow]) -> bool:
    """Such arms can be compared even though their headings do not match."""
    tables = {cell.table_id for arm in arms for cell in arm.values()}
    return all(len(arm) == 1 for arm in arms) and len(tables) == len(arms)


class _ClaimReader:
    def __init__(self, tables: PaperTables, claim: Claim, path: FieldPath) -> None:
        self.tables = tables
        self.claim = claim
        self.path = path
        self.file = tables.file
        self.subject = f"{tables.paper.id}/{claim.id}"

    def add(self) -> None:
        claim, file_rows = self.claim, self.tables.file_rows
        pairs = self._pairs()
        cells = [cell for pair in pairs for arms in pair for cell in arms if cell]
        metrics = {cell.metric for cell in cells} or {self._metric()}
        credits = [self._credited(typed, cells) for typed in claim.credits]
        if (claim.holds_in or 0) > len(pairs):
            message = f"It has fewer comparisons than that: {len(pairs)}. Lower it, or add `pairs`."
            raise self.file.error((*self.path, "holds_in"), message)
        file_rows.add(
            ClaimRow(
                subject=self.subject,
                paper_id=self.tables.paper.id,
                claim_id=claim.id,
                location=self.file.location(self.path),
                kind=claim.kind,
                metric=metrics.pop() if len(metrics) == 1 else None,
                credits=credits,
                credit_keys=[name_key(factor) for factor in credits],
                measure=self._measure(pairs),
                stated=self._digits("relative_percent") or self._digits("difference"),
                stated_low=self._digits("low"),
                stated_high=self._digits("high"),
                stated_within=self._digits("within"),
                holds_in=claim.holds_in,
                trend=claim.factor and f"{claim.direction} with {claim.factor}",
                scope=claim.scope,
                scope_keys=scope_keys(
                    claim.scope or {}, self.tables.paper.id, self.tables.vocabulary
                ),
                reruns=claim.reruns,
            )
        )
        file_rows.extend(
            ClaimCellRow(
                subject=self.subject,
                pair=number,
                treatment_cell=treatment.cell_id,
                baseline_cell=baseline.cell_id if baseline else None,
            )
            for number, pair in enumerate(pairs)
            for treatment, baseline in pair
        )
        file_rows.extend(
            StatementRow(
                subject=self.subject,
                document=it.doc,
                quote=it.quote,
                caveat=it.caveat if isinstance(it.caveat, str) else None,
                caveats=it.caveat if isinstance(it.caveat, dict) else None,
            )
            for it in claim.stated_in
        )
        if claim.factor:
            file_rows.extend(
                trend_cells(self.subject, self._trend_candidates(), self._metric(), claim.factor)
            )

    def _measure(self, pairs: list[list[CellPair]]) -> str:
        """A range with no `measure`, or a `difference` in %, gets the one that its cells fit."""
        claim = self.claim
        if claim.relative_percent:
            return "relative_percent"
        if "measure" in claim.model_fields_set or not (
            claim.low or "%" in (claim.difference or "")
        ):
            return claim.measure
        stated = [digits for key in ("difference", "low", "high") if (digits := self._digits(key))]
        compared = [
            [(asdict(it), asdict(base) if base else None) for it, base in each] for each in pairs
        ]
        as_gap, as_share = (
            not any(changes.skip_reason(each, relative) for each in compared)
            and changes.bear_out(compared, stated, relative)
            for relative in (False, True)
        )
        return "relative_percent" if as_share and not as_gap else "difference"

    def _trend_candidates(self) -> list[CellRow]:
        if not self.claim.table:
            return self.tables.file_rows.of(CellRow)
        table = self._table(self.claim.table, (*self.path, "table"))
        return [cell for row in table.rows.values() for cell in row.values()]

    def _metric(self) -> str | None:
        typed = self.claim.metric
        return typed and self.tables.vocabulary.metric_name(typed)

    def _pairs(self) -> list[list[CellPair]]:
        if self.claim.kind == "trend":
            return []
        if self.claim.kind == "value":
            return [[(self._prose_cell(), None)]]
        if self.claim.pairs:
            return [
                self._compared_cells(pair, (*self.path, "pairs", at))
                for at, pair in enumerate(self.claim.pairs)
            ]
        columns = self._compared_cells(self.claim, self.path)
        return [[each] for each in columns] if self.claim.kind == "tally" else [columns]

    def _prose_cell(self) -> CellRow:
        self._digits("value")
        location = self.file.location((*self.path, "value"))
        return self.tables.add_prose_cell(self.claim, location)

    def _compared_cells(self, pair: Pair, path: FieldPath) -> list[CellPair]:
        """The arms' cells in the named column, or else in every column that both have."""
        arms = {
            role: arm
            for role in ("treatment", "baseline")
            if (arm := getattr(pair, role) or getattr(self.claim, role))
        }
        if self.claim.kind in ("range", "tally") and len(arms) < 2:
            raise self.file.error(
                path, "Give a `treatment` and a `baseline`, here or on the claim."
            )
        named = (pair.column, self.claim.column, *(arm.column for arm in arms.values()))
        column = next(filter(None, named), None)
        treatment, *baseline = (
            self._arm_cells(arm, pair, column, (*path, role)) for role, arm in arms.items()
        )
        if baseline and _are_single_cells_of_different_tables(treatment, baseline[0]):
            baseline = [dict(zip(treatment, baseline[0].values(), strict=True))]
        compared: list[CellPair] = [
            (cell, baseline[0][label] if baseline else None)
            for label, cell in treatment.items()
            if all(label in other for other in baseline)
        ]
        self._check_comparable(compared, path)
        return compared

    def _arm_cells(
        self, arm: Arm, pair: Pair, column: str | None, path: FieldPath
    ) -> dict[str, CellRow]:
        """By column label, or under "" when the claim names its column."""
        around = path[:-1]
        table = self._table(
            arm.table or pair.table or self.claim.table, path if arm.table else (*around, "table")
        )
        row = table.rows[self.tables.find(arm.row, list(table.rows), f"row in {table.id}", path)]
        if not (typed := arm.column or column):
            measured = (label for label in table.measured_columns if label in row)
            return {label: row[label] for label in measured if row[label].status != "missing"}
        column_path = path if arm.column else (*around, "column")
        label = self.tables.find(typed, table.columns, f"column in {table.id}", column_path)
        if label not in row:
            raise self.file.error(path, f'Its cell in "{label}" is empty. Name another column.')
        return {"": row[label]}

    def _table(self, typed: str | None, path: FieldPath) -> ReadTable:
        tables = self.tables.tables
        if typed:
            return tables[self.tables.find(typed, list(tables), "table", path)]
        if len(tables) != 1:
            raise self.file.error(path, f"Say which table it rests on: {', '.join(tables) or '—'}.")
        return next(iter(tables.values()))

    def _check_comparable(self, compared: list[CellPair], path: FieldPath) -> None:
        if not compared:
            raise self.file.error(path, "The two rows share no column. Give each arm its `column`.")
        if any(treatment is baseline for treatment, baseline in compared):
            raise self.file.error(path, "The treatment and the baseline are one cell. Change one.")
        metrics = {cell.metric or "none given" for arms in compared for cell in arms if cell}
        if len(metrics) > 1:
            listed = ", ".join(sorted(metrics))
            raise self.file.error(path, f"Its cells mix metrics ({listed}). Name one `column`.")
        columns = [treatment for treatment, _ in compared if treatment.digits]
        if len({self._kind_of(cell) for cell in columns}) > 1:
            listed = ", ".join(cell.text for cell in columns[:_MOST_CELLS_LISTED])
            message = f"Its columns are not all one kind of number ({listed}). Name one `column`."
            raise self.file.error(path, message)

    def _kind_of(self, cell: CellRow) -> tuple[object, ...]:
        """A table's `metric` often also covers a column of sizes, which no mean should take in."""
        _, highest = self.tables.vocabulary.metrics.get(cell.metric or "", MetricEntry()).range
        # In a column that is surely a score, such a value is a finding and no reason to refuse.
        too_high = (
            cell.metric_origin not in ("named", "heading")
            and highest is not None
            and (cell.value or 0) > highest
        )
        return cell.unit not in (None, "%") and cell.unit, (cell.power or 0) > 0, too_high

    def _credited(self, typed: str, cells: list[CellRow]) -> str:
        """The factor that `typed` names. A typo is refused, since it would look like a confound."""
        names, path = self.tables.names, (*self.path, "credits")
        in_arms = {factor: None for cell in cells for factor in cell.factors}
        if names.knows(typed):
            return names.factor(typed)
        meant = next(iter(self.tables.vocabulary.settings_for(typed)), None) or next(
            (
                factor
                for cell in cells
                for factor, level in cell.factors.items()
                if level.casefold() == typed.casefold()
            ),
            closest(typed, in_arms),
        )
        if meant or "," in typed:
            fix = f'Did you mean "{meant}"?' if "," not in typed else "List several as [a, b]."
            raise self.file.error(path, f'Neither arm has a factor "{typed}". {fix}')
        return typed

    def _digits(self, key: str) -> str | None:
        typed: str | None = getattr(self.claim, key)
        if typed is None:
            return None
        cell = read_cell(typed)
        if cell.unit in ("x", "×"):
            message = f'"{typed}" is a ratio. Give a percentage of the baseline: 2x is "+100".'
            raise self.file.error((*self.path, key), message)
        if cell.status != "number" or cell.comma == "either":
            message = f'"{typed}" is not one plain number. Write it as printed, such as "+0.45".'
            raise self.file.error((*self.path, key), message)
        return cell.digits
